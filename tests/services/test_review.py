from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest

from sentinel.errors import InputError, Stale
from sentinel.model.findings import Finding
from sentinel.model.history import Event
from sentinel.services.history.log import ACTOR
from sentinel.services.review.adoption import adopt_earlier_findings
from sentinel.services.review.decisions import decide, undo_last, undo_within
from sentinel.services.review.notes import campaign_thread, finding_thread
from sentinel.services.review.queue import ORDERS, queue
from sentinel.services.review.shown import Shown
from sentinel.services.review.triage import View, give_verdict, members, resolve, set_note
from sentinel.services.review.visits import attend
from tests.support.findings import NOW, flag, make_post


def copies(count, site="forum.example"):
    return [make_post(f"copy{number}", "the same advert", site=site) for number in range(count)]


def page(store, view=None, **paging):
    return [(entry.best.score, entry.size) for entry in queue(store, view or View(), **paging)]


def test_the_queue_ranks_groups_filters_and_pages(any_store, monkeypatch):
    monkeypatch.setattr("sentinel.services.review.queue.STRIDE", 3)
    flag(any_store, *copies(10), score=0.9)
    flag(any_store, *copies(1, "b.example"), score=0.5)
    flag(any_store, make_post(1), score=0.7, topic="fraud")
    flag(any_store, make_post(2), score=0.95, flagged=False)
    assert page(any_store) == [(0.9, 11), (0.7, 1)]
    assert page(any_store, limit=1, skip=1) == [(0.7, 1)]
    assert page(any_store, View(site="b.example")) == [(0.5, 1)]
    assert page(any_store, View(topic="fraud")) == [(0.7, 1)]
    assert page(any_store, View(state="filtered")) == [(0.95, 1)]
    assert queue(any_store, View())[0].sites == ["b.example", "forum.example"]


def test_pages_miss_no_campaign_when_scores_are_equal(store, monkeypatch):
    monkeypatch.setattr("sentinel.services.review.queue.STRIDE", 3)
    findings = flag(store, *copies(7), *map(make_post, range(9)))
    pages = [queue(store, View(), limit=4, skip=skip) for skip in (0, 4, 8)]
    listed = [entry.campaign for entries in pages for entry in entries]
    assert listed == sorted({finding.campaign for finding in findings})


@pytest.mark.parametrize(
    "narrowing",
    [
        {},
        {"site": "forum.example"},
        {"topic": "piracy"},
        {"site": "forum.example", "topic": "piracy"},
    ],
)
def test_a_page_costs_the_same_however_long_the_queue(store, monkeypatch, narrowing):
    monkeypatch.setattr("sentinel.services.review.queue.STRIDE", 10)

    def steps():
        taken = []
        store.connection.set_progress_handler(lambda: bool(taken.append(1)), 10)
        assert len(queue(store, View(**narrowing), limit=5)) == 5
        return len(taken)

    flag(store, *map(make_post, range(20)))
    short = steps()
    flag(store, *map(make_post, range(20, 400)))
    assert steps() < 1.2 * short


def test_a_verdict_costs_the_same_however_long_the_queue(store):
    def steps():
        taken, selection = [], seen(store)[:1]
        store.connection.set_progress_handler(lambda: bool(taken.append(1)), 10)
        assert decide(store, selection, "rejected", "A note").changed == undo_last(store).changed
        return len(taken)

    flag(store, *map(make_post, range(20)))
    short = steps()
    flag(store, *map(make_post, range(20, 400)))
    assert steps() < 1.2 * short


def test_a_campaign_verdict_and_its_undo_spare_earlier_verdicts(any_store):
    first, *_ = flag(any_store, *copies(3))
    any_store.update(
        Finding, {"id": first.id}, {"verdict": "rejected", "reviewed_at": first.found_at}
    )
    campaign = resolve(any_store, first.campaign)
    assert give_verdict(any_store, campaign, "confirmed", View()) == 2
    assert page(any_store) == []
    assert undo_within(any_store, campaign).changed == 2
    assert [one.state for one in members(any_store, first.campaign)] == ["open", "open", "rejected"]


def test_a_campaign_verdict_covers_only_what_the_view_shows(store):
    [finding] = flag(store, *copies(1))
    flag(store, *copies(1, "b.example"))
    give_verdict(store, {"campaign": finding.campaign}, "rejected", View(site="b.example"))
    assert store.values(Finding, ["site"], {"verdict": "rejected"}) == [("b.example",)]


def acting_as(name, action, *arguments):
    with ACTOR.set(name):
        return action(*arguments)


def seen(store, **view):
    return [Shown.parse(row.seen) for row in queue(store, View(**view))]


def states(store):
    return store.count_by(Finding, "verdict")


@pytest.mark.parametrize("reach", [3, 1000])
def test_notes_form_one_thread_that_follows_a_merge(any_store, monkeypatch, reach):
    monkeypatch.setattr("sentinel.services.review.notes.REACH", reach)
    first, second = flag(any_store, make_post(1, "tg @one_seller"), make_post(2, "QQ 12345678"))
    acting_as("a", set_note, any_store, {"id": first.id}, "mine")
    acting_as("b", set_note, any_store, {"campaign": first.campaign}, "ours")
    acting_as("b", give_verdict, any_store, {"id": second.id}, "confirmed", View(), "sure")
    [link] = flag(any_store, make_post(3, "Reach me: QQ 12345678, or tg @one_seller"))
    notes = [("a", "mine"), ("b", "ours"), ("b", "sure")]
    for thread in (campaign_thread(any_store, link.campaign), finding_thread(any_store, link)):
        assert [(event.who, event.text) for event in thread if event.text] == notes


def test_a_verdict_from_an_older_page_is_refused(any_store):
    flag(any_store, *copies(2), make_post(1))
    older = seen(any_store)
    acting_as("a", decide, any_store, older[:1], "confirmed")
    with pytest.raises(Stale, match="confirmed now, by a"):
        acting_as("b", decide, any_store, older[:1], "rejected", "never stored")
    outcome = acting_as("b", decide, any_store, older, "rejected")
    assert (len(outcome.refusals), outcome.changed) == (1, len(older[1].revisions))
    [confirmed, *_] = any_store.find(Finding, {"verdict": "confirmed"})
    with pytest.raises(Stale, match="a has confirmed it"):
        acting_as("b", give_verdict, any_store, {"id": confirmed.id}, "rejected", View())
    assert not any_store.count(Event, {"action": "noted"})


def test_a_verdict_spares_what_joined_or_was_edited_since(any_store):
    flag(any_store, make_post(1, "discs, QQ 12345678"))
    older = seen(any_store)
    flag(any_store, make_post(2, "films for you, QQ 12345678"))
    assert decide(any_store, older, "rejected").changed == 1
    older = seen(any_store)
    flag(any_store, make_post(2, "films for you, QQ 12345678, tg @other_one", revision=2))
    with pytest.raises(Stale, match="edited"):
        decide(any_store, older, "rejected")


def test_undo_walks_back_through_ones_own_verdicts_only(any_store):
    flag(any_store, make_post(1), make_post(2))
    first, second = seen(any_store)
    acting_as("a", decide, any_store, [first], "confirmed")
    acting_as("a", decide, any_store, seen(any_store, state="confirmed"), "rejected")
    acting_as("b", decide, any_store, [second], "confirmed")
    acting_as("a", undo_last, any_store)
    assert states(any_store) == {"confirmed": 2}
    acting_as("a", undo_last, any_store)
    assert acting_as("a", undo_last, any_store).changed == 0
    acting_as("a", decide, any_store, seen(any_store, state="confirmed"), "rejected")
    with pytest.raises(Stale, match="replaced since"):
        acting_as("b", undo_last, any_store)
    assert states(any_store) == {None: 1, "rejected": 1}


def test_a_verdict_carries_over_until_the_offer_or_contact_changes(any_store):
    text = "Cheap discs, QQ 12345678"
    flag(any_store, post := make_post(1, text))
    flag(any_store, post, topic="fraud")
    assert decide(any_store, seen(any_store, topic="piracy"), "rejected", "A test").carried == 1
    [same_post] = flag(any_store, post, topic="drugs")
    copy, *changed = flag(
        any_store,
        make_post(2, f" {text.upper()}", site="b.example"),
        make_post(3, text, signature="tg @new_seller"),
        make_post(4, text.replace("discs", "pills")),
    )
    assert (same_post.state, copy.state, copy.note) == ("rejected", "rejected", "A test")
    assert [found.state for found in changed] == ["open", "open"]
    assert undo_last(any_store).changed == 4
    assert flag(any_store, make_post(5, text))[0].state == "open"


@pytest.mark.parametrize("order", ORDERS)
def test_pages_by_position_miss_nothing_while_others_judge(any_store, monkeypatch, order):
    monkeypatch.setattr("sentinel.services.review.queue.STRIDE", 4)
    monkeypatch.setattr("sentinel.services.review.queue.LARGE", 2)
    random = Random(1)
    for score, topic in [(0.9, "fraud"), (0.6, "piracy")]:
        posts = [
            replace(
                make_post(
                    f"{topic}{n}", make_post(random.randrange(12)).text, site=f"{n % 2}.example"
                ),
                author=random.choice([None, f"A{n}{topic}", f"b{n}{topic}"]),
                language=random.choice([None, "en", "zh"]),
                posted_at=NOW + timedelta(days=random.randrange(4)),
            )
            for n in range(12)
        ]
        flag(any_store, *posts, score=score, topic=topic, alert=False)
    view = View(since=NOW + timedelta(days=1), site="0.example" if order == "site" else None)
    whole = [row.campaign for row in queue(any_store, view, order=order)]
    assert sorted(whole) == sorted(any_store.count_by(Finding, "campaign", view.where))
    listed, position = [], None
    while rows := queue(any_store, view, order=order, after=position, limit=3):
        listed += [row.campaign for row in rows]
        position = rows[-1].position
        decide(any_store, [Shown.parse(rows[-1].seen)], "rejected")
    assert listed == whole and len(whole) > 4


def test_earlier_verdicts_and_notes_join_the_history_once(any_store):
    first, _ = flag(any_store, *(replace(post, author="Seller") for post in copies(2)))
    earlier = {"verdict": "confirmed", "reviewed_at": NOW, "note": "Reported"}
    any_store.update(Finding, {}, earlier | {"offer": None, "author": ""})
    for _ in range(2):
        adopt_earlier_findings(any_store)
    set_note(any_store, {"campaign": first.campaign}, "Gone now")
    thread = campaign_thread(any_store, first.campaign)
    assert sorted((one.action, one.text, one.count) for one in thread) == [
        ("confirmed", "", 2),
        ("noted", "Gone now", 2),
        ("noted", "Reported", 2),
    ]
    assert page(any_store, View(state="confirmed", author="SELLER")) == [(0.8, 2)]
    assert flag(any_store, *copies(1, "b.example"))[0].state == "confirmed"


def test_a_visit_lasts_until_a_long_pause(store):
    times = [NOW + timedelta(minutes=minutes) for minutes in (0, 20, 100, 110)]
    assert [attend(store, "a", now) for now in times] == [None, None, times[1], times[1]]


def test_ids_may_be_shortened_while_they_stay_unique(any_store):
    first, second = flag(any_store, make_post(1), make_post(2))
    for typed in (first.key, first.key[:7].upper(), first.key.replace("-", ""), first.id):
        assert resolve(any_store, typed) == {"id": first.id}
    any_store.update(Finding, {"id": second.id}, {"key": first.key[:7] + "00000"})
    for typed, cause in {
        first.key[:7]: "ambiguous",
        "c-0000": "No campaign",
        "1": "not an ID",
    }.items():
        with pytest.raises(InputError, match=cause):
            resolve(any_store, typed)
