"""Telling a better reading of a page from an edit."""

from collections.abc import Mapping
from functools import cached_property

from sentinel.extract.html.document import Document
from sentinel.extract.html.scrambled_mail import is_unscrambled
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.model.visit import Visit
from sentinel.services.parsing.answers import fingerprint, lost_share
from sentinel.services.parsing.posts import reading_digest

# A misread text may have held counters and dates, which have moved on since.
TOLERANCE = 0.25


class Corrections:
    def __init__(self, site: Site, visit: Visit) -> None:
        self.visit = visit
        page, current = visit.page, reading_digest(site)
        # Whether the stored posts were read by another extractor, template or zone.
        self.is_reread = page.changed_at is not None and page.reading != current
        self.has_other_template = self.is_reread and (
            page.reading.partition(":")[2] != current.partition(":")[2]
            if page.reading
            else site.progress.relearnt
        )

    def explains(self, old: Post, seen: Post) -> bool:
        """Whether the new reading, and not the author, is why a post differs."""
        if not self.is_reread:
            return False
        if is_unscrambled(old.text, seen.text):
            return True
        before = _all_text(old)
        adds_text = bool(fingerprint(seen.text, known=before).sentences)
        adds_text = adds_text and lost_share(seen.text, before) > 0
        if self.has_other_template:
            return not adds_text or self._is_on_page(old.text)
        title_edited = old.title != seen.title and not self._is_on_page(old.title or "")
        return not adds_text and not title_edited and self._is_on_page(old.text)

    def was_no_post(self, old: Post) -> bool:
        """What an earlier template took for a post is still there, and this one knows better."""
        return self.has_other_template and bool(old.text) and self._is_on_page(old.text)

    def is_themes_doing(self, stored: Mapping[str, Post]) -> bool:
        """Whether all posts, by several authors, have gained or lost the same line."""
        pairs = [(stored[post.id], post) for post in self.visit.posts if post.id in stored]
        if len({new.author for _, new in pairs}) < 2 or any(a.text == b.text for a, b in pairs):
            return False
        differences = {
            (fingerprint(new.text, known=old.text).key, fingerprint(old.text, known=new.text).key)
            for old, new in pairs
        }
        return len(differences) == 1 and len({*differences.pop()}) == 2

    def _is_on_page(self, text: str) -> bool:
        return lost_share(text, self._page_text) <= TOLERANCE

    @cached_property
    def _page_text(self) -> str:
        """With the posts' own texts, which on the page may be broken up by quotes or noise."""
        fetched = self.visit.fetched
        root = Document(fetched.text or "", fetched.url).tree.root if fetched else None
        return " ".join([root.text() if root else "", *map(_all_text, self.visit.posts)])


def _all_text(post: Post) -> str:
    return " ".join(filter(None, [post.text, *post.quotes, post.signature, post.hidden_text]))
