"""What an author wrote, apart from what changes on a page while nobody edits it."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from sentinel.extract.html.conventions import WROTE
from sentinel.model.posts import AUTHORED, Post, is_imported
from sentinel.model.record import digest
from sentinel.text.dates import WrittenDate, find_date

# Clocks, ages and counters.
VOLATILE = re.compile(
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T,]{0,2})?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    r"|\d{1,3} ?\w{1,8} ago|\d{1,3} ?(?:秒|分钟|小时|天|分|時間|日)前"
    r"|\d[\d,.]{0,12}k? (?:views|visit(?:or)?s|hits|likes|reads|online|seconds|ms|queries)"
    r"|(?:views|visit(?:or)?s|hits|浏览|阅读|点击|閲覧)[量数次:： ]{0,4}\d[\d,]{0,12}",
    re.IGNORECASE,
)
# Sprinkled through a text against copying, anew on each request.
INVISIBLE = re.compile("[\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
ENTRY_END = re.compile(r"\n|, |[|·•、]")
RANK = re.compile(r"^\s*#?\d{1,3}[.)]\s")
LONGEST_BYLINE = 160
# Room for a date, and for words such as "on" that come and go with it.
DATE_LENGTH = 40


def content_hash(post: Post) -> str:
    """A hash of what the author wrote, whatever the theme's spacing and the site's own links.

    The title is left out: every post of a thread carries it, and only the first one owns it.
    """
    own_host = urlsplit(post.url or "").netloc if post.links else ""
    outward = sorted({link for link in post.links if urlsplit(link).netloc != own_host})
    written = "\n".join(_written(post))
    if _is_web_page(post):
        entries = ENTRY_END.split(VOLATILE.sub("", written))
        written = "".join(sorted(_bare(RANK.sub("", entry)) for entry in entries))
    return digest(_bare(written), *outward)


def same_wording(old: Post, new: Post, *, with_title: bool) -> bool:
    if with_title and old.title and new.title and _title(old) != _title(new):
        return False
    # A stored hash may have been made by an earlier release's rules.
    if new.content_hash in (old.content_hash, content_hash(old)):
        return True
    return _differs_only_in_dates(old, new)


def _written(post: Post) -> Iterator[str]:
    # Some forums fill their posts with hidden noise.
    apart = {"title", "links", "hidden_text"} if post.thread_id else {"title", "links"}
    for name in AUTHORED:
        if name not in apart and (value := getattr(post, name)):
            yield from [value] if isinstance(value, str) else map(str, value)


def _is_web_page(post: Post) -> bool:
    return post.thread_id is None and not is_imported(post.id)


def _title(post: Post) -> str:
    title = post.title or ""
    return _bare(VOLATILE.sub("", title) if _is_web_page(post) else title)


def _bare(text: str) -> str:
    return "".join((text if text.isascii() else INVISIBLE.sub("", text)).split())


def _differs_only_in_dates(old: Post, new: Post) -> bool:
    """The forum dates what a post quotes, and "3 hours ago" turns into "yesterday"."""
    lines = old.text.splitlines(), new.text.splitlines()
    quoted = "\n".join(old.quotes).splitlines(), "\n".join(new.quotes).splitlines()
    if len(lines[0]) != len(lines[1]) or len(quoted[0]) != len(quoted[1]):
        return False
    in_text = [pair for pair in zip(*lines, strict=True) if pair[0] != pair[1]]
    in_quotes = [pair for pair in zip(*quoted, strict=True) if pair[0] != pair[1]]
    return (
        bool(in_text or in_quotes)
        and all(_is_byline(before) for before, _ in in_text)
        and all(_has_aged(before, after) for before, after in in_text + in_quotes)
    )


def _is_byline(line: str) -> bool:
    """It introduces a quote, or is little more than a date."""
    date = find_date(line) if len(line) < LONGEST_BYLINE else None
    if date is None:
        return False
    return bool(WROTE.search(line)) or line.endswith(":") or 2 * (date.end - date.start) > len(line)


def _has_aged(before: str, after: str) -> bool:
    """Whether two lines are the same but for a date, which was a relative one."""
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    if max(len(before), len(after)) - start - end > DATE_LENGTH:
        return False
    # The difference may begin in the middle of the date.
    around = max(0, start - DATE_LENGTH // 2)
    old, new = (find_date(line[around : len(line) - end + DATE_LENGTH]) for line in (before, after))
    return old is not None and new is not None and old.is_relative and _when(old) != _when(new)


def _when(date: WrittenDate) -> tuple[object, ...]:
    return date.ago, date.days_ago, date.weekday, date.month


def _shared_length(first: str, second: str) -> int:
    differing = (at for at, pair in enumerate(zip(first, second, strict=False)) if len({*pair}) > 1)
    return next(differing, min(len(first), len(second)))
