"""How much a contact or an account says of who is selling, by how the stored posts use it."""

import re
from collections.abc import Collection

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.contacts_phones import identity, line_type
from sentinel.analysis.grouping import Standing
from sentinel.model.campaigns import Contact, Tie
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.actors.summaries import post_ids
from sentinel.services.contacts.index import mentions_of, sample_mentions
from sentinel.services.findings.marks import contact_tie
from sentinel.store import Store

SAMPLE = 60
TEXTS_READ = 8
SERVICE_KINDS = {"phone", "mail"}
FEWEST_STRANGERS = 2
REGULAR_POSTS, REGULAR_RATIO = 30, 10
# How posts introduce a number that is there for the public. Sellers have a "hotline" too.
PUBLIC_SERVICE = re.compile(
    r"help ?line|problem gambling|gambling (?:problem|addiction)|gamble responsibly|crisis line"
    r"|report (?:it|fraud|scams?|abuse)|anti-?fraud|\bpolice\b"
    r"|反[诈詐]|[举舉][报報]|[报報]警|警察|戒[赌賭毒]|援助[热熱]|相談窓口|消費者ホットライン",
    re.IGNORECASE,
)
# Characters of a text, from such words to the end of the number.
REACH = 70
BY_LINE: dict[str, Standing] = {"mobile": "personal", "other": "office", "service": "cited"}


def standing_of(store: Store, written: str, accounts: Collection[str]) -> Standing:
    """`accounts` are those in the contact's campaign."""
    contact = Contact.parse(written)
    if contact.kind in {"wallet", "iban"}:
        return "private"
    if shared_among(store, [written]):
        return "public"
    mentions = mentions_of(store, written, limit=SAMPLE)
    flagged = store.count_by(Finding, "post", {"post": {"$in": [one.post for one in mentions]}})
    ordinary = (one for one in mentions if one.post not in flagged)
    strangers = {f"{one.site}|{one.author or one.post}" for one in ordinary}.difference(accounts)
    if len(strangers) >= FEWEST_STRANGERS:
        return "cited"
    if contact.kind != "phone":
        return "personal"
    fullest = max((Contact.parse(one.contact).value for one in mentions), key=len, default=None)
    return BY_LINE[line_type(fullest or contact.value)]


def shared_among(store: Store, contacts: Collection[str]) -> set[str]:
    """Those that have been found to join strangers, or that posts give as a public service."""
    ties = store.get_many(Tie, map(contact_tie, contacts))
    shared = {one for one in contacts if (tie := ties.get(contact_tie(one))) and tie.shared}
    services = [one for one in contacts if Contact.parse(one).kind in SERVICE_KINDS]
    samples = sample_mentions(store, services, each=TEXTS_READ)
    posts = store.get_many(Post, {mention.post for some in samples.values() for mention in some})
    for contact, mentions in samples.items():
        texts = [posts[mention.post].text for mention in mentions if mention.post in posts]
        if 2 * sum(_introduces(text, contact) for text in texts) > len(texts):
            shared.add(contact)
    return shared


def is_regular(store: Store, account: str, findings: int) -> bool:
    """Whether an account with that many findings in a campaign has far more posts."""
    many = max(REGULAR_POSTS, REGULAR_RATIO * findings)
    return len(post_ids(store, "account", account, limit=many)) == many


def _introduces(text: str, written: str) -> bool:
    """Whether it is the one contact that follows words such as "helpline"."""
    following = (text[cue.start() : cue.end() + REACH] for cue in PUBLIC_SERVICE.finditer(text))
    return any(
        [identity(str(contact)) for contact in find_contacts(passage)] == [written]
        for passage in following
    )
