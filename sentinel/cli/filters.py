"""The filter options that search and export share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from sentinel.cli.output import tell
from sentinel.model.filters import Filters, parse_filters
from sentinel.store import Store

OPTIONS = {
    "site": ("SITE", "Only this site, as `sentinel status` or its import names it."),
    "topic": ("NAME", "Only posts with a finding for this topic."),
    "language": ("CODE", "Only this language: en, zh, ja, ..."),
    "author": ("NAME", "Only this author."),
    "since": ("DATE", "From this day or time (UTC), such as 2026-01-31."),
    "until": ("DATE", "Up to and including this day, or up to this time."),
}


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which receives them as one argument, `filters`."""

    @wraps(command)
    def with_filters(**arguments: Any) -> None:
        filters = parse_filters(**{name: arguments.pop(name) for name in OPTIONS})
        command(filters=filters, **arguments)

    for name, (metavar, description) in reversed(OPTIONS.items()):
        click.option(f"--{name}", metavar=metavar, help=description)(with_filters)
    return with_filters


def warn_of_misnamed(store: Store, filters: Filters) -> None:
    if filters == Filters():
        return
    # It loads topics and search, which would double the start of an unfiltered export.
    from sentinel.services.review.misnamed import misnamed

    for message in misnamed(store, filters):
        tell(f"Warning: {message}")
