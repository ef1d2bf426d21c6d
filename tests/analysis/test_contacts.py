import pytest
from base58 import b58encode_check
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.contacts import LONGEST_TEXT, find_contacts, read_contacts
from sentinel.analysis.contacts_phones import identity
from sentinel.text.cards import mask_cards

ETHEREUM = "0x" + "aB3d" * 10
TRON = b58encode_check(b"\x41" + bytes(range(20))).decode()
BITCOIN = b58encode_check(bytes(range(21))).decode()
# The example of BIP 173.
SEGWIT = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
ONION = "abcdefg2" * 7 + ".onion"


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
        ("+1 202 555 0142", "phone:2025550142"),
        ("call 1-800-555-0142", "phone:8005550142"),
        ("DM @disc_king on Telegram", "telegram:disc_king"),
        ("找我 飞机 @discking", "telegram:discking"),
        ("加我🛰️ disc_88", "wechat:disc_88"),
        ("蝙蝠号 7654321", "batchat:7654321"),
        ("my Discord is disc#0042", "discord:disc#0042"),
        ("Skype live:disc_88.", "skype:live:disc_88"),
        ("Signal: discs.42", "signal:discs.42"),
        ("IG: @disc.king.", "instagram:disc.king"),
        ("支付宝 disc_88", "alipay:disc_88"),
        ("to DE89 3704 0044 0532 0130 00 today", "iban:DE89370400440532013000"),
        ("IBAN BE68 5390 0754 7034 only", "iban:BE68539007547034"),
        ("4111 1111 1111 1111 123", "card:411111******1111"),
        (f"btc {BITCOIN}", f"wallet:{BITCOIN}"),
        (SEGWIT, f"wallet:{SEGWIT}"),
        (f"mirror: {ONION}/shop", f"domain:{ONION}"),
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
        "The signal: strength varies, and onions are cheap now.onion soup too",
        f"Mistyped: {TRON[:-1]}x {SEGWIT[:-1]}5 DE88370400440532013000 4111111111111112",
        "+44 1234 5678 9012 34",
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


@pytest.mark.parametrize(
    "spellings",
    [
        ["电话 138 1234 5678", "微信13812345678", "WhatsApp +86 138-1234-5678"],
        ["call 07700 900123", "wa.me/447700900123", "tel 0044 7700 900123"],
        ["WA 0812-3456-7890", "https://wa.me/6281234567890"],
    ],
)
def test_a_number_is_one_identity_on_any_service(spellings):
    [key] = {identity(contacts(text)[0]) for text in spellings}
    assert key.startswith("phone:")
    assert identity(key) == key


def test_a_link_keeps_its_whole_address():
    [(contact, address)] = read_contacts("at hxxps://login.example[.]com/Bank/verify?x=1.")
    assert (str(contact), address) == (
        "domain:example.com",
        "https://login.example.com/Bank/verify?x=1",
    )


def test_cards_are_masked_in_place():
    text = "卡号4111-1111-1111-1111, 378282246310005|01|29 but 0.4111111111111111, 4111111111111112"
    assert mask_cards(text) == text.replace("1111-1111-", "11**-****-", 1).replace(
        "378282246310005", "378282*****0005"
    )
