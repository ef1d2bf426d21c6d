"""Adverts inside quotations."""

from datetime import timedelta

import pytest

from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.ingest.rescore import rescore
from sentinel.services.ingest.steps import Ingest
from sentinel.services.search.quotes import original_quotes
from sentinel.services.search.searcher import Searcher
from sentinel.services.topics.catalog import load_topics
from tests.support.findings import NOW, OFFER, make_post
from tests.support.works import FILLER


def post(number, text="Thanks", *quotes, thread="t", **fields):
    byline = {"author": f"user{number}", "posted_at": NOW + timedelta(minutes=number)}
    return make_post(number, text, quotes=list(quotes), thread_id=thread, **byline | fields)


def save(store, *batches):
    for batch in batches:
        Ingest(store, ["piracy"]).save(batch)


def outcome(store):
    """The posts with a finding, and those that a search finds. Rescoring must agree."""
    topics = load_topics(store, ["piracy"])
    assert list(rescore(store, store.find(Post), topics, dry_run=False)) == []
    hits = Searcher(store).search("keygen").hits
    found = [key for hit in hits for key in (hit.post.id, *hit.duplicates)]
    flagged = [one.post for one in store.find(Finding, {"flagged": True})]
    return [sorted(int(key.rpartition("|")[2]) for key in keys) for keys in (flagged, found)]


def test_an_advert_in_a_quote_is_scored_and_searchable(any_store):
    save(any_store, [post(1, FILLER[0]), post(2, "Nice", f"user1 wrote:\n{FILLER[0]}\n{OFFER}")])
    [finding] = any_store.find(Finding)
    assert (finding.part, finding.text, finding.contacts) == ("quotes", OFFER, ["qq:10203040"])
    assert outcome(any_store) == [[2], [2]]


@pytest.mark.parametrize(
    "quote",
    [
        OFFER,
        f"user1 wrote:\n{OFFER}",
        f"Originally Posted by user1\n{OFFER.replace(', ', ',\n')}",
        f"user1 said: {OFFER}",
        f"{OFFER[:17]} [...] {OFFER[30:72]}…",
    ],
)
def test_a_quote_of_a_post_on_the_same_page_is_not(store, quote):
    posts = [post(1, OFFER), post(2, "Reported", quote)]
    assert original_quotes(store, posts) == {}
    save(store, posts)
    assert outcome(store) == [[1], [1]]


def test_nor_is_one_of_a_post_far_back_or_in_another_thread(any_store, monkeypatch):
    monkeypatch.setattr("sentinel.services.search.quotes.RECENT_POSTS", 1)
    quoters = post(8, "Reported", OFFER[:70]), post(9, "Seen there", OFFER, thread="other")
    save(any_store, [post(1, OFFER), *map(post, range(2, 6))], *([one] for one in quoters))
    assert outcome(any_store) == [[1], [1]]


def test_a_quote_that_is_read_before_its_source_is_cleared(any_store):
    save(any_store, [post(2, "Reported", OFFER)], [post(1, OFFER)])
    assert outcome(any_store) == [[1], [1]]


def test_a_quote_of_what_was_edited_away_blames_nobody_else(store):
    save(store, [post(1, OFFER)], [post(1, "Hello")], [post(2, "You wrote this", OFFER)])
    assert outcome(store) == [[1], []]


def test_an_advert_in_a_quote_belongs_to_the_first_who_posted_it_in_each_thread(store):
    posts = [
        post(1, "Hi", OFFER),
        post(2, "Spam!", f"{OFFER}\nHi"),
        post(3, "Yo", OFFER, thread="u"),
    ]
    save(store, posts, [post(4, "Reported", OFFER)])
    assert outcome(store) == [[1, 3], [1, 3]]


def test_another_sites_post_accounts_for_nothing(store):
    save(store, [post(1, OFFER, site="b.example")], [post(2, "Hi", OFFER)])
    assert outcome(store) == [[1, 2], [1, 2]]
