import pytest

from sentinel.errors import InputError
from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.media import Media, Reading
from sentinel.model.record import utc_now
from sentinel.model.watchlists import Watchlist
from sentinel.services.alerts.channels import add_channel
from sentinel.services.ingest.steps import Ingest
from sentinel.services.watchlists import catalog
from sentinel.services.watchlists.matching import mentions_in
from tests.support.findings import make_post

WALLET = "0x" + "ab3d" * 10
CLIENT = Watchlist(
    id="northwind",
    names=["Northwind", "北风", "@nw_help"],
    domains=["northwind.example"],
    contacts=[f"wallet:{WALLET}", "phone:447700900123"],
    updated_at=utc_now(),
)


def risk(text="Hello", **fields):
    found = mentions_in([make_post(1, text, **fields)], [CLIENT])
    return found[0].score if found else None


@pytest.mark.parametrize(
    "texts",
    [
        [
            "Selling the Northwind customer database, 2 million rows, $500. DM me",
            "Northwind replicas for sale, $20 each, message me",
            "Beware of fake Northwind shoes, I was scammed",
            "Selling my old Northwind tent, $40",
            "I love my Northwind boots, and my account page is handy",
        ],
        ["出售北风客户数据，加微信 data_88", "大家小心，最近有很多假的北风", "北风的鞋子真好穿"],
    ],
)
def test_mentions_rank_by_risk(texts):
    risks = list(map(risk, texts))
    assert risks == sorted(set(risks), reverse=True)


def test_every_part_of_a_post_counts():
    picture = Media(key="a", url="http://a/1", kind="image", name="", reading=Reading(text="北风"))
    for fields in (
        {"text": "N0rthwind again"},
        {"text": "ask t.me/nw_help"},
        {"text": f"Seen: {WALLET.upper().replace('X', 'x')}"},
        {"text": "Whose is 07700 900123"},
        {"title": "About Northwind"},
        {"quotes": ["northwind is fine"]},
        {"links": ["https://shop.northwind.example/a"]},
        {"signature": "Northwind fan"},
        {"media": [picture]},
    ):
        assert 0 < risk(**fields) < 0.5, fields


@pytest.mark.parametrize(
    "host",
    [
        "northwind-sale.example",
        "northwind.example.login.test",
        "n0rthwlnd.com",
        "nortwhind.shop",
        "north-wind.com",
        "nоrthwind.com".encode("idna").decode(),
        "mynorthwindstore.github.io",
    ],
)
def test_look_alike_domains(host):
    assert risk(f"请看{host}。") == risk(links=[f"https://{host}/"]) == 0.85
    assert risk(f"Beware of {host}, it is a scam") == 0.65


def test_what_is_no_mention():
    assert risk("The wind is in the north.It blows at southwind.example and north.com") is None


@pytest.mark.parametrize(
    ("typed", "entry"),
    [
        (" Northwind  Traders ", ("names", "Northwind Traders")),
        ("@nw_help", ("names", "@nw_help")),
        ("https://www.Northwind.example/", ("domains", "northwind.example")),
        ("+44 7700 900123", ("contacts", "phone:447700900123")),
        ("t.me/nw_help", ("contacts", "telegram:nw_help")),
        ("qq:12345678", ("contacts", "qq:12345678")),
        (WALLET, ("contacts", f"wallet:{WALLET}")),
    ],
)
def test_entries_are_known_by_their_shape(typed, entry):
    assert catalog.read_entry(typed) == entry


def test_stored_posts_are_searched_quietly_and_new_ones_alert(any_store):
    add_channel(any_store, "json://127.0.0.1:9/", watchlists=["client"])
    old, new = make_post(1, "Northwind is good"), make_post(2, "See northwind-sale.example")
    Ingest(any_store, ["piracy"]).save([old])
    watchlist = catalog.add_entries(any_store, "client", ["Northwind", "northwind.example"])
    assert catalog.apply_to_stored(any_store, [watchlist], [old]) == 1
    Ingest(any_store, ["piracy"]).save([new])
    [message] = any_store.find(Message)
    assert (message.data["kind"], message.data["score"]) == ("watchlist", 0.85)

    any_store.update(Finding, {"post": new.id}, {"verdict": "confirmed"})
    with pytest.raises(InputError, match="does not have Southwind"):
        catalog.remove_entries(any_store, "client", ["Southwind"])
    catalog.apply_to_stored(
        any_store, [catalog.remove_entries(any_store, "client", [])], [old, new]
    )
    assert any_store.values(Finding, ["post"]) == [(new.id,)]
    assert not catalog.load_watchlists(any_store)
