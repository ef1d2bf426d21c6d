"""What a page's own style rules keep from view."""

import re
from functools import lru_cache

from sentinel.extract.html.conventions import hides
from sentinel.extract.html.document import Document

MEDIA_RULE = re.compile(r"@media[^{}@]*+\{(?:[^{}@]*+\{[^{}]*+\})*+[^{}@]*+\}")
MAX_STYLE = 50_000


def hidden_names(doc: Document) -> frozenset[str]:
    """Selectors such as `.promo` and `div#links` that the page's <style> rules hide."""
    sheets = doc.tree.css("style:not([media=print], noscript *)")
    return frozenset().union(*(_hidden_by(node.text()[:MAX_STYLE]) for node in sheets))


def is_ruled_out(
    names: frozenset[str], tag: str, classes: str | None, element_id: str | None
) -> bool:
    own = [f"#{element_id}", *(f".{name}" for name in (classes or "").split())]
    return any(name in names or tag + name in names for name in own)


@lru_cache(maxsize=64)  # The pages of a site share their sheets.
def _hidden_by(sheet: str) -> frozenset[str]:
    return frozenset(
        selector.strip()
        for rule in MEDIA_RULE.sub("", sheet).split("}")
        if hides(rule.rpartition("{")[2])
        for selector in rule.rpartition("{")[0].rpartition("*/")[2].split(",")
    )
