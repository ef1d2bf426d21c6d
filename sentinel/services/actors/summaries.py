"""Summing up an account, a contact or a campaign from its posts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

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
# The records that list an actor's posts, and their fields for the post, its date and the actor.
SOURCES: dict[ActorKind, tuple[type[Record], str, str, list[str]]] = {
    "contact": (Mention, "post", "seen_at", ["identity"]),
    "campaign": (Finding, "post", "posted_at", ["campaign"]),
    "account": (Post, "id", "posted_at", ["site", "author"]),
}

Row = tuple[Any, ...]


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


def weekly(actor: Actor) -> list[Tally]:
    """Its timeline with the weeks that have no posts, for a chart of its last years."""
    posts = {week.name: week.posts for week in actor.timeline}
    last = date.fromisoformat(max(posts))
    weeks = (last - date.fromisoformat(min(posts))).days // 7 + 1
    ago = range(min(max(weeks, FEWEST_WEEKS), MOST_WEEKS, last.toordinal() // 7))
    mondays = [(last - timedelta(weeks=count)).isoformat() for count in reversed(ago)]
    return [Tally(monday, posts.get(monday, 0)) for monday in mondays]


def post_ids(store: Store, kind: ActorKind, key: str, limit: int | None = None) -> list[str]:
    """The latest first."""
    records, post, dated_by, _ = SOURCES[kind]
    rows = store.values(records, [post], _where(kind, key), order=[f"-{dated_by}"], limit=limit)
    return list(dict.fromkeys(found for (found,) in rows))


def posts_of_each(
    store: Store, kind: ActorKind, keys: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """Like `post_ids` for a sample of each: in one query, unless they have very many posts."""
    records, post, _, owner = SOURCES[kind]
    wheres = [_where(kind, key) for key in keys]
    where = {name: {"$in": list({one[name] for one in wheres})} for name in owner}
    rows = store.values(records, [post, *owner], where, limit=SAMPLE)
    if len(rows) == SAMPLE:
        return ((key, post_ids(store, kind, key, SAMPLE)) for key in keys)
    posts = defaultdict(set)
    for found, *names in rows:
        posts["|".join(names)].add(found)
    return ((key, sorted(posts[key])) for key in keys)


def summarise(store: Store, kind: ActorKind, key: str, *, sample: int = SAMPLE) -> Actor | None:
    """None if it has no posts."""
    posts = {key: post_ids(store, kind, key, sample)}
    return next(iter(summarise_each(store, kind, posts, sample=sample)), None)


def summarise_each(
    store: Store, kind: ActorKind, posts: Mapping[str, Sequence[str]], *, sample: int = SAMPLE
) -> list[Actor]:
    """Those that have posts. `posts` has the IDs of up to `sample` for each."""
    wanted = {"$in": list({post for some in posts.values() for post in some})}
    bylines = _by_post(store, Post, "id site author posted_at first_seen", {"id": wanted})
    mentions = _by_post(
        store, Mention, "post identity contact addresses found_at", {"post": wanted}
    )
    flagged = {"post": wanted, "flagged": True}
    findings = _by_post(store, Finding, "post campaign topic pictures", flagged)
    actors = []
    for key, own in posts.items():
        if rows := [row for post in own for row in bylines[post]]:
            actors.append(actor := _new_actor(kind, key, rows))
            _add_contacts(actor, [row for post in own for row in mentions[post]])
            _add_findings(store, actor, [row for post in own for row in findings[post]])
            if len(own) > sample // 2:
                _add_unsampled(store, actor, kind)
    return actors


def _where(kind: ActorKind, key: str) -> Where:
    owner = SOURCES[kind][-1]
    site, _, author = key.partition("|")
    return dict(zip(owner, [site, author] if kind == "account" else [key], strict=True))


def _by_post(store: Store, kind: type[Record], fields: str, where: Where) -> dict[str, list[Row]]:
    """The first field is the post."""
    rows = defaultdict(list)
    for row in store.values(kind, fields.split(), where):
        rows[row[0]].append(row)
    return rows


def _new_actor(kind: ActorKind, key: str, posts: Sequence[Row]) -> Actor:
    dates = [posted_at or first_seen for *_, posted_at, first_seen in posts]
    return ACTORS[kind](
        id=key,
        name=key,
        posts=len(posts),
        sampled=len(posts),
        first_seen=min(dates),
        last_seen=max(dates),
        found_at=min(first_seen for *_, first_seen in posts),
        sites=_tallies(site for _, site, *_ in posts),
        accounts=_tallies(account_key(site, author) for _, site, author, *_ in posts),
        timeline=[Tally(*week) for week in sorted(Counter(map(_monday, dates)).items())],
    )


def _add_contacts(actor: Actor, mentions: Sequence[Row]) -> None:
    spellings = defaultdict(set)
    for _, key, contact, *_ in mentions:
        spellings[key or contact].add(contact)
    names = {key: fullest(written) for key, written in spellings.items()}
    actor.contacts = _tallies(names[key or contact] for _, key, contact, *_ in mentions)
    if own := [row for row in mentions if row[1] == actor.id]:
        actor.name, actor.found_at = names[actor.id], min(found_at for *_, found_at in own)
    actor.addresses = _tallies(one for *_, some, _ in own or mentions for one in some or ())


def _add_findings(store: Store, actor: Actor, rows: Sequence[Row]) -> None:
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
    records, _, dated_by, _ = SOURCES[kind]
    where = _where(kind, actor.id)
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
