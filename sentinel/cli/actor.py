"""`sentinel actor`"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

import click
from msgspec import to_builtins

from sentinel.cli.output import print_rows, print_table, tell
from sentinel.cli.upkeep import bring_up_to_date
from sentinel.errors import InputError
from sentinel.model.actors import Actor, ActorKind, Campaign
from sentinel.model.findings import Finding
from sentinel.services.actors import rulings
from sentinel.services.actors.lookup import find_actor
from sentinel.services.actors.summaries import latest_posts, leading_actors, load_actor, post_ids
from sentinel.services.review.export import mask_row
from sentinel.services.review.triage import SHORT_ID, resolve
from sentinel.store import Store, open_store

PAGE = 50
MOST_SHOWN = 12
SUMMARY = ["name", "posts", "flagged", "sites", "accounts", "first_seen", "last_seen"]
page_option = click.option("--page", type=click.IntRange(1, 10_000), default=1, help="Which 50.")


@click.group("actor")
def command() -> None:
    """Show, split or merge the accounts, contacts and campaigns behind posts.

    An ACTOR is a campaign (c-3a9c), a contact (qq:12345678) or an account (SITE|NAME, or NAME).
    """


@command.command("list")
@click.argument("kind", type=click.Choice(get_args(ActorKind)), default="campaign")
@page_option
def list_(kind: ActorKind, page: int) -> None:
    """List the actors of one kind, those with the most flagged posts first."""
    with _current_store() as store:
        actors = leading_actors(store, kind, limit=PAGE, skip=(page - 1) * PAGE)
    rows = [_fields(one, SUMMARY) for one in actors] if sys.stdout.isatty() else to_builtins(actors)
    print_rows(rows, SUMMARY, empty=f"There is no {kind} here.")


@command.command()
@click.argument("actor")
def show(actor: str) -> None:
    """Show an actor's accounts, contacts, sites and timeline, and what ties a campaign."""
    with _current_store() as store:
        kind, key = _find(store, actor)
        found = load_actor(store, kind, key)
    if found is None:
        raise InputError(f"{actor} has no posts")
    if not sys.stdout.isatty():
        print_rows([{"kind": kind, **to_builtins(found)}], [])
        return
    names = [*SUMMARY, "contacts", "campaigns", "topics", "addresses", "pictures", "timeline"]
    fields = ({"field": name, "value": value} for name, value in _fields(found, names).items())
    print_table((row for row in fields if row["value"]), ["field", "value"])
    if isinstance(found, Campaign):
        print_table(to_builtins(found.bonds), ["kind", "value", "posts", "shared", "examples"])


@command.command()
@click.argument("actor")
@page_option
def posts(actor: str, page: int) -> None:
    """List an actor's posts, the latest first."""
    names = ["id", "site", "url", "author", "posted_at", "text"]
    with _current_store() as store:
        latest = latest_posts(store, *_find(store, actor), limit=PAGE, skip=(page - 1) * PAGE)
    print_rows(
        (mask_row({name: getattr(post, name) for name in names}) for post in latest), names[2:]
    )


@command.command()
@click.argument("campaigns", metavar="CAMPAIGN...", nargs=-1, required=True)
def merge(campaigns: tuple[str, ...]) -> None:
    """Make campaigns one, under the first one's ID."""
    with _current_store() as store:
        kept = rulings.merge_campaigns(store, [_campaign(store, typed) for typed in campaigns])
    click.echo(f"Merged into {kept}.")


@command.command()
@click.argument("campaign")
@click.argument("parts", metavar="PART...", nargs=-1, required=True)
def split(campaign: str, parts: tuple[str, ...]) -> None:
    """Move posts out of CAMPAIGN into a new one. A PART is a finding, an account or a contact."""
    with _current_store() as store:
        leaving = [post for typed in parts for post in _posts_of(store, typed)]
        new = rulings.split_campaign(store, _campaign(store, campaign), leaving)
    click.echo(f"Split off as {new}.")


@command.command()
@click.argument("campaign")
def release(campaign: str) -> None:
    """Take back the splits and merges that shaped a campaign."""
    with _current_store() as store:
        count = rulings.release_campaign(store, _campaign(store, campaign))
    tell(f"Posts left to Sentinel's own grouping again: {count}.")


@contextmanager
def _current_store() -> Iterator[Store]:
    with open_store() as store:
        bring_up_to_date(store)
        yield store


def _find(store: Store, typed: str) -> tuple[ActorKind, str]:
    if (short := SHORT_ID.fullmatch(typed.lower())) and short[1] == "c":
        return "campaign", resolve(store, typed)["campaign"]
    return find_actor(store, typed)


def _campaign(store: Store, typed: str) -> str:
    kind, key = _find(store, typed)
    if kind != "campaign":
        raise InputError(f"{typed} is no campaign. A campaign's ID is like c-3a9c01d27e")
    return key


def _posts_of(store: Store, typed: str) -> list[str]:
    if (short := SHORT_ID.fullmatch(typed.lower())) and short[1] == "f":
        return [post for (post,) in store.values(Finding, ["post"], resolve(store, typed))]
    return post_ids(store, *_find(store, typed))


def _fields(actor: Actor, names: list[str]) -> dict[str, Any]:
    def shown(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return [f"{tally.name} ({tally.posts})" for tally in value[:MOST_SHOWN]]

    return {name: shown(getattr(actor, name)) for name in names}
