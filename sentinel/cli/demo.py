"""`sentinel demo`: the whole way from a forum's address to findings, with nothing to set up."""

from datetime import timedelta
from pathlib import Path

import click

from sentinel.cli.export import FILE, destination
from sentinel.cli.output import print_rows
from sentinel.demo import crawled_forum
from sentinel.model.actors import Actor
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.services.actors.summaries import leading_actors
from sentinel.services.handover.overview import overview
from sentinel.services.handover.report import report_html
from sentinel.services.media.decoder import INSTALL_HINT, is_installed
from sentinel.store import open_store

COLUMNS = ["topic", "score", "flagged", "text", "reason"]


@click.command("demo")
@click.option("--serve", is_flag=True, help="Then open the analysts' console on the findings.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="The console's port.")
@click.option("--report", type=FILE, help="Also write the report to this new HTML file.")
def command(serve: bool, port: int, report: Path | None) -> None:
    """Crawl a small bundled forum on loopback, and print its findings and their leading actor.

    Your own store is not touched.
    """
    with crawled_forum() as location:
        with open_store(location) as store:
            findings = store.find(Finding, order=["-flagged", "-score", "id"])
            posts = {post.id: post for post in store.find(Post)}
            [actor] = leading_actors(store, "campaign", limit=1)
            week = overview(store, utc_now(), timedelta(days=7))
        rows = [
            {
                "topic": finding.topic,
                "score": finding.score,
                "flagged": finding.flagged,
                "text": f"[picture] {finding.excerpt}"
                if finding.file
                else posts[finding.post].text,
                "reason": finding.reason,
                "author": posts[finding.post].author,
                "campaign": finding.campaign,
                "file": finding.file,
            }
            for finding in findings
        ]
        print_rows(rows, COLUMNS)
        flagged = {finding.post for finding in findings if finding.flagged}
        rejected = {finding.post for finding in findings} - flagged
        click.echo(
            f"Of {len(posts)} posts, {len(flagged)} were flagged. Another {len(rejected)} use a "
            "topic's words, but the semantic filter rejected them.",
            err=True,
        )
        if not is_installed():
            click.echo(f"One more advert hides in a picture. {INSTALL_HINT}.", err=True)
        click.echo(_introduction(actor), err=True)
        if report:
            with destination(report, force=False) as file:
                file.write(report_html(week).encode())
        where = f"is in {report}" if report else "is written with --report FILE"
        click.echo(f"The report on all {sum(week.findings)} findings {where}.", err=True)
        if serve:
            from sentinel.console import serve as serve_console

            serve_console(location, "127.0.0.1", port)


def _introduction(actor: Actor) -> str:
    accounts = ", ".join(one.name.partition("|")[2] for one in actor.accounts)
    contacts = ", ".join(one.name for one in actor.contacts)
    return f"One actor, {actor.name}, wrote {actor.posts} posts as {accounts}, giving {contacts}."
