"""`sentinel topic`. Learning loads NumPy, so the commands that learn import it as they run."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO, get_args

import click

from sentinel.analysis.learning import plot
from sentinel.cli.output import CONTROLS, print_rows, tell, with_progress, working
from sentinel.errors import InputError
from sentinel.input_files import read_text
from sentinel.model.topics import Method, Topic
from sentinel.services.topics import catalog
from sentinel.store import open_store

SHARE = click.FloatRange(0, 1, min_open=True)
REPLACE = click.option(
    "--replace", is_flag=True, help="Drop the terms and rules of the shipped topic of this name."
)


def labelling_options[F: Callable[..., Any]](function: F) -> F:
    """Their names are those of the fields of `Labelling`."""
    options = [
        click.option("--all-positive", is_flag=True, help="Every text is on the topic."),
        click.option("--positive", metavar="LABEL", multiple=True, help="A label of the topic."),
        click.option("--label-column", "column", metavar="NAME", help="The column of labels."),
    ]
    for option in options:
        function = option(function)
    return function


@click.group("topic")
def command() -> None:
    """Add, learn, evaluate or list topics."""


@command.command()
@click.argument("name")
@click.argument("file")
@click.option(
    "--header/--no-header", default=None, help="Whether a list's first line is a heading."
)
@REPLACE
def add(name: str, file: str, header: bool | None, replace: bool) -> None:
    """Store a word list (.txt, .csv or .xlsx) or a topic file; - is standard input."""
    with open_store() as store:
        topic = catalog.add_topic(
            store, name, file, has_header=header, replace_shipped=replace, note=tell
        )
    _report(topic)


@command.command()
@click.argument("name")
@click.argument("file")
@REPLACE
def describe(name: str, file: str, replace: bool) -> None:
    """Start a topic from a sentence or two that say what to look for; - is standard input."""
    from sentinel.services.training.train import describe_topic

    description = read_text(file)
    with open_store() as store, working("Choosing terms"):
        topic = describe_topic(store, name, description, replace_shipped=replace)
    _report(topic)


@command.command()
@click.argument("name")
@click.argument("sources", metavar="[FILE|FOLDER]...", nargs=-1)
@click.option("--pages", metavar="LIST", help="A list of saved or crawled pages on the topic.")
@click.option("--method", type=click.Choice(get_args(Method)), help="[default: ngrams]")
@click.option("--cutoff", type=SHARE, help="The share of occurrences that frequency keeps: 0.9.")
@click.option("--precision", type=SHARE, help="Aim for this precision, not for the best F1.")
@labelling_options
@REPLACE
def learn(
    name: str,
    sources: tuple[str, ...],
    pages: str | None,
    method: Method | None,
    cutoff: float | None,
    precision: float | None,
    replace: bool,
    **labelling: Any,
) -> None:
    """Learn a topic from examples, and from the verdicts on its findings.

    A FILE holds rows of `text` and `label` or one text a line, or is a saved page. Texts without
    labels are positive examples. With no examples named, the last ones are used again.
    """
    from sentinel.services.training import drafts, examples, train

    if cutoff and method != "frequency":
        raise click.UsageError("--cutoff needs --method frequency.")
    with open_store() as store, working("Learning"):
        listed = examples.read_listed_pages(store, pages) if pages else {}
        learnt = train.learn_topic(
            store,
            name,
            _read_examples(name, sources, labelling) | listed if sources or pages else None,
            method=method,
            cutoff=cutoff or drafts.DEFAULT_CUTOFF,
            precision=precision,
            replace_shipped=replace,
            progress=lambda folds: with_progress(folds, "Cross-validating"),
        )
    tell(
        f"Learnt from {learnt.positives:,} positive and {learnt.negatives:,} negative examples, "
        f"{learnt.verdicts:,} of them verdicts."
    )
    if learnt.is_by_examples:
        tell(f"{plot.summary(learnt.in_use)}, on texts that are mixed like the examples.")
    tell(
        f"It met {learnt.training.posts:,} stored posts. {learnt.outlook}"
        if learnt.outlook
        else "Too few posts are stored to tell what it will find among them. After the first "
        f"crawl, `sentinel topic learn {name}` teaches it what is ordinary on your sites."
    )
    _report(learnt.topic)


@command.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option("--svg", type=click.File("w", "utf-8"), help="Also draw the curve in this file.")
@labelling_options
def evaluate(name: str, file: str | None, svg: TextIO | None, **labelling: Any) -> None:
    """Print and plot precision and recall at each threshold.

    They are measured on FILE's rows of `text` and `label`. Without it, they are those of the
    topic's cross-validation or, if it was not learnt, of its verdicts.
    """
    from sentinel.services.training import train

    # `--svg labelled.csv`, with the picture's name left out, must not cost the examples.
    if svg and _holds_no_picture(Path(svg.name)):
        raise InputError(f"{svg.name} exists, and is no SVG file. Give --svg another name.")
    with open_store() as store, working("Evaluating"):
        given = _read_examples(name, [file], labelling) if file else None
        evaluation = train.evaluate_topic(store, name, given)
    curve, in_use = evaluation.curve, evaluation.in_use
    # A terminal gets a screenful of the points.
    step = len(curve) // 12 + 1 if sys.stdout.isatty() else 1
    rows = (
        asdict(point) | {"f1": round(point.f1, 4), "in_use": point is in_use}
        for number, point in enumerate(curve)
        if number % step == 0 or point is in_use
    )
    print_rows(rows, ["threshold", "precision", "recall", "f1", "in_use"])
    click.echo(f"{plot.as_text(curve, in_use)}\n{plot.summary(in_use)} (O)", err=True)
    if evaluation.positives:
        tell(f"On {evaluation.positives:,} positive and {evaluation.negatives:,} negative texts.")
    if svg:
        svg.write(plot.as_svg(curve, in_use))


@command.command()
@click.argument("name")
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
def suggest(name: str, limit: int) -> None:
    """List new terms that mark out the topic's confirmed findings."""
    from sentinel.services.training.train import suggest_terms

    with open_store() as store, working("Comparing findings with other posts"):
        suggestions = suggest_terms(store, name, limit)
    empty = "No suggestions yet. Confirm more findings with `sentinel review`."
    print_rows(map(asdict, suggestions), ["term", "weight", "confirmed", "others"], empty=empty)


@command.command()
@click.argument("name")
@click.argument("terms", nargs=-1, required=True)
@click.option("--weight", type=float, help="[default: half the threshold]")
def accept(name: str, terms: tuple[str, ...], weight: float | None) -> None:
    """Add suggested terms, or any others, to a topic; or give its terms another weight."""
    with open_store() as store:
        _report(catalog.accept_terms(store, name, terms, weight))


@command.command("list")
def list_topics() -> None:
    """List the shipped and stored topics."""
    with open_store() as store:
        rows = [
            {
                "name": topic.name,
                "version": topic.version,
                "origin": "stored" if catalog.topic_versions(store, topic.name) else "shipped",
                "terms": topic.size,
                "threshold": topic.threshold,
                "description": topic.description,
            }
            for topic in catalog.load_topics(store)
        ]
    print_rows(rows, ["name", "version", "origin", "terms", "threshold", "description"])


@command.command()
@click.argument("name")
@click.option("--version", type=int, help="An earlier version.")
def show(name: str, version: int | None) -> None:
    """Print a topic's file, to read, or to edit and add again."""
    with open_store() as store:
        source = catalog.topic_source(store, name, version)
    if sys.stdout.isatty():
        source = "\n".join(CONTROLS.sub(" ", line) for line in source.split("\n"))
    click.echo(source.encode(), nl=False)


@command.command()
@click.argument("name")
def history(name: str) -> None:
    """List a topic's stored versions."""
    with open_store() as store:
        catalog.require_topic(store, name)
        versions = map(asdict, catalog.topic_versions(store, name))
    empty = f"Topic {name} is as it was shipped."
    print_rows(versions, ["version", "saved_at", "note"], empty=empty)


@command.command()
@click.argument("name")
@click.option("--version", type=int, help="[default: the one before the newest]")
def restore(name: str, version: int | None) -> None:
    """Undo a change: save an earlier version again, as the newest."""
    with open_store() as store:
        _report(catalog.restore_topic(store, name, version))


@command.command()
@click.argument("name")
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
def teach(name: str, limit: int) -> None:
    """List the findings whose verdicts would teach the topic most."""
    from sentinel.services.training.feedback import teaching_order

    with open_store() as store:
        findings = teaching_order(store, name, limit)
    columns = ["key", "state", "score", "url", "excerpt"]
    rows = ({column: getattr(found, column) for column in columns} for found in findings)
    print_rows(rows, columns, empty=f"Nothing to review. Try `sentinel rescore {name}`.")


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a stored topic and all its versions. A shipped one returns to its shipped form."""
    with open_store() as store:
        catalog.remove_topic(store, name)
    click.echo(f"Removed {name}. `sentinel rescore` updates the findings.", err=True)


def _read_examples(name: str, sources: Sequence[str], labelling: dict[str, Any]) -> dict[str, bool]:
    from sentinel.services.training.example_tables import Labelling
    from sentinel.services.training.examples import read_examples

    return read_examples(sources, Labelling(topic=name, note=tell, **labelling))


def _holds_no_picture(path: Path) -> bool:
    if path.suffix.lower() == ".svg" or not path.is_file():
        return False
    with path.open("rb") as file:
        return not b"<svg".startswith(file.read(len("<svg")))


def _report(topic: Topic) -> None:
    if warning := topic.warning:
        tell(f"Warning: {warning}")
    click.echo(
        f"Topic {topic.name} is at version {topic.version}, with {topic.size:,} terms. "
        f"`sentinel rescore {topic.name}` applies it to stored posts.",
        err=True,
    )
