"""Noting which actors have changed. A crawl only marks them; they are summed up later, once."""

from collections.abc import Iterable
from uuid import uuid4

from sentinel.model.actors import ActorKind, Stale
from sentinel.store import Store

# What forums call whoever gives no name.
NAMELESS = frozenset(
    """
    anon anonymous anonyme anónimo deleted [deleted] gast guest invité unknown unregistered visitor
    гость 匿名 匿名用户 匿名用戶 游客 遊客 访客 訪客 ゲスト 名無し 名無しさん 익명
    """.split()
)


def account_key(site: str, author: str | None) -> str | None:
    """None for a post that no account stands behind."""
    return f"{site}|{author}" if author and author.casefold() not in NAMELESS else None


def mark_stale(store: Store, actors: Iterable[tuple[ActorKind, str | None]]) -> None:
    token = uuid4().hex
    keys = {f"{kind}|{key}" for kind, key in actors if key}
    store.put([Stale(id=key, token=token) for key in sorted(keys)])
