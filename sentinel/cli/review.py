"""`sentinel review`"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import wraps
from typing import Any, get_args

import click

from sentinel.cli.filters import filter_options, warn_of_misnamed
from sentinel.cli.output import print_rows, print_table, tell
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding, State, Verdict
from sentinel.services.contacts.index import count_mentions, mentions_of
from sentinel.services.findings.recording import findings_of
from sentinel.services.posts.batches import select_findings
from sentinel.services.review import triage
from sentinel.services.review.adoption import adopt_earlier_findings
from sentinel.services.review.decisions import undo_last, undo_within
from sentinel.services.review.export import finding_rows
from sentinel.services.review.notes import campaign_thread, finding_thread
from sentinel.services.review.queue import ORDERS, queue
from sentinel.services.review.triage import View
from sentinel.services.training.feedback import improve_topics
from sentinel.store import Store, Where, open_store

Command = Callable[..., None]

PAGE = 30
FURTHEST_PAGE = 1_000_000

ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)
note_option = click.option("--note", help="A note to keep with the verdict.")
page_option = click.option(
    "--page", type=click.IntRange(1, FURTHEST_PAGE), default=1, help=f"Pages have {PAGE} rows."
)


def view_options(command: Command) -> Command:
    """Add the options that select a part of the queue, passed on as `view`."""

    @click.option("--state", type=click.Choice(get_args(State)), default="open", show_default=True)
    @filter_options
    @wraps(command)
    def with_view(state: State, filters: Filters, **others: Any) -> None:
        command(view=View.of(filters, state), **others)

    return with_view


class ListByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


@click.group("review", cls=ListByDefault)
def command() -> None:
    """List, confirm or reject findings and campaigns. Without a command, it lists them.

    An ID is a finding's (f-3a9c01d27e) or a campaign's (c-3a9c01d27e). Its start is enough.
    """


@command.command("list")
@view_options
@click.option("--order", type=click.Choice(list(ORDERS)), default="score", show_default=True)
@page_option
def list_(view: View, order: str, page: int) -> None:
    """List the queue: a row for each campaign, with its best finding."""
    with open_store() as store:
        if {order, *view.where} & {"language", "author"}:
            adopt_earlier_findings(store)
        warn_of_misnamed(store, view)
        rows = [
            {"findings": one.size, "sites": one.sites, **_summary(one.best)}
            | {"verdicts": triage.count_verdicts(store, one.campaign)}
            for one in queue(store, view, order=order, limit=PAGE, skip=(page - 1) * PAGE)
        ]
    columns = ["campaign", "findings", "score", "topic", "sites", "excerpt"]
    print_rows(rows, columns, empty=f"No {view.state} findings here.")


@command.command()
@click.argument("typed", metavar="ID")
@page_option
def show(typed: str, page: int) -> None:
    """Show a finding in full, or list a campaign's findings."""
    with open_store() as store:
        target = triage.resolve(store, typed)
        if campaign := target.get("campaign"):
            members = triage.members(store, campaign, limit=PAGE, skip=(page - 1) * PAGE)
            print_rows(map(_summary, members), ["key", "state", "score", "topic", "url", "excerpt"])
            return
        rows = list(finding_rows(store, select_findings(store, Filters(), targets=[target])))
    if not sys.stdout.isatty():
        print_rows(rows, [])
        return
    for row in rows:
        if row["part"] == "text":
            del row["matched_text"]
        row["terms"] = list(dict.fromkeys(hit.term for hit in row["terms"]))
        row["facts"] = [
            f"{fact.head or fact.kind}: {fact.value:g} {fact.currency or fact.unit or ''}"
            for fact in row["facts"]
        ]
        fields = [{"field": name, "value": value} for name, value in row.items() if value]
        print_table(fields, ["field", "value"])


@command.command()
@click.argument("contact")
@page_option
def contact(contact: str, page: int) -> None:
    """List the findings of the posts that give a contact, such as qq:12345678."""
    with open_store() as store:
        mentions = mentions_of(store, contact, limit=PAGE, skip=(page - 1) * PAGE)
        found = findings_of(store, [mention.post for mention in mentions])
        tell(f"Posts with this contact: {count_mentions(store, contact)}")
    if not mentions:
        tell("Write a contact as `sentinel review show` does, with its kind: qq:12345678")
    print_rows(map(_summary, found), ["key", "campaign", "state", "url", "excerpt"])


@command.command()
@ids_argument
@view_options
@note_option
def confirm(ids: Sequence[str], view: View, note: str | None) -> None:
    """Confirm findings; of a campaign, those that `list` counts with the same options."""
    _judge(ids, "confirmed", view, note)


@command.command()
@ids_argument
@view_options
@note_option
def reject(ids: Sequence[str], view: View, note: str | None) -> None:
    """Reject findings; of a campaign, those that `list` counts with the same options."""
    _judge(ids, "rejected", view, note)


@command.command()
@click.argument("typed", metavar="ID")
@click.argument("text")
def note(typed: str, text: str) -> None:
    """Add a note to the thread of a finding or a campaign."""
    _apply([typed], "noted", lambda store, target: triage.set_note(store, target, text), "")


@command.command()
@ids_argument
@view_options
@note_option
def reopen(ids: Sequence[str], view: View, note: str | None) -> None:
    """Take anybody's verdict off findings; for a campaign, name the verdict with --state."""
    _judge(ids, None, view, note)


@command.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
def undo(ids: Sequence[str]) -> None:
    """Restore the state before your own last verdict: anywhere, or on these IDs."""
    if not ids:
        with open_store() as store:
            print_rows([{"reopened": undo_last(store).changed}], ["reopened"])
        return
    why_not = "it has no verdict of yours. `sentinel review reopen` takes anybody's off"
    _apply(ids, "reopened", lambda store, target: undo_within(store, target).changed, why_not)


@command.command()
@click.argument("typed", metavar="ID")
def history(typed: str) -> None:
    """List the notes and latest verdicts on a finding or a campaign, with who gave them."""
    with open_store() as store:
        adopt_earlier_findings(store)
        target = triage.resolve(store, typed)
        if campaign := target.get("campaign"):
            events = campaign_thread(store, campaign)
        else:
            events = finding_thread(store, store.find(Finding, target)[0])
    print_rows(map(asdict, events), ["at", "who", "action", "count", "text"], empty="Nothing yet.")


def _judge(ids: Sequence[str], verdict: Verdict | None, view: View, note: str | None) -> None:
    _apply(
        ids,
        verdict or "reopened",
        lambda store, target: triage.give_verdict(store, target, verdict, view, note),
        f"it has no {view.state} findings here. --state, --site and --topic choose others",
    )
    with open_store() as store:
        for learnt in improve_topics(store):
            topic = learnt.topic
            tell(f"Topic {topic.name} is at version {topic.version}. {learnt.outlook or ''}")


def _apply(
    ids: Sequence[str], outcome: str, change: Callable[[Store, Where], int], why_not: str
) -> None:
    with open_store() as store:
        adopt_earlier_findings(store)
        # One mistyped ID changes nothing.
        targets = {typed: triage.resolve(store, typed) for typed in ids}
        rows = [{"id": typed, outcome: change(store, target)} for typed, target in targets.items()]
    print_rows(rows, ["id", outcome])
    for row in rows:
        if not row[outcome]:
            tell(f"{row['id']} is unchanged: {why_not}.")


def _summary(finding: Finding) -> dict[str, Any]:
    names = ("campaign", "key", "state", "score", "topic", "url", "reason", "excerpt", "note")
    return {name: getattr(finding, name) for name in names}
