import pytest

from sentinel.errors import InputError
from sentinel.model.findings import Finding
from sentinel.services.review.triage import (
    View,
    give_verdict,
    members,
    queue,
    resolve,
    set_note,
    undo,
)
from tests.support.findings import flag, make_post


def copies(count, site="forum.example"):
    return [make_post(f"copy{number}", "the same advert", site=site) for number in range(count)]


def page(store, view=None, **paging):
    return [(entry.best.score, entry.size) for entry in queue(store, view or View(), **paging)]


def test_the_queue_ranks_groups_filters_and_pages(any_store, monkeypatch):
    monkeypatch.setattr("sentinel.services.review.triage.STRIDE", 3)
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
    monkeypatch.setattr("sentinel.services.review.triage.STRIDE", 3)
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
    monkeypatch.setattr("sentinel.services.review.triage.STRIDE", 10)

    def steps():
        taken = []
        store.connection.set_progress_handler(lambda: bool(taken.append(1)), 10)
        assert len(queue(store, View(**narrowing), limit=5)) == 5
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
    assert undo(any_store, campaign) == 2
    assert [one.state for one in members(any_store, first.campaign)] == ["open", "open", "rejected"]


def test_a_campaign_verdict_covers_only_what_the_view_shows(store):
    [finding] = flag(store, *copies(1))
    flag(store, *copies(1, "b.example"))
    give_verdict(store, {"campaign": finding.campaign}, "rejected", View(site="b.example"))
    assert store.values(Finding, ["site"], {"verdict": "rejected"}) == [("b.example",)]


def test_a_campaign_note_overwrites_none(store):
    first, _ = flag(store, *copies(2))
    set_note(store, {"id": first.id}, "mine")
    set_note(store, {"campaign": first.campaign}, "ours")
    give_verdict(store, {"campaign": first.campaign}, "confirmed", View(), "sure")
    assert store.count_by(Finding, "note") == {"mine": 1, "ours": 1}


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
