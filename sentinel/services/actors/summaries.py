"""Summing up an account, a contact or a campaign from its posts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from sentinel.analysis.contacts_phones import fullest, identity
from sentinel.model.actors import ACTORS, Actor, ActorKind, Campaign, Indicator, Tally
from sentinel.model.campaigns import Mention
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import Record
from sentinel.services.contacts.stale import account_key
from sentinel.store import Store, Where

# A summary's tallies cover this many of the latest posts; a page waits for no more than the second.
SAMPLE = 10_000
LIVE_SAMPLE = 1000
MOST_NAMES = 50
FEWEST_WEEKS, MOST_WEEKS = 26, 260


def load_actor(store: Store, kind: ActorKind, key: str) -> Actor | None:
    """As it is now or, if it is large, as it was last summed up."""
    stored = store.get(ACTORS[kind], key)
    if stored and stored.posts > LIVE_SAMPLE:
        return stored
    actor = summarise(store, kind, key, sample=LIVE_SAMPLE)
    if isinstance(actor, Campaign) and isinstance(stored, Campaign):
        actor.bonds = stored.bonds
        drop_shared(actor)
    elif isinstance(actor, Indicator) and isinstance(stored, Indicator):
        actor.shared = stored.shared
    return actor


def drop_shared(campaign: Campaign) -> None:
    """A helpline that a seller cites is not the seller's contact."""
    shared = {bond.value for bond in campaign.bonds if bond.shared}
    campaign.contacts = [one for one in campaign.contacts if identity(one.name) not in shared]


def leading_actors(store: Store, kind: ActorKind, *, limit: int, skip: int = 0) -> list[Actor]:
    return store.find(ACTORS[kind], order=["-flagged", "-posts"], limit=limit, skip=skip)


def latest_posts(
    store: Store, kind: ActorKind, key: str, *, limit: int, skip: int = 0
) -> list[Post]:
    keys = post_ids(store, kind, key, skip + limit)[skip:]
    posts = store.get_many(Post, keys)
    return [posts[key] for key in keys if key in posts]


def post_ids(store: Store, kind: ActorKind, key: str, limit: int | None = None) -> list[str]:
    """The latest first."""
    records, post, dated_by, where = _source(kind, key)
    rows = store.values(records, [post], where, order=[f"-{dated_by}"], limit=limit)
    return list(dict.fromkeys(found for (found,) in rows))


def summarise(store: Store, kind: ActorKind, key: str, *, sample: int = SAMPLE) -> Actor | None:
    """None if it has no posts."""
    keys = post_ids(store, kind, key, sample)
    fields = ["site", "author", "posted_at", "first_seen"]
    posts = store.values(Post, fields, {"id": {"$in": keys}}) if keys else []
    if not posts:
        return None
    dates = [posted_at or first_seen for _, _, posted_at, first_seen in posts]
    actor = ACTORS[kind](
        id=key,
        name=key,
        posts=len(posts),
        sampled=len(posts),
        first_seen=min(dates),
        last_seen=max(dates),
        found_at=min(first_seen for *_, first_seen in posts),
        sites=_tallies(site for site, *_ in posts),
        accounts=_tallies(account_key(site, author) for site, author, *_ in posts),
        timeline=[Tally(*week) for week in sorted(Counter(map(_monday, dates)).items())],
    )
    _add_contacts(store, actor, keys)
    _add_findings(store, actor, keys)
    if len(keys) > sample // 2:
        _add_unsampled(store, actor, kind)
    return actor


def weekly(actor: Actor) -> list[Tally]:
    """Its timeline with the weeks that have no posts, for a chart of its last years."""
    posts = {week.name: week.posts for week in actor.timeline}
    last = date.fromisoformat(max(posts))
    weeks = (last - date.fromisoformat(min(posts))).days // 7 + 1
    ago = range(min(max(weeks, FEWEST_WEEKS), MOST_WEEKS, last.toordinal() // 7))
    mondays = [(last - timedelta(weeks=count)).isoformat() for count in reversed(ago)]
    return [Tally(monday, posts.get(monday, 0)) for monday in mondays]


def _source(kind: ActorKind, key: str) -> tuple[type[Record], str, str, Where]:
    """The records that list its posts, their fields for the post and its date, and a filter."""
    if kind == "contact":
        return Mention, "post", "seen_at", {"identity": key}
    if kind == "campaign":
        return Finding, "post", "posted_at", {"campaign": key}
    site, _, author = key.partition("|")
    return Post, "id", "posted_at", {"site": site, "author": author}


def _add_contacts(store: Store, actor: Actor, keys: Sequence[str]) -> None:
    fields = ["identity", "contact", "addresses", "found_at"]
    mentions = store.values(Mention, fields, {"post": {"$in": keys}})
    spellings = defaultdict(set)
    for key, contact, *_ in mentions:
        spellings[key or contact].add(contact)
    names = {key: fullest(written) for key, written in spellings.items()}
    actor.contacts = _tallies(names[key or contact] for key, contact, *_ in mentions)
    if own := [row for row in mentions if row[0] == actor.id]:
        actor.name, actor.found_at = names[actor.id], min(found_at for *_, found_at in own)
    actor.addresses = _tallies(one for _, _, some, _ in own or mentions for one in some or ())


def _add_findings(store: Store, actor: Actor, keys: Sequence[str]) -> None:
    fields = ["post", "campaign", "topic", "pictures"]
    rows = store.values(Finding, fields, {"post": {"$in": keys}, "flagged": True})
    actor.flagged = len({post for post, *_ in rows})
    actor.campaigns = _tallies(campaign for _, campaign in {(row[0], row[1]) for row in rows})
    actor.topics = _tallies(topic for _, topic in {(row[0], row[2]) for row in rows})
    illustrated = [post for post, *_, pictures in rows if pictures]
    addresses: dict[str, str] = {}
    files = (file for post in store.get_many(Post, illustrated).values() for file in post.media)
    actor.pictures = _tallies(
        addresses.setdefault(file.reading.picture_hash, file.url)
        for file in files
        if file.reading and file.reading.picture_hash
    )


def _add_unsampled(store: Store, actor: Actor, kind: ActorKind) -> None:
    records, _, dated_by, where = _source(kind, actor.id)
    # A post may have several findings.
    is_campaign = kind == "campaign"
    actor.posts = (
        len(post_ids(store, kind, actor.id)) if is_campaign else store.count(records, where)
    )
    dated = {**where, dated_by: {"$ne": None}}
    for (first,) in store.values(records, [dated_by], dated, order=[dated_by], limit=1):
        actor.first_seen = min(first, actor.first_seen or first)
    if kind == "contact" and actor.posts > actor.sampled:
        actor.found_at = store.values(Mention, ["found_at"], where, order=["found_at"], limit=1)[0][
            0
        ]


def _tallies(names: Iterable[str | None]) -> list[Tally]:
    counts = Counter(filter(None, names))
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return [Tally(*entry) for entry in ranked[:MOST_NAMES]]


def _monday(moment: datetime) -> str:
    return (moment.date() - timedelta(days=moment.weekday())).isoformat()
