from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.text.dates import parse_date

NOW = datetime(2027, 1, 6, 12, tzinfo=UTC)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("by Ann » Fri Jan 01, 2027 7:54 pm", "2027-01-01 19:54"),
        ("2026-05-03T10:00:00+08:00", "2026-05-03 02:00"),
        ("2026-05-03T10:00:00.123-0500", "2026-05-03 15:00"),
        ("Sun, 03 Jan 2027 21:18:13 GMT", "2027-01-03 21:18"),
        ("Mon Jan 5 12:30:00 2026", "2026-01-05 12:30"),
        ("30th March 2025, 16:26", "2025-03-30 16:26"),
        ("#3 May 5, 2025 at 12:05 a.m. EDT", "2025-05-05 04:05"),
        ("Mar 28 '14 at 22:52", "2014-03-28 22:52"),
        ("05-Jan-20 9:00", "2020-01-05 09:00"),
        ("10:15, 5 May 2025", "2025-05-05 10:15"),
        ("2024. márc. 14. 10:11", "2024-03-14 10:11"),
        ("Mar-14-2024 10:11", "2024-03-14 10:11"),
        ("14 Mar 24 10:11", "2024-03-14 10:11"),
        ("周四 3月 14, 2024 10:11 am", "2024-03-14 10:11"),
        ("三月 14, 2024, 10:11:00 下午", "2024-03-14 22:11"),
        ("14 Tháng mười hai 2024", "2024-12-14 00:00"),
        ("Aug. 27, 2025, 4 p.m.", "2025-08-27 16:00"),
        ("Aug. 27, 2025, noon", "2025-08-27 12:00"),
        ("By Ann on Aug. 27, 2025, midnight", "2025-08-27 00:00"),
        ("March 27", "2026-03-27 00:00"),
        ("12-03-2026, 10:37 PM", "2026-12-03 22:37"),
        ("03.12.2026 10:37", "2026-12-03 10:37"),
        ("25/12/26", "2026-12-25 00:00"),
        ("05/01/2027", "2027-01-05 00:00"),
        ("12-28 09:15", "2026-12-28 09:15"),
        ("5. Januar 2019 um 03:32", "2019-01-05 03:32"),
        ("le 1er août 2020 à 14h30", "2020-08-01 14:30"),
        ("5 de enero de 2020, 8:05", "2020-01-05 08:05"),
        ("12 марта 2021, 17:40", "2021-03-12 17:40"),
        ("7 października 2022, 10:00", "2022-10-07 10:00"),
        ("发表于 2027-1-3 19:42:48", "2027-01-03 19:42"),
        ("２０２６年３月４日 下午3:05", "2026-03-04 15:05"),
        ("令和6年5月1日(水) 9時05分", "2024-05-01 09:05"),
        ("2025. 4. 9. 오후 2:10", "2025-04-09 14:10"),
        ("Yesterday, 08:24 AM", "2027-01-05 08:24"),
        ("Heute um 9:10 Uhr", "2027-01-06 09:10"),
        ("前天 23:59", "2027-01-04 23:59"),
        ("Monday at 3:15 PM", "2027-01-04 15:15"),
        ("an hour ago", "2027-01-06 11:00"),
        ("1 week, 2 days ago", "2026-12-30 12:00"),
        ("vor 3 Tagen", "2027-01-03 12:00"),
        ("il y a une heure", "2027-01-06 11:00"),
        ("hace 5 minutos", "2027-01-06 11:55"),
        ("2 часа назад", "2027-01-06 10:00"),
        ("半小时前", "2027-01-06 11:30"),
        ("3 天前", "2027-01-03 12:00"),
        ("5분 전", "2027-01-06 11:55"),
        ("3h", "2027-01-06 09:00"),
        ("just now", "2027-01-06 12:00"),
    ],
)
def test_dates_as_forums_write_them(text, expected):
    assert f"{parse_date(text, NOW):%Y-%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    "text",
    ["", "12", "Posts: 286", "v1.2.10", "10.0.0.12", "2026-02-30", "Joined: Feb 2025", "3 out of 5",
     "today we ride", "Monday", "9999 years ago", "555-12-3456", "10:30"],
)  # fmt: skip
def test_other_texts_are_not_dates(text):
    assert parse_date(text, NOW) is None


def test_a_name_that_ends_in_a_figure_does_not_hide_an_age():
    assert parse_date("bob7 le 6 days ago #2", NOW) == NOW - timedelta(days=6)


def test_today_is_the_day_in_the_forums_zone():
    zone = timezone(timedelta(hours=13))
    assert parse_date("Today 00:30", NOW, zone) == datetime(2027, 1, 7, 0, 30, tzinfo=zone)


@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2026, 12, 31), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        [
            ("%Y-%m-%d %H:%M", None),
            ("%a %b %d, %Y %I:%M %p", None),
            ("%d %B %Y at %H:%M", None),
            ("%Y年%m月%d日 %H:%M", None),
            ("%d.%m.%Y, %H:%M", None),
            ("%d/%m/%y %H:%M", True),
            ("%m-%d-%Y, %I:%M %p", False),
        ]
    ),
    st.sampled_from(["{}", "Posted on {} by ann", "发表于 {}", "({})"]),
    st.integers(-12, 14),
)
def test_a_written_time_reads_back(moment, form, frame, hours):
    zone = timezone(timedelta(hours=hours))
    text = frame.format(moment.astimezone(zone).strftime(form[0]))
    assert parse_date(text, NOW, zone, form[1]) == moment.replace(second=0, microsecond=0)


PIECES = [
    "0", "1", "12", "29", "99", "2026", "٣", "²", "-", "/", ".", ":", " ", "+", "T",
    "feb", "pm", "ago", "years", "vor", "年", "月", "日", "令和", "前", "today", "UTC",
    "\0", "\ud800",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text())
def test_any_text_gives_a_plausible_utc_time_or_none(text):
    moment = parse_date(text, NOW)
    assert moment is None or (moment.tzinfo is UTC and 1969 <= moment.year <= 2100)
