"""The signs of an advert that show only among other posts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.contacts_addresses import registered_domain
from sentinel.analysis.meaning.passage import TermContext
from sentinel.analysis.words import is_content_word, split_words
from sentinel.model.campaigns import Contact
from sentinel.model.findings import TermHit
from sentinel.model.posts import Post
from sentinel.model.signs import Sign
from sentinel.services.contacts.index import sample_mentions
from sentinel.services.contacts.stale import account_key
from sentinel.store import Store
from sentinel.text.normalise import normalise
from sentinel.text.searchable import stem

# Two accounts or threads are often a slip or a coincidence.
SEVERAL = 3
# In UTF-8. Shorter texts, such as "Thanks for sharing", are repeated by everybody.
SHORTEST_REPEAT = 30
MOST_PEERS = 50
POSTS_OF_A_SUBJECT = 10
# A reply with fewer words has no subject of its own.
FEWEST_WORDS = 4
# The share of a reply's words that its thread's opening post may have by chance.
BY_CHANCE = 0.15
LONGEST_READ = 2000


class Place(NamedTuple):
    account: str | None
    thread: tuple[str, str | None]


def mark_signs(store: Store, posts: Sequence[Post]) -> None:
    """Set the posts' `signs`, from one another and from the stored posts."""
    contacts = {post.id: _own_contacts(post) for post in posts}
    personal = {post.id: _offered(post, contacts[post.id]) for post in posts}
    by_text = _places_of_texts(store, posts)
    by_contact = _places_of_contacts(store, posts, personal)
    for post in posts:
        post.signs = []
        if spread := _spread(by_text.get((post.site, post.content_hash), ()), in_threads=True):
            post.signs.append(Sign("repeated text", spread))
        for contact in personal[post.id]:
            # A trader may open many threads, and give one number in each.
            if spread := _spread(by_contact[contact], in_threads=post.reply):
                post.signs.append(Sign("shared contact", f"{contact}, {spread}"))
                break
        if personal[post.id] and _is_off_subject(store, post, posts):
            post.signs.append(Sign("off-subject reply", f"it has no word of “{post.title}”"))
        if post.signs and (given := personal[post.id] or contacts[post.id]):
            post.signs.append(Sign("contact", str(given[0])))


def _own_contacts(post: Post) -> list[Contact]:
    """Not the site's own addresses, nor what the author's signature says under every post."""
    if not (found := find_contacts(post.text, post.links)):
        return []
    home, signed = registered_domain(post.url or post.site), find_contacts(post.signature or "")
    return [
        contact
        for contact in found
        if contact not in signed
        and (_is_personal(contact) or registered_domain(contact.value) != home)
    ]


def _offered(post: Post, contacts: Sequence[Contact]) -> list[Contact]:
    """The personal ones, unless the author only asks about them or warns of them."""
    if personal := list(filter(_is_personal, contacts)):
        text = post.text[:LONGEST_READ]
        whole = TermContext(text, post.language, [TermHit("", 0, len(text), 1)])
        if whole.find("warning", "report", "speech", "question") and not whole.find("sale", "call"):
            return []
    return personal


def _is_personal(contact: Contact) -> bool:
    """Everybody passes on a web address, or the mailbox of a help desk."""
    return not contact.is_address and contact.kind != "mail"


def _places_of_texts(store: Store, posts: Sequence[Post]) -> dict[tuple[str, str], set[Place]]:
    places: dict[tuple[str, str], set[Place]] = defaultdict(set)
    hashes: dict[str, set[str]] = defaultdict(set)
    for post in posts:
        if post.content_hash and len(post.text.encode(errors="replace")) >= SHORTEST_REPEAT:
            hashes[post.site].add(post.content_hash)
            places[post.site, post.content_hash].add(_place_of(post))
    for site, wanted in hashes.items():
        where = {"site": site, "content_hash": {"$in": sorted(wanted)}}
        fields = ["content_hash", "author", "thread_id"]
        for text, *by in store.values(Post, fields, where, limit=MOST_PEERS * len(wanted)):
            places[site, text].add(_place(site, *by))
    return places


def _places_of_contacts(
    store: Store, posts: Sequence[Post], given: dict[str, list[Contact]]
) -> dict[Contact, set[Place]]:
    places: dict[Contact, set[Place]] = defaultdict(set)
    for post in posts:
        for contact in given[post.id]:
            places[contact].add(_place_of(post))
    stored = sample_mentions(store, list(map(str, places)), each=MOST_PEERS)
    for contact, known in places.items():
        known.update(_place(m.site, m.author, m.thread_id) for m in stored[str(contact)])
    return places


def _place_of(post: Post) -> Place:
    return _place(post.site, post.author, post.thread_id)


def _place(site: str, author: str | None, thread: str | None) -> Place:
    return Place(account_key(site, author), (site, thread))


def _spread(places: Collection[Place], *, in_threads: bool) -> str | None:
    """How widely something was posted, if that is odd."""
    accounts = {place.account for place in places if place.account}
    threads = {place.thread for place in places if place.thread[1]}
    spreads = [f"from {len(accounts)} accounts"] * (len(accounts) >= SEVERAL)
    if len(threads) >= SEVERAL and (in_threads or spreads):
        spreads.append(f"in {len(threads)} threads")
    return " ".join(spreads) or None


def _is_off_subject(store: Store, post: Post, batch: Sequence[Post]) -> bool:
    """Whether a stranger's reply has nothing to do with the thread, which asks for no contacts."""
    words = _words(post.text)
    if not (post.reply and post.title and post.thread_id) or len(words) < FEWEST_WORDS:
        return False
    if words & _words(post.title):
        return False
    where = {"site": post.site, "thread_id": post.thread_id}
    thread = store.find(Post, where, order=["posted_at"], limit=POSTS_OF_A_SUBJECT)
    thread += (one for one in batch if (one.site, one.thread_id) == (post.site, post.thread_id))
    opening = next((one for one in thread if not one.reply), None)
    others = {one.id: one for one in thread[: 2 * POSTS_OF_A_SUBJECT] if one.id != post.id}
    if opening is None or (post.author and post.author in {one.author for one in others.values()}):
        return False
    if len(words & _words(opening.text)) > BY_CHANCE * len(words):
        return False
    swapping = [one for one in others.values() if any(map(_is_personal, _own_contacts(one)))]
    return len(swapping) < SEVERAL - 1 and opening not in swapping


def _words(text: str) -> set[str]:
    words = split_words(normalise(text))
    return set(map(stem, filter(is_content_word, words)))
