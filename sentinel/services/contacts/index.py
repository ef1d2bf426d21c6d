"""Which posts give which contacts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from sentinel.analysis.contacts import read_contacts
from sentinel.analysis.contacts_addresses import registered_domain
from sentinel.analysis.contacts_phones import identity
from sentinel.model.actors import ActorKind, Bookmark
from sentinel.model.campaigns import Mention
from sentinel.model.filters import post_date
from sentinel.model.findings import Finding
from sentinel.model.media import contact_texts
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.services.contacts.stale import account_key, mark_stale
from sentinel.store import Store

MOST_MENTIONS = 50
MOST_ADDRESSES = 10
LONGEST_ADDRESS = 2000
BACKFILL = "contacts"
BACKFILL_POSTS = 2000

# A signature comes again with each of its author's posts.
_read_signature = lru_cache(maxsize=1024)(read_contacts)


def post_contacts(post: Post, quoted: str | None = None) -> list[str]:
    """The contacts that a post's author gave, without the domain of the site that it is on."""
    return list(_addresses_by_contact(post, quoted))


def index_contacts(
    store: Store, posts: Sequence[Post], findings: Sequence[Finding] | None = None
) -> None:
    """Record what the posts give now, and what their findings remember.

    With `findings`, the posts are new and have no others, so nothing needs to be read.
    """
    if not posts:
        return
    earlier: list[Mention] = []
    if findings is None:
        theirs = {"post": {"$in": [post.id for post in posts]}}
        findings, earlier = store.find(Finding, theirs), store.find(Mention, theirs)
    remembered: dict[str, list[str]] = defaultdict(list)
    for found in findings:
        # Format 1 keeps a finding's contacts in the mentions alone.
        old = [one.contact for one in earlier if found.contacts is None and one.post == found.post]
        remembered[found.post] += found.contacts or old
    mentions = [one for post in posts for one in _mentions(post, remembered.get(post.id, ()))]
    kept = {mention.id for mention in mentions}
    found_at = {mention.id: mention.found_at for mention in earlier}
    for mention in mentions:
        mention.found_at = found_at.get(mention.id) or mention.found_at
    stale = list(_actors([*earlier, *mentions]))
    stale += (("account", account_key(p.site, p.author)) for p in posts if p.id in remembered)
    stale += (("campaign", found.campaign) for found in findings)
    mark_stale(store, stale)
    store.put(mentions)
    if gone := [mention.id for mention in earlier if mention.id not in kept]:
        store.delete(Mention, {"id": {"$in": gone}})


def forget_contacts(store: Store, post_ids: Sequence[str]) -> None:
    theirs = {"post": {"$in": post_ids}}
    authors = store.values(Post, ["site", "author"], {"id": theirs["post"]})
    mark_stale(store, _actors(store.find(Mention, theirs)))
    mark_stale(store, (("account", account_key(*author)) for author in authors))
    store.delete(Mention, theirs)


def index_older_posts(store: Store) -> bool:
    """One step through the posts that were stored before all were indexed. True if more remain."""
    mark = store.get(Bookmark, BACKFILL) or Bookmark(id=BACKFILL, at=utc_now())
    if mark.done:
        return False
    with store.batch():
        posts = next(store.scan(Post, after=mark.after, size=BACKFILL_POSTS), [])
        index_contacts(store, posts)
        mark.after, mark.done = posts[-1].id if posts else "", len(posts) < BACKFILL_POSTS
        store.put([mark])
    return not mark.done


def mentions_of(store: Store, contact: str, *, limit: int = 50, skip: int = 0) -> list[Mention]:
    """Where a contact such as `qq:12345678` appears in any spelling, latest first."""
    where = {"identity": identity(contact)}
    return store.find(Mention, where, order=["-seen_at"], limit=limit, skip=skip)


def sample_mentions(
    store: Store, contacts: Collection[str], *, each: int = 50
) -> dict[str, list[Mention]]:
    """Up to `each` mentions of every contact: in one query, unless some are very frequent."""
    keys = sorted(set(map(identity, contacts)))
    most = each * len(keys)
    found = store.find(Mention, {"identity": {"$in": keys}}, limit=most) if keys else []
    by_identity: dict[str, list[Mention]] = {key: [] for key in keys}
    for mention in found:
        by_identity[mention.identity].append(mention)
    if len(found) == most:
        short = [key for key, some in by_identity.items() if len(some) < each]
        by_identity |= {key: mentions_of(store, key, limit=each) for key in short}
    return {contact: by_identity[identity(contact)][:each] for contact in contacts}


def posts_with(store: Store, contact: str, *, limit: int = 50, skip: int = 0) -> list[Post]:
    keys = [mention.post for mention in mentions_of(store, contact, limit=limit, skip=skip)]
    posts = store.get_many(Post, keys)
    return [posts[key] for key in keys if key in posts]


def count_mentions(store: Store, contact: str) -> int:
    return store.count(Mention, {"identity": identity(contact)})


def recorded_contacts(store: Store, post_ids: Collection[str]) -> dict[str, list[str]]:
    contacts: dict[str, list[str]] = {key: [] for key in post_ids}
    mentions = store.values(Mention, ["post", "contact"], {"post": {"$in": list(contacts)}})
    for post, contact in sorted(mentions):
        contacts[post].append(contact)
    return contacts


def _addresses_by_contact(post: Post, quoted: str | None) -> dict[str, list[str]]:
    parts = (None if post.reply else post.title, post.text, quoted, post.hidden_text)
    text = "\n".join(filter(None, [*parts, *contact_texts(post.media)]))
    readings = read_contacts(text, [*post.links, *post.short_links.values()])
    readings += _read_signature(post.signature) if post.signature else []
    own = registered_domain(post.url or post.site) if readings else None
    found: dict[str, list[str]] = {}
    for contact, address in readings:
        if not contact.is_address or registered_domain(contact.value) != own:
            found.setdefault(str(contact), []).extend(filter(None, [address]))
    return dict(islice(found.items(), MOST_MENTIONS))


def _mentions(post: Post, remembered: Sequence[str]) -> Iterator[Mention]:
    """One for each identity, however many ways the post gives it."""
    given = _addresses_by_contact(post, None)
    first = {identity(contact): contact for contact in reversed([*given, *remembered])}
    for key, contact in first.items():
        addresses = [one[:LONGEST_ADDRESS] for one in dict.fromkeys(given.get(contact, ()))]
        yield Mention(
            id=f"{post.id}|{contact}",
            site=post.site,
            post=post.id,
            contact=contact,
            seen_at=post_date(post),
            identity=key,
            author=post.author,
            thread_id=post.thread_id,
            addresses=addresses[:MOST_ADDRESSES],
            found_at=post.changed_at or post.first_seen,
        )


def _actors(mentions: Sequence[Mention]) -> Iterator[tuple[ActorKind, str | None]]:
    for mention in mentions:
        yield "contact", mention.identity
        yield "account", account_key(mention.site, mention.author)
