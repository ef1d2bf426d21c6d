"""`sentinel search`: ranked search over stored posts and pages."""

import sys
from typing import Any

import click

from sentinel.analysis.translation.translator import LANGUAGES
from sentinel.cli.filters import filter_options, warn_of_misnamed
from sentinel.cli.output import CONTROLS, print_rows, with_progress
from sentinel.errors import InputError
from sentinel.input_files import Row, read_rows
from sentinel.model.filters import Filters, post_date
from sentinel.model.search import Hit, Results, Snippet
from sentinel.services.search.searcher import MOST_HITS, Searcher
from sentinel.store import open_store


@click.command("search")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--queries", metavar="FILE", help="Rows of `query`, in JSON Lines or CSV.")
@click.option("--limit", type=click.IntRange(1, MOST_HITS), default=10, show_default=True)
@click.option(
    "--reader",
    type=click.Choice(LANGUAGES),
    help="Your language, in which titles are glossed. By default, the query's.",
)
@filter_options
def command(
    words: tuple[str, ...], queries: str | None, limit: int, reader: str | None, filters: Filters
) -> None:
    """Search stored posts and pages. English, Chinese and Japanese find each other.

    Put a phrase in double quotation marks: sentinel search '"full version" cheap'
    """
    if bool(words) == bool(queries):
        raise click.UsageError("Give either a QUERY or --queries FILE.")
    with open_store() as store:
        warn_of_misnamed(store, filters)
        searcher = Searcher(store)

        def answer(query: str) -> Results:
            return searcher.search(query, filters, limit=limit, reader=reader)

        def answer_row(row: Row) -> Results:
            try:
                return answer(row["query"])
            except InputError as error:
                raise row.error(str(error)) from error

        if queries:
            answers = map(answer_row, with_progress(read_rows(queries, ["query"]), "Searching"))
        else:
            answers = map(answer, [" ".join(words)])
        if sys.stdout.isatty():
            for results in answers:
                _show(results)
        else:
            print_rows(map(_row, answers), ())


def _row(results: Results) -> dict[str, Any]:
    return {
        "query": results.query,
        "hits": list(map(_hit_row, results.hits)),
        "translations": results.translations,
        "notes": results.notes,
    }


def _hit_row(hit: Hit) -> dict[str, Any]:
    post = hit.post
    return {
        "id": hit.id,
        "post": post.id,
        "url": post.url,
        "score": hit.score,
        "snippet": hit.snippet.text,
        "highlights": hit.snippet.highlights,
        "title": post.title,
        "gloss": hit.gloss,
        "site": post.site,
        "author": post.author,
        "posted_at": post.posted_at,
        "deleted_at": post.deleted_at,
        "language": post.language,
        "country": hit.country,
        "format": post.format,
        "kind": hit.kind,
        "hub": post.hub,
        "duplicates": hit.duplicates,
    }


def _show(results: Results) -> None:
    _line(f"{results.query}: {len(results.hits) or 'nothing'} found", bold=True)
    for translation in results.translations:
        _line(f"  {translation.word} → {translation.language}: {', '.join(translation.senses)}")
    for note in results.notes:
        _line(f"  {note}", fg="yellow")
    for rank, hit in enumerate(results.hits, 1):
        post = hit.post
        facts = [f"{hit.score:.2f}", post.language, hit.country, post.format, hit.kind, post.author]
        facts += [f"{post_date(post):%Y-%m-%d}", "deleted" if post.deleted_at else None]
        facts += [f"{len(hit.duplicates)} more like it"] if hit.duplicates else []
        click.echo()
        _line(
            f"{rank}. {post.title or hit.id}" + (f" [{hit.gloss}]" if hit.gloss else ""), bold=True
        )
        click.echo(f"   {_highlighted(hit.snippet)}")
        _line(f"   {' · '.join(filter(None, [*facts, post.url]))}", dim=True)
    click.echo()


def _line(text: str, **style: Any) -> None:
    click.secho(CONTROLS.sub(" ", text), **style)


def _highlighted(snippet: Snippet) -> str:
    plain = ((CONTROLS.sub(" ", text), matched) for text, matched in snippet.parts())
    return "".join(click.style(text, fg="red") if matched else text for text, matched in plain)
