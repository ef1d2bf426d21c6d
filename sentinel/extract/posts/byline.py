"""Reads who wrote a post and when, also from a kind of byline that the sample did not show."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from sentinel.extract.html.conventions import Role, is_profile_link, roles
from sentinel.extract.html.fields import (
    read_author,
    read_dates,
    read_name_after_label,
    read_partial_date,
    stated_instants,
)
from sentinel.extract.posts.scope import Scope
from sentinel.model.posts import TimeBasis
from sentinel.model.template import Template
from sentinel.text.dates import MAX_OFFSET, WrittenDate, is_zone_offset

DAY = 86_400
USUAL_AUTHOR = '[class*="username" i], [itemprop="author"], span[class*="guest" i]'
USUAL_DATE = 'time, [itemprop="datePublished"], [itemprop="dateCreated"]'
CALLED_DATE = '[class*="date" i], [class*="time" i]'


class PostTime(NamedTuple):
    at: datetime
    # Its unit, in seconds.
    precision: int
    basis: TimeBasis


class BylineReader:
    def __init__(self, now: datetime, zone: tzinfo | None, site_template: Template) -> None:
        self.now = now
        self.zone = zone
        self.day_first = site_template.day_first
        self.year_first = site_template.year_first

    def author(self, scope: Scope, template: Template) -> str | None:
        def read_member(link: LexborNode) -> str | None:
            # Those who are named below a post have liked it or edited it.
            is_member = is_profile_link(link.attrs.get("href") or "") and scope.is_above_body(link)
            return read_author(link) if is_member else None

        known = scope.first(_read_unless_permalink, template.author)
        known = known or scope.first(read_author, template.author, template.guest, USUAL_AUTHOR)
        known = known or scope.first(read_member, "a[href]")
        return known or scope.first(read_name_after_label, template.date, "span")

    def time(self, scope: Scope, template: Template, *, is_post: bool) -> PostTime | None:
        """`is_post` says that it is surely no advert, so that weaker signs of a date will do."""
        time = scope.first(self._read, template.date, USUAL_DATE)
        if time and time.precision == DAY and time.basis != "relative":
            # The day on which the author joined may have the same markup, but has no clock.
            time = scope.first(self._read_with_clock, template.date) or time
        time = time or self._time(scope.first(read_partial_date, template.date))
        if not time and is_post:
            time = scope.first(self._read_if_called_date, CALLED_DATE)
        if not time:
            scope.has_heading = False
            time = scope.first(self._read, template.date)
        if time is None or time.basis == "stated":
            return time
        exact = filter(None, map(self._time, stated_instants(scope.post)))
        return next((stated for stated in exact if _is_same_moment(stated, time)), time)

    def _read(self, node: LexborNode) -> PostTime | None:
        written, exact = read_dates(node)
        time = self._time(exact)
        if time is None or exact is written or time.basis != "site_zone":
            return time
        # An attribute without a zone may be in the server's, while the text is in the site's.
        shown = self._time(written)
        if shown and shown.precision <= 60 and shown.basis == "site_zone":
            offset = shown.at.replace(second=0) - time.at.replace(second=0)
            return time._replace(at=time.at + offset) if is_zone_offset(offset) else time
        return time

    def _read_with_clock(self, node: LexborNode) -> PostTime | None:
        time = self._read(node)
        return time if time and time.precision <= 60 else None

    def _read_if_called_date(self, node: LexborNode) -> PostTime | None:
        role = roles(node.attributes) & (Role.DATE | Role.PROFILE_DETAIL)
        if role != Role.DATE:
            return None
        return self._read(node) or self._time(read_partial_date(node))

    def _time(self, written: WrittenDate | None) -> PostTime | None:
        if written is None:
            return None
        written = written.with_year_first() if self.year_first else written
        at = written.moment(self.now, self.zone or UTC, self.day_first)
        return PostTime(at, written.precision, self._basis(written)) if at else None

    def _basis(self, written: WrittenDate) -> TimeBasis:
        if written.ago is not None:
            return "relative"
        if written.has_zone:
            return "stated"
        return "site_zone" if self.zone else "assumed_utc"


def _read_unless_permalink(node: LexborNode) -> str | None:
    """A selector for links to profiles also matches a thread whose address has the word "user"."""
    return None if "#" in (node.attrs.get("href") or "")[:-1] else read_author(node)


def _is_same_moment(stated: PostTime, shown: PostTime) -> bool:
    """A post's box may also carry the time of its last edit."""
    apart = stated.at.replace(second=0) - shown.at.replace(second=0)
    if shown.basis != "relative" and shown.precision <= 60:
        return is_zone_offset(apart)
    leeway = timedelta(seconds=shown.precision)
    return abs(apart) <= (leeway if shown.basis == "relative" else leeway + MAX_OFFSET)
