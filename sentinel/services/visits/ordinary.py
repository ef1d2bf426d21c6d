"""Reading an ordinary page, or one of a forum that has no thread pattern."""

import re
from datetime import datetime

from sentinel.extract.article import extract_article
from sentinel.extract.document import Document
from sentinel.extract.listing import feed_links
from sentinel.extract.posts import extract_posts, thread_title
from sentinel.model.extracted import Article
from sentinel.model.fetched import Fetched
from sentinel.model.posts import Post
from sentinel.model.record import digest
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.changes import content_hash
from sentinel.services.listings import site_links
from sentinel.services.visits.feeds import feed_entries, page_entry
from sentinel.services.visits.outcomes import Outcome, missing
from sentinel.services.visits.posts import page_hash, thread_posts
from sentinel.strategy.traps import line_hashes
from sentinel.strategy.urls import (
    clean_url,
    is_action_label,
    page_key,
)

MAX_PLAIN_TEXT = 1_000_000
PAGE_NUMBER = re.compile(r"\W*(?:page|seite|第)\s?\d+\W*(?:of \d+|[页頁])?\W*", re.IGNORECASE)
# What changes on a page while nobody edits it: clocks, ages and counters.
VOLATILE = re.compile(
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T,]{0,2})?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    r"|\d{1,3} ?\w{1,8} ago|\d{1,3} ?(?:秒|分钟|小时|天|分|時間|日)前"
    r"|\d[\d,.]{0,12}k? (?:views|visit(?:or)?s|hits|likes|reads|online|seconds|ms|queries)"
    r"|(?:views|visit(?:or)?s|hits|浏览|阅读|点击|閲覧)[量数次:： ]{0,4}\d[\d,]{0,12}",
    re.IGNORECASE,
)


def read_web_page(site: Site, visit: Visit, fetched: Fetched) -> Outcome | None:
    media_type = (fetched.header("Content-Type") or "text/html").partition(";")[0].strip().lower()
    if fetched.text is None or not media_type.startswith(("text/", "application/xhtml")):
        visit.status, visit.detail = "skipped", f"it is {media_type}"
        return None
    if visit.page.depth and page_entry(site, visit.url) is None:
        return missing("it redirects out of the site")
    if "html" not in media_type:
        article = Article(text=fetched.text[:MAX_PLAIN_TEXT].strip())
        visit.posts = _as_posts(site, visit, article, media_type.partition("/")[2])
    else:
        _read_html(site, visit, Document(fetched.text, fetched.url), fetched.date)
    texts = [line for post in visit.posts for line in post.text.splitlines()]
    visit.lines = line_hashes(visit.url, [*texts, *(e.title or "" for e in visit.entries)])
    visit.content_hash = page_hash(visit.posts)
    return None


def _read_html(site: Site, visit: Visit, doc: Document, now: datetime) -> None:
    links = (link for link in site_links(doc, site.hosts) if not is_action_label(link.text))
    linked = (page_entry(site, link.url, link.text) for link in links)
    visit.entries = list({entry.series: entry for entry in linked if entry}.values())
    if visit.page.depth == 0:
        visit.entries += feed_entries(site, feed_links(doc))
    if site.kind == "site":
        article = extract_article(doc, now, site.options.zone)
        visit.title = article.title
        visit.posts = _as_posts(site, visit, article, "html")
        return
    visit.title = PAGE_NUMBER.sub(" ", thread_title(doc) or "").strip() or None
    template = site.layout.template if site.layout else None
    extracted = extract_posts(doc, now, site.options.zone, template)
    # Without a pattern, only the title ties a thread's pages and aliases together.
    visit.posts = thread_posts(site, visit, digest(visit.title or visit.url), extracted)


def _as_posts(site: Site, visit: Visit, article: Article, text_format: str) -> list[Post]:
    if not (article.text or article.hidden_text):
        return []
    post = Post(
        id=f"{site.id}|page|{digest(page_key(visit.url))}",
        site=site.id,
        url=visit.url,
        page=visit.page.id,
        title=article.title,
        author=article.author,
        posted_at=article.posted_at,
        text=VOLATILE.sub("", article.text),
        hidden_text=article.hidden_text,
        headings=article.headings,
        anchors=article.anchors,
        links=list(dict.fromkeys(map(clean_url, article.links))),
        format=text_format,
        hub=article.hub,
        first_seen=visit.at,
        fence=site.fence,
    )
    post.content_hash = content_hash(post)
    post.text = article.text
    return [post]
