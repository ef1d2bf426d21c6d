"""Signs that show among a store's posts, and what the topics make of them."""

import pytest

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.ingest.rescore import rescore
from sentinel.services.ingest.steps import Ingest
from sentinel.services.topics.catalog import load_topics, save_topic
from tests.support.findings import filler, make_post

PITCH = "What changed my life is at https://better-days.example/start, have a look"
OPENING = {"title": "Mending a bicycle chain", "thread_id": "7"}


def reasons(store, *posts, topic="spam"):
    """Why each of the posts is flagged, if they are stored one after the other."""
    found = [Ingest(store, [topic]).save([post]) for post in posts]
    return [next((one.reason for one in own if one.flagged), None) for own in found]


def reply(number, text, **fields):
    defaults = {"author": f"user{number}", "thread_id": str(number), "reply": True}
    return make_post(number, text, **defaults | fields)


def test_one_text_from_several_accounts(any_store):
    assert reasons(any_store, *(reply(number, PITCH) for number in range(3))) == [
        None,
        None,
        "repeated text: from 3 accounts in 3 threads; contact: domain:better-days.example",
    ]
    topics = load_topics(any_store, ["spam"])
    list(rescore(any_store, any_store.find(Post), topics, dry_run=False))
    assert any_store.count(Finding) == 3


def test_posts_that_arrive_together_are_compared_too(store):
    assert len(Ingest(store, ["spam"]).save([reply(number, PITCH) for number in range(3)])) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Thank you so much for sharing this with all of us",
        "Please read the rules at http://forum.example.com/rules before you post",
    ],
)
def test_a_repeated_text_that_leads_nowhere_else_is_no_advert(store, text):
    posts = [reply(number, text, url="http://forum.example.com/t") for number in range(4)]
    assert reasons(store, *posts) == [None] * 4


def test_one_contact_from_several_accounts_on_any_sites(any_store):
    posts = [reply(n, f"{filler(n)} QQ 10203040", site=f"forum{n}.example") for n in range(3)]
    assert reasons(any_store, *posts)[-1].startswith("shared contact: qq:10203040, from 3 accounts")


@pytest.mark.parametrize(
    "text", ["Is QQ 10203040 real?", "Beware of QQ 10203040, he took my money"]
)
def test_asking_about_a_contact_or_warning_of_it_is_no_sign(store, text):
    adverts = [reply(n, f"{filler(n)} QQ 10203040") for n in range(2)]
    assert reasons(store, *adverts, reply(2, text))[-1] is None


@pytest.mark.parametrize(
    ("fields", "is_flagged"),
    [({}, True), ({"reply": False}, False), ({"signature": "QQ 10203040"}, False)],
)
def test_one_account_gives_a_contact_in_many_threads(store, fields, is_flagged):
    posts = [reply(n, f"{filler(n)} QQ 10203040", author="kim", **fields) for n in range(3)]
    assert bool(reasons(store, *posts)[-1]) == is_flagged


@pytest.mark.parametrize(
    ("text", "author", "is_flagged"),
    [
        ("Essays written overnight by graduates, WhatsApp +44 7700 900123", "lee", True),
        ("Essays written overnight by graduates, WhatsApp +44 7700 900123", "kim", False),
        ("My workshop mends chains every weekend, WhatsApp +44 7700 900123", "lee", False),
        ("Rusty links snap uphill quite often, WhatsApp +44 7700 900123", "lee", False),
        ("Essays written overnight by graduates, or so they claim", "lee", False),
    ],
)
def test_a_reply_off_the_subject_with_a_contact(store, text, author, is_flagged):
    opening = make_post(1, "Two rusty links snapped on the way uphill.", author="kim", **OPENING)
    reason = reasons(store, opening, reply(2, text, author=author, **OPENING))[-1]
    assert bool(reason) == is_flagged
    assert not reason or "no word of “Mending a bicycle chain”" in reason


def test_an_adorned_signature_is_no_sign(store):
    assert reasons(store, make_post(1, signature="Greetings from 𝐌𝐨𝐨𝐧𝐥𝐢𝐠𝐡𝐭")) == [None]


def test_signs_add_no_second_finding_to_an_advert_that_a_topic_names(store):
    text = "Selling cracked Photoshop with keygen, only 5 USD. Contact me, QQ 10203040"
    found = Ingest(store).save([reply(number, text) for number in range(3)])
    assert {finding.topic for finding in found} == {"piracy"}


def test_a_topic_of_ones_own_weighs_signs_beside_its_terms(store):
    source = 'threshold = 2\ntranslate = false\nterms.tickets = 1\nsigns."disguised writing" = 1'
    save_topic(store, "touts", source)
    texts = ["Tickets at 𝐅𝐀𝐒𝐓𝐒𝐄𝐀𝐓𝐒", "Tickets at the door", "Shoes at 𝐅𝐀𝐒𝐓𝐒𝐄𝐀𝐓𝐒"]
    assert reasons(store, *(make_post(*pair) for pair in enumerate(texts)), topic="touts") == [
        "mentions “Tickets”; disguised writing: “fastseats” in styled letters",
        None,
        None,
    ]
