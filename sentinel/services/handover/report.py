"""The overview as HTML: for the console, and as one file that needs nothing else."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sentinel import __version__
from sentinel.model.alerts import Alert, Channel
from sentinel.services.alerts.messages import to_message
from sentinel.services.handover.overview import Overview, overview
from sentinel.store import Store
from sentinel.text.cards import mask_cards

# The address of the page for a topic, site, campaign, contact or finding.
Link = Callable[[str, str], str]


def overview_html(data: Overview, link: Link | None = None) -> Markup:
    return Markup(templates().get_template("overview.html").render(overview=data, link=link))


def report_html(data: Overview) -> str:
    template = templates().get_template("report.html")
    return template.render(overview=data, link=None, version=__version__)


def queue_due_reports(store: Store, now: datetime) -> None:
    """For each channel whose time has come, one report for each of its routes."""
    for channel in store.find(Channel, {"report_at": {"$lte": now}}):
        if not (channel.report_at and channel.report_seconds):
            continue
        period = timedelta(seconds=channel.report_seconds)
        # After an outage, one report covers all the periods that were missed.
        periods = (now - channel.report_at) // period + 1
        since = channel.report_at - period
        for site, topic in product(channel.sites or [""], channel.subjects or [""]):
            data = overview(store, since + periods * period, periods * period, site, topic)
            message = to_message(_announcement(data, channel.report_at), channel)
            message.attachment = report_html(data)
            store.add([message])
        store.update(Channel, {"id": channel.id}, {"report_at": since + (periods + 1) * period})


def _announcement(data: Overview, due: datetime) -> Alert:
    subject = " on ".join(filter(None, [data.topic, data.site]))
    return Alert(
        key=f"report|{due.isoformat()}|{subject}",
        title=f"Sentinel: report to {data.until:%Y-%m-%d}" + (f" for {subject}" if subject else ""),
        body=f"Findings: {sum(data.findings):,}, after {data.findings_before:,} the period before\n"
        f"Taken down: {len(data.taken_down):,}. Back: {len(data.came_back):,}\n"
        f"Waiting for a verdict: {data.backlog:,}\nSites not fully read: {len(data.blind):,}",
        kind="report",
        site=data.site,
    )


@cache
def templates() -> Environment:
    def without_cards(value: Any) -> Any:
        return mask_cards(value) if type(value) is str else value

    return Environment(
        loader=PackageLoader("sentinel.services.handover"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=without_cards,
        trim_blocks=True,
        lstrip_blocks=True,
    )
