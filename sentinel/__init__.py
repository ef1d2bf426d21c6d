"""Sentinel monitors forums and sites, and tells analysts which posts match their topics.

The names in `__all__` are its public API. Each is imported when it is first used.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sentinel.api import (
        Assessment,
        ExtractedPost,
        Finding,
        InputError,
        Post,
        Scorer,
        SentinelError,
        Store,
        StoreError,
        Template,
        Topic,
        extract_posts,
        learn_template,
        load_topics,
        open_store,
    )

__version__ = "0.2.0"
__all__ = [
    "Assessment",
    "ExtractedPost",
    "Finding",
    "InputError",
    "Post",
    "Scorer",
    "SentinelError",
    "Store",
    "StoreError",
    "Template",
    "Topic",
    "extract_posts",
    "learn_template",
    "load_topics",
    "open_store",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from sentinel import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
