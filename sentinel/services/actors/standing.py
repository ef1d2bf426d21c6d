"""How much a contact or an account says of who is selling, by how the stored posts use it."""

import re
from collections.abc import Collection, Sequence

from sentinel.analysis.contacts import find_contacts
from sentinel.analysis.contacts_phones import identity, line_type
from sentinel.analysis.grouping import Standing
from sentinel.model.campaigns import Contact, Mention, Tie
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.actors.summaries import post_ids
from sentinel.services.contacts.index import mentions_of
from sentinel.services.findings.marks import contact_tie
from sentinel.store import Store

SAMPLE = 60
TEXTS_READ = 8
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
    mentions = mentions_of(store, written, limit=SAMPLE)
    if _is_public_service(store, written, mentions):
        return "public"
    flagged = store.count_by(Finding, "post", {"post": {"$in": [one.post for one in mentions]}})
    ordinary = (one for one in mentions if one.post not in flagged)
    strangers = {f"{one.site}|{one.author or one.post}" for one in ordinary}.difference(accounts)
    if len(strangers) >= FEWEST_STRANGERS:
        return "cited"
    if contact.kind != "phone":
        return "personal"
    fullest = max((Contact.parse(one.contact).value for one in mentions), key=len, default=None)
    return BY_LINE[line_type(fullest or contact.value)]


def is_shared(store: Store, written: str) -> bool:
    """Whether it has been found to join strangers, or posts give it as a public service."""
    tie = store.get(Tie, contact_tie(written))
    if tie and tie.shared:
        return True
    return _is_public_service(store, written, mentions_of(store, written, limit=TEXTS_READ))


def is_regular(store: Store, account: str, findings: int) -> bool:
    """Whether an account with that many findings in a campaign has far more posts."""
    many = max(REGULAR_POSTS, REGULAR_RATIO * findings)
    return len(post_ids(store, "account", account, limit=many)) == many


def _is_public_service(store: Store, written: str, mentions: Sequence[Mention]) -> bool:
    if Contact.parse(written).kind not in {"phone", "mail"}:
        return False
    keys = [mention.post for mention in mentions[:TEXTS_READ]]
    texts = [text for (text,) in store.values(Post, ["text"], {"id": {"$in": keys}})]
    return 2 * sum(_introduces(text, written) for text in texts) > len(texts)


def _introduces(text: str, written: str) -> bool:
    """Whether it is the one contact that follows words such as "helpline"."""
    following = (text[cue.start() : cue.end() + REACH] for cue in PUBLIC_SERVICE.finditer(text))
    return any(
        [identity(str(contact)) for contact in find_contacts(passage)] == [written]
        for passage in following
    )
