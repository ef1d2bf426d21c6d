import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sentinel.extract.induction.learn import learn_template
from sentinel.extract.induction.zone import refine_zone
from sentinel.extract.posts.read import extract_posts
from tests.extract.test_posts import NOW, TEMPLATE, TEXTS, page, post

YEAR = [datetime(2026, month, 9, 7, month * 3, tzinfo=UTC) for month in range(1, 13, 2)]
SUMMER = [datetime(2026, 7, day, 7, day, tzinfo=UTC) for day in range(1, 5)]
MARKS = {
    "none": lambda at: "",
    "unix": lambda at: f"<script>var started = {at.timestamp():.0f};</script>",
    "json-ld": lambda at: f"<script>{json.dumps({'datePublished': at.isoformat()})}</script>",
}


def thread(at, zone, mark="none", footer=""):
    """Only the first post's time is given in UTC too."""
    times = [(at + timedelta(minutes=47 * n)).astimezone(ZoneInfo(zone)) for n in range(3)]
    posts = (post(11 + n, f"{TEXTS[n]} {at:%j}", f"{times[n]:%F %R}") for n in range(3))
    return page(MARKS[mark](at) + "".join(posts) + footer)


def times_read(template, zone):
    firsts = [extract_posts(thread(at, zone), NOW, template=template)[0] for at in YEAR]
    return [(found.posted_at, found.time_basis) for found in firsts]


@pytest.mark.parametrize("mark", ["unix", "json-ld"])
@pytest.mark.parametrize(
    "zone", ["Europe/Paris", "America/Toronto", "Australia/Sydney", "Asia/Kolkata", "UTC"]
)
def test_moments_in_the_markup_teach_the_zone_with_its_summer_time(zone, mark):
    template = learn_template([thread(at, zone, mark) for at in YEAR], NOW)
    assert times_read(template, zone) == [(at, "site_zone") for at in YEAR]


def test_the_clock_shows_the_season_that_the_sample_lacks():
    clock = "<p>It is currently 2027-01-04 13:00</p>"
    template = learn_template([thread(at, "Europe/Paris", "unix", clock) for at in SUMMER], NOW)
    assert times_read(template, "Europe/Paris") == [(at, "site_zone") for at in YEAR]


def test_a_zone_may_be_named():
    sample = thread(NOW, "Europe/Paris", footer="<p>Time zone: Europe/Paris</p>")
    assert learn_template([sample], NOW).zone == ZoneInfo("Europe/Paris")


def test_a_feeds_times_teach_the_zone():
    docs = [thread(at, "Asia/Shanghai") for at in SUMMER]
    template = learn_template(docs, NOW)
    assert {basis for _, basis in times_read(template, "Asia/Shanghai")} == {"assumed_utc"}
    refine_zone(template, docs, SUMMER, NOW)
    assert template.utc_offset == 480


def test_unrelated_moments_teach_nothing():
    docs = [thread(at, "UTC") for at in YEAR]
    template = learn_template(docs, NOW)
    refine_zone(template, docs, [at + timedelta(minutes=60 + 7 * at.month) for at in YEAR], NOW)
    assert template.zone is None


@pytest.mark.parametrize(
    ("shown", "basis"),
    [
        ("2027-01-04 02:00", "stated"),
        ("2 hours ago", "stated"),
        ("2027-01-03", "stated"),
        ("2027-01-04 02:07", "assumed_utc"),
        ("9 days ago", "relative"),
    ],
)
def test_a_unix_time_on_the_posts_box_counts_if_it_is_the_time_shown(shown, basis):
    at = datetime(2027, 1, 4, 10, 0, 31, tzinfo=UTC)
    html = post(7, "Yes.", shown).replace('id="p7"', f'id="p7" data-date="{at.timestamp():.0f}"')
    (found,) = extract_posts(page(html), NOW, template=TEMPLATE)
    assert (found.time_basis, found.posted_at == at) == (basis, basis == "stated")


def test_the_sites_zone_applies_to_the_time_shown_and_not_to_the_servers():
    html = post(7, "Yes.", '<time datetime="2026-07-01T05:52:38">2026-07-01 04:52</time>')
    (found,) = extract_posts(page(html), NOW, ZoneInfo("Etc/GMT+8"), TEMPLATE)
    assert found.posted_at == datetime(2026, 7, 1, 12, 52, 38, tzinfo=UTC)
