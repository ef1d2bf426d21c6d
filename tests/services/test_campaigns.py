from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.model.findings import Finding
from sentinel.model.posts import Link
from sentinel.services.contacts.index import mentions_of, post_contacts
from sentinel.store import open_store
from tests.support.findings import filler, flag, make_post

ADVERT = "出售各类正版软件光盘，价格优惠，全国包邮，货到付款，需要的朋友请尽快联系我们的客服"


def sizes(store):
    return sorted(store.count_by(Finding, "campaign").values())


def giving(number, contacts, **fields):
    return make_post(number, f"{filler(number)} {contacts}", **fields)


def test_250_copies_on_five_sites_are_one_campaign(store):
    for number in range(250):
        flag(store, make_post(number, f"{ADVERT} 顶{number}", site=f"s{number % 5}.example"))
    flag(store, make_post("other"))
    assert sizes(store) == [1, 250]


def test_a_post_with_both_contacts_merges_campaigns_into_the_larger(any_store):
    [larger, _] = flag(any_store, giving(1, "QQ 12345678"), giving(2, "扣扣：1234 5678"))
    flag(any_store, giving(3, "tg @disc_king", site="b.example"))
    assert sizes(any_store) == [1, 2]
    flag(any_store, giving(4, "t.me/disc_king qq12345678"))
    flag(any_store, giving(5, "Telegram: disc_king"))
    assert any_store.count_by(Finding, "campaign") == {larger.campaign: 5}
    sites = {mention.site for mention in mentions_of(any_store, "telegram:disc_king")}
    assert sites == {"forum.example", "b.example"}


def test_a_domain_places_a_post_but_merges_no_campaigns(store):
    flag(store, giving(1, "example.com"), giving(2, "www.example.com/a"), giving(3, "QQ 12345678"))
    flag(store, giving(4, "QQ 12345678 example.com"))
    assert sizes(store) == [2, 2]


def test_a_video_site_and_the_forum_itself_tie_nothing(store):
    posts = [
        giving(n, f"https://youtube.com/watch?v={n} img.example.org", site="bbs.example.org")
        for n in range(3)
    ]
    flag(store, *posts)
    assert sizes(store) == [1, 1, 1]
    assert post_contacts(posts[0]) == ["link:youtube.com/watch?v=0"]


def test_a_domain_that_ordinary_posts_link_to_ties_nothing(store):
    host = "www.example.net"
    store.put(
        [
            Link(id=str(n), site="a", post=f"a|{n}", source="", target="", target_host=host)
            for n in range(5)
        ]
    )
    flag(store, giving(1, host), giving(2, host))
    assert sizes(store) == [1, 1]


def test_warnings_and_directories_tie_no_strangers(store):
    flag(store, giving(1, "QQ 10000001"), giving(2, "QQ 10000002"))
    flag(store, giving(3, "QQ 10000001 QQ 10000002"), flagged=False)
    flag(store, giving(4, ", ".join(f"QQ 1000000{n}" for n in range(10))))
    assert sizes(store) == [1, 1, 1, 1]
    assert len(mentions_of(store, "qq:10000001")) == 3


@settings(max_examples=25)
@given(st.lists(st.sets(st.integers(0, 9), max_size=2), min_size=1, max_size=12), st.integers(1, 6))
def test_campaigns_are_the_connected_groups_however_posts_are_batched(
    tmp_path_factory, given, size
):
    posts = [giving(n, ", ".join(f"QQ 7654{k}" for k in keys)) for n, keys in enumerate(given)]
    groups = []
    for keys in given:
        linked = [group for group in groups if any(keys & other for other in group)]
        groups = [group for group in groups if group not in linked] + [sum(linked, [keys])]
    with open_store(str(tmp_path_factory.mktemp("store") / "store.db")) as store:
        for start in range(0, len(posts), size):
            flag(store, *posts[start : start + size])
        assert sizes(store) == sorted(map(len, groups))
