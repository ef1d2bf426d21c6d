"""Exported posts against what a generated forum really holds."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime


@dataclass
class Score:
    """Authors, times and titles are shares of the posts that were found."""

    recall: float
    precision: float
    authors: float
    times: float
    titles: float
    missed: list[str]
    extra: list[str]


def compare(forum, rows, **access):
    """Score rows of `sentinel export posts`; `access` is as for `Forum.readable`.

    A text must be exact, but for white space. Rows marked as deleted do not count.
    """
    wanted = defaultdict(list)
    for thread in forum.readable(**access):
        for post in thread.visible_posts:
            wanted["".join(post.text.split())].append((thread, post))
    right, extra = [], []
    for row in (row for row in rows if not row.get("deleted_at")):
        if candidates := wanted["".join(row["text"].split())]:
            best = max(candidates, key=lambda pair, row=row: sum(_agreement(forum, row, *pair)))
            candidates.remove(best)
            right.append(_agreement(forum, row, *best))
        else:
            extra.append(row["text"])
    missed = [post.text for candidates in wanted.values() for _, post in candidates]
    found = len(right)
    return Score(
        found / max(found + len(missed), 1),
        found / max(found + len(extra), 1),
        *(sum(fields[index] for fields in right) / max(found, 1) for index in range(3)),
        missed,
        extra,
    )


def _agreement(forum, row, thread, post):
    slack = 2 * forum.form.dates.precision(post.at, forum.now)
    at = row.get("posted_at")
    return (
        row.get("author") == forum.members[post.author],
        bool(at) and abs(datetime.fromisoformat(at) - post.at) <= slack,
        row.get("title") == thread.title,
    )
