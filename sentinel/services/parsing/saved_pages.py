"""Reads a saved page of any kind: a thread, a listing of threads, or an ordinary page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from heapq import nlargest
from pathlib import Path
from typing import Literal

from sentinel.errors import InputError
from sentinel.extract.article import extract_article
from sentinel.extract.html.document import Document
from sentinel.extract.html.structured import declares_article, declares_discussion
from sentinel.extract.induction.explanation import Explanation
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.induction.survey import MAX_DATE_LINE
from sentinel.extract.posts.read import declared_posts, extract_posts, thread_title
from sentinel.input_files import read_rows, read_text
from sentinel.model.extracted import Article, ExtractedPost
from sentinel.services.parsing.listings import ListedThread, listed_threads
from sentinel.text.dates import find_date
from sentinel.text.language import detect_language

SHORT_TEXT = 200
FEWEST_DATES = 5
TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
SENTENCE_END = re.compile(r"[\n.!?。！？]\s*")
FORUM_ADDRESS = re.compile(
    r"forum|thread|topic|discuss|communit|question|\bbbs|board", re.IGNORECASE
)


@dataclass(slots=True, kw_only=True)
class SavedPage:
    url: str | None
    kind: Literal["thread", "listing", "page", "refused"]
    title: str | None = None
    language: str | None = None
    text: str = ""
    hidden_text: str | None = None
    posts: list[ExtractedPost] = field(default_factory=list)
    threads: list[ListedThread] = field(default_factory=list)
    error: str | None = None
    explanation: Explanation | None = None


def read_file(
    path: str, url: str | None, now: datetime, *, explain: bool = False
) -> Iterator[SavedPage]:
    """Read one HTML page, or each row of a table. A row past a limit does not stop the rest."""
    if not (Path(path).suffix.lower() in TABLE_SUFFIXES or (path == "-" and url is None)):
        yield read_page(read_text(path), url, now, explain=explain)
        return
    for row in read_rows(path, ["html"], ["url"]):
        try:
            yield read_page(row["html"], row["url"] or url, now, explain=explain)
        except InputError as error:
            yield SavedPage(url=row["url"], kind="refused", error=f"{row.place}: {error}")


def read_page(html: str, url: str | None, now: datetime, *, explain: bool = False) -> SavedPage:
    if not html or html.isspace():
        raise InputError("the page is empty")
    explanation = Explanation() if explain else None
    page, verdict = _read(Document(html, url or ""), url, now, explanation)
    if explanation:
        explanation.verdict, page.explanation = verdict, explanation
    return page


def _read(
    doc: Document, url: str | None, now: datetime, explanation: Explanation | None
) -> tuple[SavedPage, str]:
    """The page, and why it is of its kind."""
    is_on_a_forum = bool(FORUM_ADDRESS.search(doc.url)) or declares_discussion(doc)
    if not is_on_a_forum and declares_article(doc):
        page = _ordinary_page(url, doc, extract_article(doc, now), [])
        return page, "it declares itself an article or a product, and shows no sign of a forum"
    posts = _posts(doc, now, explanation)
    if posts and is_on_a_forum:
        return _thread(doc, url, posts), "it has posts, and its address or markup is a forum's"
    article = extract_article(doc, now)
    if posts and not _are_comments(posts, article.text):
        return _thread(doc, url, posts), "most of its text is in posts"
    threads = listed_threads(doc) if is_on_a_forum or _is_dated_list(doc) else []
    verdict = "its posts are only an entry or comments on it" if posts else "no posts were found"
    return _ordinary_page(url, doc, article, threads), verdict


def _posts(doc: Document, now: datetime, explanation: Explanation | None) -> list[ExtractedPost]:
    template = learn_template([doc], now, explanation)
    if explanation:
        explanation.template = template
    posts = extract_posts(doc, now, None, template) if template else declared_posts(doc, now, UTC)
    return [post for post in posts if post.text or post.quotes or post.media]


def _ordinary_page(
    url: str | None, doc: Document, article: Article, threads: list[ListedThread]
) -> SavedPage:
    # A page that scripts build may hold no text but its description.
    text = (
        article.text
        if len(article.text) > SHORT_TEXT
        else max(article.text, doc.meta.get("description") or "", key=len)
    )
    return SavedPage(
        url=url,
        kind="listing" if threads else "page",
        title=article.title,
        language=_language(text),
        text=text,
        hidden_text=article.hidden_text,
        threads=threads,
    )


def _language(text: str) -> str | None:
    """Judged by the longest lines, which are sentences rather than names and labels."""
    return detect_language(" ".join(nlargest(5, text.split("\n"), key=len)))


def _is_dated_list(doc: Document) -> bool:
    labels = (block.text for block in doc.blocks if 0 < len(block.text) < MAX_DATE_LINE)
    return sum(map(bool, map(find_date, labels))) >= FEWEST_DATES


def _are_comments(posts: Sequence[ExtractedPost], main_text: str) -> bool:
    """Whether the posts are only a blog's entry, or the comments or reviews under a page."""
    if len(posts) == 1:
        return True
    posted = {
        line for post in posts for part in (post.text, *post.quotes) for line in part.split("\n")
    }
    other = sum(
        len(line) for line in main_text.split("\n") if len(line) > 80 and line not in posted
    )
    return other > max(1000, len(main_text) / 2)


def _thread(doc: Document, url: str | None, posts: list[ExtractedPost]) -> SavedPage:
    return SavedPage(
        url=url,
        kind="thread",
        title=thread_title(doc),
        language=_language("\n".join(post.text for post in posts)),
        text="\n\n".join(_transcript(posts)),
        posts=posts,
    )


def _transcript(posts: Sequence[ExtractedPost]) -> Iterator[str]:
    """Each post's author, quotes and text, less the quotes of what the page has said already."""
    said: set[str] = set()
    for post in posts:
        quotes = [q for q in post.quotes if max(SENTENCE_END.split(q), key=len) not in said]
        text = "\n".join(filter(None, [post.author, *quotes, post.text]))
        said.update(SENTENCE_END.split(text))
        yield text
