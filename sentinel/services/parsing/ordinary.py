"""Reading an ordinary page, or one of a forum that has no thread pattern."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from sentinel.extract.article import extract_article
from sentinel.extract.barriers import barrier
from sentinel.extract.html.document import Document
from sentinel.extract.html.media import file_name
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.listing import MAX_LINKS, feed_links, has_unread_links
from sentinel.extract.posts.read import declared_posts, extract_posts, thread_title
from sentinel.model.answers import Answer
from sentinel.model.extracted import Article
from sentinel.model.fetched import Fetched
from sentinel.model.media import Media
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.parsing.answers import LONGEST_WALL, fingerprint
from sentinel.services.parsing.feeds import feed_entries, page_entry, reads_documents
from sentinel.services.parsing.listing_rows import are_listing_rows
from sentinel.services.parsing.listings import site_links
from sentinel.services.parsing.outcomes import NOT_FOUND, Outcome, missing, refusal, whole_answer
from sentinel.services.parsing.posts import page_hash, thread_posts
from sentinel.services.posts.wording import content_hash
from sentinel.strategy.traps import line_hashes
from sentinel.strategy.urls import (
    clean_url,
    is_action_label,
    is_media,
    page_key,
)

MAX_PLAIN_TEXT = 1_000_000
DOCUMENT_TYPE = re.compile(r"/pdf|officedocument|opendocument|/octet-stream")
PAGE_NUMBER = re.compile(r"\W*(?:page|seite|第)\s?\d+\W*(?:of \d+|[页頁])?\W*", re.IGNORECASE)


def read_web_page(site: Site, visit: Visit, fetched: Fetched) -> Outcome | None:
    if refused := refusal(fetched):
        return _as_not_found(site, visit, fetched, refused) or refused
    media_type = (fetched.header("Content-Type") or "text/html").partition(";")[0].strip().lower()
    if reads_documents(site) and DOCUMENT_TYPE.search(media_type):
        _read_document(site, visit, media_type)
        return None
    if fetched.text is None or not media_type.startswith(("text/", "application/xhtml")):
        visit.status, visit.detail = "skipped", f"it is {media_type}"
        return None
    if visit.page.depth and page_entry(site, visit.url) is None:
        return missing("it redirects out of the site")
    if "html" not in media_type:
        cut = ["text"] if len(fetched.text) > MAX_PLAIN_TEXT else []
        article = Article(text=fetched.text[:MAX_PLAIN_TEXT].strip(), truncated=cut)
        visit.posts = _as_posts(site, visit, article, media_type.partition("/")[2])
    else:
        _read_html(site, visit, Document(fetched.text, fetched.url), fetched.date)
    texts = [line for post in visit.posts for line in post.text.splitlines()]
    visit.lines = line_hashes(visit.url, [*texts, *(e.title or "" for e in visit.entries)])
    visit.content_hash = page_hash(visit.posts)
    if len(visit.posts) == 1 and len(text := visit.posts[0].text) <= LONGEST_WALL:
        visit.answer = fingerprint(text, visit.page.url)
    return None


def read_probe(site: Site, visit: Visit, fetched: Fetched) -> Outcome:
    """Sets the visit's answer, unless a wall or an outage gave it."""
    if fetched.status == 200:
        read_web_page(site, visit, fetched)
    if visit.answer is None and fetched.status < 500 and fetched.status != 429:
        visit.answer = None if barrier(fetched) else _refusal_answer(fetched)
    return missing(NOT_FOUND)


def note_unread_links(visit: Visit, doc: Document) -> None:
    if has_unread_links(doc):
        visit.limited, visit.detail = True, f"only its first {MAX_LINKS} links were read"


def _as_not_found(site: Site, visit: Visit, fetched: Fetched, refused: Outcome) -> Outcome | None:
    """A storage bucket, for one, says "forbidden" of all that it lacks."""
    known = site.progress.not_found
    if not (known and visit.page.depth and known.status == fetched.status) or barrier(fetched):
        return None
    is_alike = known.resembles(_refusal_answer(fetched))
    return replace(refused, status="missing", detail=NOT_FOUND) if is_alike else None


def _refusal_answer(fetched: Fetched) -> Answer:
    return whole_answer(fetched, Document(fetched.text or "", fetched.url))


def _read_document(site: Site, visit: Visit, media_type: str) -> None:
    """A post that is nothing but the file, which is fetched when its turn comes."""
    file = Media(key=digest(visit.url), url=visit.url, kind="attachment", name=file_name(visit.url))
    text_format = "pdf" if media_type.endswith("pdf") else "document"
    visit.posts = _as_posts(site, visit, Article(text="", media=[file]), text_format)
    # Its first bytes must not be kept as evidence.
    visit.content_hash, visit.fetched = page_hash(visit.posts), None


def _read_html(site: Site, visit: Visit, doc: Document, now: datetime) -> None:
    links = (link for link in site_links(doc, site.hosts) if not is_action_label(link.text))
    linked = (page_entry(site, link.url, link.text) for link in links)
    visit.entries = list({entry.series: entry for entry in linked if entry}.values())
    note_unread_links(visit, doc)
    if visit.page.depth == 0:
        visit.entries += feed_entries(site, feed_links(doc))
    if site.kind == "site":
        article = extract_article(doc, now, site.options.zone)
        visit.title = article.title
        visit.posts = _as_posts(site, visit, article, "html")
        listed = {file.url for post in visit.posts for file in post.media}
        visit.entries = [
            one for one in visit.entries if not is_media(one.url) or one.url not in listed
        ]
        return
    visit.title = PAGE_NUMBER.sub(" ", thread_title(doc) or "").strip() or None
    template = (site.layout.template if site.layout else None) or learn_template([doc], now)
    zone = site.options.zone
    if template is None:
        extracted = declared_posts(doc, now, zone or UTC)
    else:
        extracted = extract_posts(doc, now, zone, template)
        if are_listing_rows(doc, template, {post.author or "" for post in extracted}):
            extracted = []
    # Without a pattern, only the title ties a thread's pages and aliases together.
    visit.posts = thread_posts(site, visit, digest(visit.title or visit.url), extracted)


def _as_posts(site: Site, visit: Visit, article: Article, text_format: str) -> list[Post]:
    if not (article.text or article.hidden_text or article.media):
        return []
    post = Post(
        id=f"{site.id}|page|{digest(page_key(visit.url))}",
        site=site.id,
        url=visit.url,
        page=visit.page.id,
        title=article.title,
        author=article.author,
        posted_at=article.posted_at,
        text=article.text,
        hidden_text=article.hidden_text,
        headings=article.headings,
        anchors=article.anchors,
        links=list(dict.fromkeys(map(clean_url, article.links))),
        media=[replace(file, url=clean_url(file.url)) for file in article.media],
        truncated=article.truncated,
        format=text_format,
        hub=article.hub,
        first_seen=visit.at,
        fence=site.fence,
    )
    post.content_hash = content_hash(post)
    return [post]
