"""Choosing the texts that one learning reads: examples, verdicts, and posts to set them against."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from sentinel.analysis.fragments import DIGITS_AND_SPACES, LONGEST_TEXT
from sentinel.analysis.learning.lessons import Texts
from sentinel.errors import InputError
from sentinel.model.record import digest
from sentinel.services.training import examples
from sentinel.store import Store

# Of each label. More would cost time and memory, and teach next to nothing.
MAX_CHARACTERS = 2_000_000
# With fewer stored posts, little is known of what the topic will meet,
ENOUGH_POSTS = 200
# and this many negative examples tell more.
ENOUGH_NEGATIVES = 100


@dataclass(slots=True, kw_only=True)
class Material:
    texts: Texts
    # Where the examples stand alone, the posts that only give the contrast.
    ordinary: list[str]
    examples: dict[str, bool]
    verdicts: int
    # The examples and verdicts against the topic.
    negatives: set[str]
    # How many of the texts are stored posts.
    posts: int


def gather(store: Store, name: str, given: Mapping[str, bool] | None) -> Material:
    """With no examples given, the last ones are used again."""
    kept = _sample(examples.stored_examples(store, name) if given is None else given)
    verdicts = _sample(examples.verdict_examples(store, name))
    labelled = _sample(kept | verdicts)
    if (positives := sum(labelled.values())) < 2:
        raise InputError(
            f"Learning {name} needs at least 2 positive examples or confirmed findings, and has "
            f"{positives}. Twenty are a good start."
        )
    posts = _distinct(_sample(examples.newest_posts(store, name)), labelled)
    shipped = dict.fromkeys(examples.shipped_background(), False)
    negatives = {text for text, label in labelled.items() if not label}
    chosen: dict[str, bool | None] = dict(labelled)
    ordinary = []
    if len(posts) < ENOUGH_POSTS and len(negatives) >= ENOUGH_NEGATIVES:
        ordinary = list(shipped)
    else:
        chosen = {**shipped, **posts, **labelled}
    is_post = [
        text in posts or (len(posts) < ENOUGH_POSTS and label is False)
        for text, label in chosen.items()
    ]
    return Material(
        texts=Texts(chosen, np.array(is_post)),
        ordinary=ordinary,
        examples=kept,
        verdicts=len(verdicts.keys() & labelled.keys()),
        negatives=negatives,
        posts=len(posts),
    )


def _sample[L](labelled: Mapping[str, L]) -> dict[str, L]:
    """As many texts of each label as are worth learning from, in a shuffled but stable order."""
    sample: dict[str, L] = {}
    for wanted in sorted(set(labelled.values()), key=str):
        texts = [text[:LONGEST_TEXT] for text, label in labelled.items() if label is wanted]
        texts.sort(key=digest)
        sizes = accumulate(map(len, texts))
        sample |= {
            t: wanted for t, size in zip(texts, sizes, strict=True) if size <= MAX_CHARACTERS
        }
    return sample


def _distinct(
    posts: Mapping[str, bool | None], labelled: Mapping[str, bool]
) -> dict[str, bool | None]:
    """One of those that differ only in their figures, and by preference one that has a label."""
    ranked = sorted(posts, key=lambda text: (text in labelled, posts[text] is not None))
    return {
        text: posts[text] for text in {t.translate(DIGITS_AND_SPACES): t for t in ranked}.values()
    }
