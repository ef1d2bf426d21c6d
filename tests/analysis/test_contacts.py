import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.contacts import LONGEST_TEXT, find_contacts

ETHEREUM = "0x" + "aB3d" * 10
TRON = "T" + "9yD14Nj9j7x" * 3


def contacts(text, links=()):
    return [str(contact) for contact in find_contacts(text, links)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("联系QQ：12345678", "qq:12345678"),
        ("ＱＱ群號 １２３４５６７８ 歡迎", "qq:12345678"),
        ("加扣扣 一二三四五六七八", "qq:12345678"),
        ("企鹅①②③④⑤⑥⑦⑧", "qq:12345678"),
        ("Q Q 1-2-3-4 5.6.7.8", "qq:12345678"),
        ("qq 1️⃣2️⃣3️⃣4️⃣5️⃣6️⃣", "qq:123456"),
        ("QQ 12345678 100元", "qq:12345678"),
        ("12345678@qq.com", "qq:12345678"),
        ("加薇芯：Disc_88", "wechat:disc_88"),
        ("加vx👉disc\u200b88", "wechat:disc88"),
        ("加微信 discking", "wechat:discking"),
        ("WeChat ID discking", "wechat:discking"),
        ("微信同号13812345678", "wechat:13812345678"),
        ("Telegram: contact @DiscKing today", "telegram:discking"),
        ("see t.me/DiscKing", "telegram:discking"),
        ("テレグラムは @disc_king まで", "telegram:disc_king"),
        ("ＬＩＮＥ ＩＤ：disc88", "line:disc88"),
        ("WhatsApp me on +44 7700 900123", "whatsapp:447700900123"),
        ("https://wa.me/447700900123", "whatsapp:447700900123"),
        ("電 話：+86 138-1234-5678", "phone:13812345678"),
        ("找我幺三八一二三四五六七八", "phone:13812345678"),
        ("お問い合わせは０９０−１２３４−５６７８", "phone:09012345678"),
        ("+81 90 1234 5678", "phone:09012345678"),
        ("only (202) 555-0142.", "phone:2025550142"),
        ("Mail Sales@Example.org.", "mail:sales@example.org"),
        ("sales [at] example [dot] org", "mail:sales@example.org"),
        ("sales at example dot com", "mail:sales@example.com"),
        ("邮箱sales#example点com", "mail:sales@example.com"),
        ("sales（アット）example.jp", "mail:sales@example.jp"),
        (f"pay to {ETHEREUM}.", f"wallet:{ETHEREUM.lower()}"),
        (f"USDT地址{TRON}", f"wallet:{TRON}"),
        ("look at example.com", "domain:example.com"),
        ("网址ｗｗｗ。example。com快来", "domain:example.com"),
        ("hxxps://shop.example[.]co[.]uk/13812345678", "domain:example.co.uk"),
        ("http://discs.blogspot.com/a", "domain:discs.blogspot.com"),
        ("https://www.youtube.com/watch?v=abc", "link:youtube.com/watch?v=abc"),
        ("Go to HTTPS://Bit.ly/QrS456z.", "link:bit.ly/QrS456z"),
        ("ｂｉｔ[DOT]ly/ＱｒＳ\u200b456z", "link:bit.ly/QrS456z"),
        ("https://is.gd/AbC12", "link:is.gd/AbC12"),
        ("Telegram: t.me/+AbC", "link:t.me/+AbC"),
        ("https://telegram.me/joinchat/AbCdEf-12_x", "link:t.me/+AbCdEf-12_x"),
        ("https://t.me/addlist/AbCdEf", "link:t.me/addlist/AbCdEf"),
        ("t.me/+8613812345678", "phone:13812345678"),
        ("https://line.me/ti/p/AbCdEf12", "link:line.me/ti/p/AbCdEf12"),
        ("https://line.me/R/ti/p/@Disc88", "line:disc88"),
        ("https://chat.whatsapp.com/AbCdEf12", "link:chat.whatsapp.com/AbCdEf12"),
        ("SALES AT EXAMPLE DOT COM", "mail:sales@example.com"),
    ],
)
def test_reads_one_spelling_through_disguises(text, expected):
    assert contacts(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Our Telegram channel closed, and WeChat groups are quiet.",
        "Telegram: please write first",
        "支持微信/alipay，加vip888会员，QQ群10000人",
        "Call 2026-01-31 the deadline; it sold 1234567 copies",
        "Run setup.py, read README.md. Top marks for Microsoft .NET",
        "オンライン casino88",
        "Thanks @moderator, it is on youtube.com",
        "md5 1b2c3d4e5f6a7b8c9d1e2f3a4b5c6d7e, order 2026013112345678901",
    ],
)
def test_ordinary_text_has_none(text):
    assert contacts(text) == []


def test_link_targets_keep_their_case():
    links = ["https://WWW.bit.ly/QrS", "https://bit.ly/qrs", "https://t.me/+AbCdEf"]
    assert contacts("", links) == ["link:bit.ly/QrS", "link:bit.ly/qrs", "link:t.me/+AbCdEf"]


def test_link_targets_count_once():
    links = ["https://t.me/DiscKing", "http://a.example.com/x", "http://[::1", "http://intranet/"]
    assert contacts("example.com", links) == ["domain:example.com", "telegram:discking"]


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "a", "a.", "a-", "qq ", "a@", "www.", "一", "tg id ", "1A"]
)
def test_long_repeats_are_read_to_the_end(unit):
    text = unit * ((LONGEST_TEXT - 20) // len(unit)) + "。加QQ 7654321"
    assert "qq:7654321" in contacts(text)


@given(
    st.lists(st.sampled_from([*"1a.@:/+ (٣点加", "qq", "tg", "http://", "com", "12345"])), st.text()
)
def test_any_text_gives_distinct_contacts_with_a_value(pieces, link):
    found = find_contacts("".join(pieces), [link])
    assert len(set(found)) == len(found)
    assert all(contact.value for contact in found)
