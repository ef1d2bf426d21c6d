from datetime import timedelta

import pytest

from sentinel.errors import InputError
from sentinel.model.actors import Author, Campaign, Indicator, Stale, Tally
from sentinel.model.findings import Finding
from sentinel.model.media import Media, Reading
from sentinel.services.actors import rulings, summaries
from sentinel.services.actors.lookup import find_actor
from sentinel.services.actors.upkeep import catch_up
from sentinel.services.findings.removal import remove_posts
from sentinel.services.ingest.steps import Ingest
from tests.support.findings import NOW, filler, flag, make_post
from tests.support.sellers import pair_scores, planted


def advert(number, contacts="", author=None, **fields):
    return make_post(number, f"{filler(number)}\n{contacts}", author=author, **fields)


def groups(store):
    catch_up(store)
    members = {}
    for post, campaign in store.values(Finding, ["post", "campaign"]):
        members.setdefault(campaign, set()).add(int(post.partition("|")[2]))
    return sorted(map(sorted, members.values()))


def campaign_of(store, number):
    return store.values(Finding, ["campaign"], {"post": f"forum.example|{number}"})[0][0]


def test_an_account_ties_its_posts_but_a_guest_does_not(store):
    flag(store, advert(1, author="ann"), advert(2, author="ann"))
    flag(store, advert(3, author="Guest"), advert(4, author="Guest"))
    flag(store, advert(5, author="ann", site="b.example"))
    assert groups(store) == [[1, 2], [3], [4], [5]]


def test_a_regular_member_who_passes_on_two_adverts_does_not_join_them(store):
    store.put([advert(number, author="mod") for number in range(10, 40)])
    flag(store, *(advert(n, f"QQ 1000000{n % 2}", "mod" if n < 2 else f"a{n}") for n in range(4)))
    assert groups(store) == [[0, 2], [1, 3]]
    flag(store, advert(4, author="mod"))
    assert groups(store) == [[0, 2], [1, 3], [4]]


def test_a_picture_ties_its_posts(store):
    def showing(number, bits):
        reading = Reading(picture_hash=f"{0x5A3C << 200 | bits:064x}")
        file = Media(key="a", url=f"http://a/{number}", kind="image", name="", reading=reading)
        return advert(number, media=[file])

    flag(store, showing(1, 0), showing(2, 7), showing(3, 2**190 - 1))
    assert groups(store) == [[1, 2], [3]]
    assert len(store.get(Campaign, campaign_of(store, 1)).pictures) == 2


@pytest.mark.parametrize(
    ("shared", "harmless"),
    [("Helpline: 138 0013 8000", 0), ("call 1-800-555-0199", 0), ("escrow by tg @middle_man", 2)],
)
def test_what_strangers_share_merges_no_campaigns(any_store, shared, harmless):
    Ingest(any_store, ["piracy"]).save([advert(10 + n, shared, f"m{n}") for n in range(harmless)])
    for number in range(4):
        flag(any_store, advert(number, f"QQ 1000000{number % 2}\n{shared}", f"a{number}"))
    assert groups(any_store) == [[0, 2], [1, 3]]
    flag(any_store, advert(4, f"QQ 10000001\n{shared}", "a4"))
    assert len(any_store.count_by(Finding, "campaign")) == 2


def test_a_sellers_own_toll_free_number_ties(store):
    flag(store, *(advert(n, "call 1-800-555-0199", f"a{n}") for n in range(4)))
    assert groups(store) == [[0, 1, 2, 3]]


def test_planted_sellers_are_told_apart(store):
    rows = planted(7, sellers=12, harmless=0)
    for row in rows:
        site = row["url"].split("/")[2]
        flag(store, make_post(row["id"], row["text"], site, author=row["author"]))
    catch_up(store)
    found = {
        post.partition("|")[2]: one for post, one in store.values(Finding, ["post", "campaign"])
    }
    precision, recall = pair_scores(rows, found)
    assert precision >= 0.98 and recall >= 0.9


def test_splits_and_merges_last(any_store):
    flag(any_store, *(advert(n, "QQ 10000001", f"a{n // 2}") for n in range(4)), advert(4))
    whole = campaign_of(any_store, 0)
    with pytest.raises(InputError, match="none of the posts"):
        rulings.split_campaign(any_store, whole, ["forum.example|4"])
    new = rulings.split_campaign(any_store, whole, ["forum.example|2", "forum.example|3"])
    rulings.merge_campaigns(any_store, [new, campaign_of(any_store, 4)])
    flag(any_store, advert(5, "QQ 10000001", "a1"), advert(6, "QQ 10000001", "a0"))
    flag(any_store, advert(2, "QQ 10000001", "a1"))
    assert groups(any_store) == [[0, 1, 6], [2, 3, 4, 5]]
    assert {"analyst", "account"} <= {bond.kind for bond in any_store.get(Campaign, new).bonds}
    rulings.release_campaign(any_store, new)
    assert [4] in groups(any_store)


def test_summaries_follow_the_posts(any_store):
    earlier = NOW - timedelta(days=9)
    posts = [
        advert(1, "Call 07700 900123", "ann", posted_at=earlier),
        advert(2, "wa.me/447700900123", "bob", site="b.example", posted_at=NOW),
    ]
    [found, _] = flag(any_store, *posts)
    Ingest(any_store, ["piracy"]).save([advert(3, "Is 07700900123 real?", "cat", posted_at=NOW)])
    catch_up(any_store)
    [number] = any_store.find(Indicator)
    assert (number.name, number.posts, number.flagged) == ("phone:447700900123", 3, 2)
    assert (number.first_seen, number.last_seen) == (earlier, NOW)
    assert number.timeline == [Tally("2026-02-16", 1), Tally("2026-02-23", 2)]
    [bond] = any_store.get(Campaign, found.campaign).bonds
    assert (bond.value, {*bond.examples}) == (number.id, {post.id for post in posts})
    assert find_actor(any_store, "+44 7700 900123") == ("contact", number.id)
    assert find_actor(any_store, "bob") == ("account", "b.example|bob")
    sampled = summaries.summarise(any_store, "contact", number.id, sample=2)
    assert (sampled.posts, sampled.sampled, sampled.first_seen) == (3, 2, earlier)

    remove_posts(any_store, [*(post.id for post in posts), "forum.example|3"])
    catch_up(any_store)
    assert not any(any_store.count(kind) for kind in (Author, Indicator, Campaign, Stale))
