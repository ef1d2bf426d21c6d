"""Forms that nobody wrote: each part is drawn from another of the named ones."""

from dataclasses import replace
from random import Random

from tests.support.forums.held_back import HELD_BACK
from tests.support.forums.presets import PRESETS

NAMED = [
    form
    for name, form in (PRESETS | HELD_BACK).items()
    if not (form.javascript or form.login or name == "no-pattern")
]


def mixed_form(seed):
    random = Random(seed)
    spoken, linked, styled, behaving = (random.choice(NAMED) for _ in range(4))
    return replace(
        behaving,
        scheme=linked.scheme,
        layout=styled.layout,
        language=spoken.language,
        dates=spoken.dates,
        encoding=spoken.encoding,
        latest=random.choice(["title", "permalink", "none"]),
        clutter=random.random() < 0.6,
        related=random.random() < 0.3,
    )
