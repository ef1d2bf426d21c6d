"""Generated forums: one mutable content model, crossed with independent forms."""

from tests.support.forums.form import Form
from tests.support.forums.forum import Forum
from tests.support.forums.presets import PRESETS
from tests.support.forums.truth import compare

__all__ = ["PRESETS", "Form", "Forum", "compare"]
