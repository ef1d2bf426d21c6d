"""Reads the posts of a thread page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import accumulate

from selectolax.lexbor import LexborNode, SelectolaxError

from sentinel.errors import InputError
from sentinel.extract.html.document import MAX_TITLE, Document
from sentinel.extract.html.fields import MAX_NAME, read_id
from sentinel.extract.html.media import MAX_MEDIA, MediaFinder
from sentinel.extract.html.structured import (
    DISCUSSIONS,
    declares_discussion,
    is_a,
    text_of,
    things,
)
from sentinel.extract.html.styles import hidden_names
from sentinel.extract.html.text import (
    MAX_ASIDE,
    MAX_LINKS,
    MAX_TEXT,
    Prose,
    one_line,
    plain_text,
    read_post_body,
    signature_after,
)
from sentinel.extract.html.unwrap import link_targets
from sentinel.extract.induction.learn import MAX_KINDS, learn_template
from sentinel.extract.posts.apply_template import MatchedPost, matches
from sentinel.extract.posts.byline import BylineReader
from sentinel.extract.posts.scope import Scope
from sentinel.model.extracted import ExtractedPost
from sentinel.model.template import Template
from sentinel.text.dates import parse_date

# For a sample that showed no signature.
USUAL_SIGNATURE = '[class*="signature" i], .sig, .sign'
HEADING = "h1, h1 > *, h2, h3, [id*=subject], [class*=subject]"
MAX_HEADINGS = 40
HOME = re.compile(r"[^?#]*//[^/]*(?:/?|[^?#]*/index\.\w+)")
MASTHEAD = re.compile(r"logo|brand|site|forum.?title|board.?title|^header$", re.IGNORECASE)
TITLE_SEPARATOR = re.compile(r" [-|–—•·»] | :: |_")


def extract_posts(
    doc: Document, now: datetime, zone: tzinfo | None = None, template: Template | None = None
) -> list[ExtractedPost]:
    """The posts of a page in order; none if it is no thread or does not fit the template.

    Without a template, one is learnt from this page alone. `zone` overrides the template's.
    """
    template = template or learn_template([doc], now)
    if template is None:
        return declared_posts(doc, now, zone or UTC)
    try:
        posts = list(_PostReader(doc, now, zone or template.zone, template).posts())
    except SelectolaxError as error:
        raise InputError(f"a selector of the template is not valid CSS: {template}") from error
    # A first post that goes by its thread's number gives way to a reply with the same one.
    uses = Counter(post.source_id for post in posts[1:])
    for number, post in enumerate(posts):
        if uses[post.source_id] > min(number, 1):
            post.source_id = None
    return posts


def thread_title(doc: Document) -> str | None:
    """The thread's subject: the longest heading in the page's title that is not the site's name."""
    title = doc.title or ""
    site, declared = doc.meta.get("og:site_name", ""), doc.meta.get("og:title", "")
    headings = [
        (text, node)
        for node in doc.tree.css(HEADING)[:MAX_HEADINGS]
        for text in (one_line(node), " ".join(node.text(deep=False).split()))
        if text and text in title and text not in site
    ]
    # Of two main headings, the site's own comes first.
    main = list(dict.fromkeys(text for text, node in headings if node.tag == "h1"))
    masthead = main[0] if len(main) > 1 and main[-1] not in main[0] else None
    headings.sort(key=lambda heading: (heading[0] == masthead, -len(heading[0])))
    subject = next((text for text, node in headings if not _is_masthead(doc, node)), "")
    # Only beside the site's name is it clear that the declared title is the page's own.
    is_own = site and site not in declared and declared in title
    if not subject or (is_own and subject not in declared):
        subject = declared or subject
    if not subject and (heading := doc.tree.css_first("h1")) and not _is_masthead(doc, heading):
        subject = one_line(heading)
    return (subject or _longest_part(doc, title))[:MAX_TITLE] or None


def _longest_part(doc: Document, title: str) -> str:
    """A subject may hold a separator too, which shows if the page repeats it in bold."""
    parts = (part for part in TITLE_SEPARATOR.split(title) if not part.startswith("Powered by"))
    part = max(parts, key=len, default="")
    bold = map(one_line, doc.tree.css("b, strong")[:MAX_HEADINGS]) if "" != part != title else ()
    return next((text for text in bold if part in text and text in title), part)


def _is_masthead(doc: Document, node: LexborNode) -> bool:
    link = node.css_first("a[href]")
    target = link and doc.resolve(link.attrs.get("href") or "")
    if target and HOME.fullmatch(target):
        return True
    names = (
        part.attrs.get(name) for part in (node, node.parent) if part for name in ("id", "class")
    )
    return bool(MASTHEAD.search(" ".join(filter(None, names))))


def declared_posts(doc: Document, now: datetime, zone: tzinfo) -> list[ExtractedPost]:
    """The posts in a page's JSON-LD, which is all that some script-built pages hold."""
    if not declares_discussion(doc):
        return []
    # A list of questions and answers without authors is a site's FAQ.
    return [
        ExtractedPost(
            author=author[:MAX_NAME],
            posted_at=parse_date(text_of(thing, "datePublished", "dateCreated") or "", now, zone),
            text=plain_text(body),
        )
        for thing in things(doc)
        if is_a(thing, *DISCUSSIONS, "Comment", "Answer")
        and (author := text_of(thing, "author"))
        and (text := text_of(thing, "text", "articleBody"))
        and (body := Document(text, doc.url).tree.body)
    ]


class _PostReader:
    def __init__(
        self, doc: Document, now: datetime, zone: tzinfo | None, template: Template
    ) -> None:
        self.doc = doc
        self.bylines = BylineReader(now, zone, template)
        self.template = template
        self.hidden_names = hidden_names(doc)
        self.media = MediaFinder(doc)

    def posts(self) -> Iterator[ExtractedPost]:
        tree, templates = self.doc.tree, [self.template, *self.template.variants]
        # Each body belongs to the first template, and the innermost post, that can read it.
        claims: dict[int, list[MatchedPost]] = defaultdict(list)
        for template in templates:
            for match in reversed(matches(tree, template)):
                claims[match.body.mem_id].append(match)
        all_posts = {first.post.mem_id for first, *_ in claims.values()}
        read: set[int] = set()
        for found in tree.css(", ".join(template.body for template in templates)):
            if post := self._best_reading(claims.pop(found.mem_id, []), all_posts, read):
                read.add(found.mem_id)
                yield post

    def _best_reading(
        self, claims: list[MatchedPost], all_posts: set[int], read: set[int]
    ) -> ExtractedPost | None:
        """The first reading of a body, unless a later one finds a date in the same box."""
        undated: ExtractedPost | None = None
        box = None
        for claim in claims[:MAX_KINDS]:
            scope = Scope(*claim, all_posts)
            if self.template.variants and scope.lies_in(read):
                break
            if box in (None, claim.post.mem_id) and (post := self._post(scope, claim.template)):
                if post.posted_at:
                    return post
                undated, box = undated or post, claim.post.mem_id
        return undated

    def _post(self, scope: Scope, template: Template) -> ExtractedPost | None:
        holder = (template.id_holder and scope.find(template.id_holder)) or scope.post
        source_id, anchor = read_id(holder, template.id_attribute)
        time = self.bylines.time(scope, template, is_post=bool(source_id))
        # Adverts and reply forms borrow the markup of posts, but have no date and no ID.
        if template.date and not time and not source_id:
            return None
        author = self.bylines.author(scope, template)
        signature = scope.first(scope.signature_text, template.signature or USUAL_SIGNATURE)
        if not template.signature:
            signature = signature or signature_after(scope.body)
        for left_out in filter(None, (template.omit, self.template.noise)):
            scope.used.update(node.mem_id for node in scope.body.css(left_out))
        last = scope.last_part(template.body)
        prose = read_post_body(scope.body, scope, last, self.hidden_names)
        signature = signature or "\n".join(prose.signatures)
        text, hidden_text = prose.text, "\n".join(prose.hidden).strip()
        media = self.media.in_post(scope.rows, scope.body, scope)
        # A box of the sidebar may have an ID too, but nothing that anyone wrote.
        if template.date and not (time or text or prose.quotes or media):
            return None
        cut = {
            "text": len(text) == MAX_TEXT,
            "quotes": sum(map(len, prose.quotes)) > MAX_ASIDE,
            "signature": len(signature) > MAX_ASIDE,
            "hidden_text": len(hidden_text) > MAX_ASIDE,
            "links": len(prose.hrefs) > MAX_LINKS,
            "media": len(media) > MAX_MEDIA,
        }
        return ExtractedPost(
            source_id=None if template.id_is_position else source_id,
            anchor=anchor,
            author=author,
            posted_at=time.at if time else None,
            time_precision=time.precision if time else None,
            time_basis=time.basis if time else None,
            text=text,
            quotes=_capped_quotes(prose),
            signature=signature[:MAX_ASIDE] or None,
            hidden_text=hidden_text[:MAX_ASIDE] or None,
            links=link_targets(self.doc, prose.hrefs[:MAX_LINKS]),
            media=media[:MAX_MEDIA],
            truncated=[name for name, is_cut in cut.items() if is_cut],
        )


def _capped_quotes(prose: Prose) -> list[str]:
    starts = accumulate(map(len, prose.quotes), initial=0)
    pairs = zip(prose.quotes, starts, strict=False)
    return [quote[: MAX_ASIDE - start] for quote, start in pairs if start < MAX_ASIDE]
