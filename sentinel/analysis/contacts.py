"""Contact handles, wallets and domains in a text, also when lightly disguised.

A number or a name counts only beside a cue such as "QQ", unless its shape speaks for itself.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from string import ascii_uppercase

from sentinel.analysis.contacts_addresses import address_contact, mail_contact
from sentinel.analysis.contacts_payments import find_payments
from sentinel.analysis.contacts_phones import can_be_dialled, phone_digits
from sentinel.model.campaigns import Contact, ContactKind
from sentinel.text.normalise import normalise

LONGEST_TEXT = 100_000

# Capitals count in an address's path, so they pass through normalising as noncharacters.
STAND_INS = "".join(map(chr, range(0xFDD0, 0xFDD0 + len(ascii_uppercase))))
WIDE_CAPITALS = "".join(chr(ord(letter) + 0xFEE0) for letter in ascii_uppercase)
HIDE_CAPITALS = str.maketrans(ascii_uppercase + WIDE_CAPITALS, STAND_INS * 2)
SHOW_CAPITALS = str.maketrans(STAND_INS, ascii_uppercase)
ANY_CASE = re.IGNORECASE | re.ASCII

KEYCAP = "\u20e3"
NUMERALS = "零〇一二三四五六七八九壹贰叁肆伍陆柒捌玖幺"
TO_DIGITS = str.maketrans(NUMERALS, "001234567891234567891")
SPELT_NUMBER = re.compile(rf"(?:[{NUMERALS}0-9][ -]?){{5,}}")
DASH = re.compile("(?<=[0-9])[‐–—−ー](?=[0-9])")
SPELT_DOT = re.compile(r" ?[(\[{【] ?(?:dot|\.|点|ドット) ?[)\]}】] ?", ANY_CASE)
SPELT_AT = re.compile(r" ?[(\[{【] ?(?:at|@|艾特|アット) ?[)\]}】] ?", ANY_CASE)

# Without a scheme or "www.", other suffixes are more often file types or a missing space.
SUFFIX = "(?:com|net|org|info|biz|cn|cc|jp|tw|hk|ru|uk|io|co|tv|xyz|top|vip|club|icu|bet|ly|gg)"
LABEL = r"[a-z0-9][a-z0-9-]{0,62}"
LOOSE_DOT = re.compile(
    rf"(?<=[a-z0-9])(?: ?[点。] ?|ドット| dot | \. | \.(?=com)|\. (?=com))(?={SUFFIX}(?![a-z0-9]))"
    r"|(?<=www)(?: ?[点。] ?| dot | \. )",
    ANY_CASE,
)
# "At" is an ordinary word before a domain, except in "name at host dot com".
LOOSE_AT = re.compile(
    rf"(?<=[a-z0-9])(?: at (?={LABEL} dot )|(?: @ |[#★☆]|艾特)(?={LABEL}[.点。]{SUFFIX}))",
    ANY_CASE,
)

MAIL = re.compile(
    rf"(?<![a-z0-9._+-])([a-z0-9][a-z0-9._+-]{{0,63}})@((?:{LABEL}\.){{1,5}}[a-z]{{2,24}})",
    ANY_CASE,
)
PATH = r"(?::[0-9]{1,5})?(?:[/?][a-z0-9_./?=&%+~#@-]{0,500})?"
ADDRESS = re.compile(
    rf"(?:(?:https?|hxxps?)://|(?<![a-z0-9.-])(?=www\.|t\.me/|wa\.me/|[a-z2-7]{{56}}\.onion))"
    rf"((?:{LABEL}\.){{1,6}}{LABEL}{PATH})"
    rf"|(?<![a-z0-9._-])((?:{LABEL}\.){{1,6}}{SUFFIX}(?![a-z0-9-]|\.[a-z]){PATH})",
    ANY_CASE,
)

SIGNS = r"[^a-z0-9\n@+\u3040-\u30ff\u4e00-\u9fff。,!?]{0,5}"
FILLER = (
    r"(?:号码|账号|同号|番号|号|群|客服|联系|咨询|方式|方法|是|为|は|まで"
    r"|(?:id|no|number|me|us|at|on|is|now|free|channel|group|contact)(?![a-z]))"
)
GAP = rf"{SIGNS}(?:{FILLER}{SIGNS}){{0,3}}"


def _number(shortest: int, longest: int) -> str:
    """Digits in one run, or else broken up by spaces and signs."""
    more = f"{{{shortest - 1},{longest - 1}}}"
    return rf"\+?\(?(?:[0-9][0-9]{more}|[0-9](?:[ .()*_~·-]{{0,2}}[0-9]){more})(?![0-9元円人万%])"


def _cued(latin: str, other: str, value: str) -> str:
    return rf"(?:(?<![a-z])(?:{latin})(?![a-z])|{other}){GAP}(?P<value>{value})"


def _named_after(service: str) -> str:
    """As in "DM @x on Telegram"."""
    return rf"(?P<value>@{NAME}) (?:(?:on|via|in|at|di) |[(\[])(?:{service})(?![a-z])"


NAME = r"[a-z][a-z0-9_-]{4,31}"
HANDLE = rf"@?{NAME}(?![a-z0-9_@-]|\.[a-z]|://)"
# Some services allow dots, which only an "@" or the digits after them tell from a sentence's end.
DOTTED_HANDLE = rf"@[a-z0-9_][a-z0-9_.]{{1,29}}[a-z0-9_]|{NAME}\.[0-9]{{2,9}}(?![0-9])|{HANDLE}"
PHONE = _number(7, 15)
CUED: list[tuple[ContactKind, str]] = [
    ("qq", _cued("q ?q|q(?=[:群号])", "扣扣|抠抠|企鹅|[加+][q扣]|🐧", _number(5, 11))),
    (
        "wechat",
        _cued(
            "we ?chat|weixin|[vw] ?x|v[信:]",
            "[微薇威徽] ?[信芯心]|卫星|🛰|[加+](?:[微薇威]|v(?![a-z]))|ウィーチャット",
            f"{HANDLE}|{_number(6, 13)}",
        ),
    ),
    ("telegram", _cued("telegram|tg", "电报|纸飞机|飞机(?= ?[号:@])|テレグラム|✈", HANDLE)),
    ("telegram", _named_after("telegram|tg")),
    ("whatsapp", _cued(r"whats ?app?|wa(?=:| ?[0+]| 62)", "ワッツアップ", PHONE)),
    ("line", _cued("line(?= ?id|: ?@| @)", "(?<![ァ-ヶ])ライン|加赖|加line", HANDLE)),
    ("batchat", _cued("batchat", "蝙蝠(?= ?[号:i])", _number(5, 11))),
    (
        "discord",
        _cued("discord", "ディスコード", rf"[a-z0-9_.]{{2,32}}#[0-9]{{4}}|{DOTTED_HANDLE}"),
    ),
    ("discord", _named_after("discord")),
    ("skype", _cued("skype", "スカイプ", rf"live:[a-z0-9_.-]{{2,40}}[a-z0-9_]|{DOTTED_HANDLE}")),
    # "Signal" is an everyday word, and "signal: strength" no account.
    ("signal", _cued("signal", "シグナル", rf"{NAME}\.[0-9]{{2,9}}(?![0-9])|(?=\+){PHONE}")),
    ("instagram", _cued("instagram|insta|ig(?=:| @)", "インスタ", DOTTED_HANDLE)),
    ("instagram", _named_after("instagram|insta|ig")),
    ("alipay", _cued("alipay|zfb", "支付宝", f"{HANDLE}|{_number(11, 13)}")),
    (
        "phone",
        _cued(
            "tel|(?:tele)?phone|mobile|cell|call|te?xt|sms|ring|(?:hot|help)line|contact",
            "电 {0,3}话|手 {0,3}机|[致来请]电|热线|联系|连络先|携帯|[☎📞]",
            PHONE,
        ),
    ),
]
# International numbers, Chinese mobiles, numbers with a trunk 0, and North American ones.
BARE_PHONE = re.compile(
    rf"(?<![a-z0-9.#=/_-])(?:(?=\+[1-9]){_number(10, 15)}"
    r"|1[3-9][0-9][ -]?[0-9]{4}[ -]?[0-9]{4}"
    r"|0[1-9][0-9]{0,2}-[0-9]{3,4}-?[0-9]{4}|0[1-9][0-9]{8,9}"
    r"|0[1-9](?:[0-9]{3} [0-9]{6}|[0-9]{2} [0-9]{3,4} [0-9]{4}|[0-9] [0-9]{4} [0-9]{4})"
    r"|(?:1[ -])?(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}-)[0-9]{3}-[0-9]{4})(?![a-z0-9]|[.-][0-9])"
)
ANNOUNCING = re.compile("[:号加]|id")
NEXT_WORD = re.compile(r" (?!(?:or|and|for|qq|tel)\b)[a-z@]")
DATE = re.compile(r"(?:19|20)[0-9]{2}[.-][0-9]{1,2}[.-][0-9]{1,2}")

# Every post is read, and most have no contact. These rule one out in a single quick pass each:
# a pattern that starts with a set of characters skips all others at no cost.
DIGIT = f"[0-9{NUMERALS}]"
NUMBER_HINT = re.compile(rf"{DIGIT}(?:[^\w\n]{{0,2}}[_ー]?{DIGIT}){{4}}")
ADDRESS_HINT = re.compile(
    rf"[.。点](?:(?<=[a-z0-9].)[a-z0-9]| ?[)\]}}】]| ?{SUFFIX}(?![a-z])|(?<=www.)|(?<=www .))"
)
HANDLE_HINT = re.compile(
    r"[0-9@_:号加](?:(?<=[@_])|(?<=[a-z-][0-9])|(?<=[a-z][.#][0-9])|(?<=[:号加])[^a-z\n]{0,20}[a-z])"
)
ID_HINT = re.compile(r"id(?![a-z])(?:(?<![a-z]id)|(?<=lineid))")
PAYMENT_HINT = re.compile(r"[0-9](?:[0-9a-z]{12}|[0-9]{3}[ -][0-9]{4}|(?<=[a-z]{12}[0-9]))")


def find_contacts(text: str, links: Iterable[str] = ()) -> list[Contact]:
    """Each contact once, from a text and the targets of its links."""
    return list(dict.fromkeys(contact for contact, _ in read_contacts(text, links)))


def read_contacts(text: str, links: Iterable[str] = ()) -> list[tuple[Contact, str | None]]:
    """The contacts, repeats and all, each with the whole web address that it was read from."""
    found = list(_recently_written(text[:LONGEST_TEXT]))
    found += map(_linked, links)
    return [(contact, address) for contact, address in found if contact]


Reading = tuple[Contact | None, str | None]


@lru_cache(maxsize=256)
def _recently_written(text: str) -> tuple[Reading, ...]:
    """A crawl asks of each new post twice: for its signs, and for the index."""
    return tuple(_written(text.replace(KEYCAP, "")))


def _written(text: str) -> Iterator[Reading]:
    plain = normalise(text)
    numbered = NUMBER_HINT.search(plain)
    named = HANDLE_HINT.search(plain) or ID_HINT.search(plain)
    addressed = ADDRESS_HINT.search(plain) or "dot" in plain or "ドット" in plain
    if not (numbered or named or addressed):
        return
    text = normalise(text.translate(HIDE_CAPITALS)).translate(SHOW_CAPITALS)
    if PAYMENT_HINT.search(plain):
        for written, payment in find_payments(text):
            yield payment, None
            text = text.replace(written, "\n")
    if numbered:
        text = SPELT_NUMBER.sub(lambda number: number[0].translate(TO_DIGITS), DASH.sub("-", text))
    if addressed:
        text = LOOSE_AT.sub("@", SPELT_AT.sub("@", SPELT_DOT.sub(".", text)))
        text = LOOSE_DOT.sub(".", text)
        # What is read is blanked out, so that the digits of an address are no phone number.
        for pattern, read in ((MAIL, _mail), (ADDRESS, _address)):
            yield from map(read, pattern.finditer(text))
            text = pattern.sub("\n", text)
    if numbered or named:
        yield from ((contact, None) for contact in _handles(text.lower(), bare=bool(numbered)))


def _linked(link: str) -> Reading:
    if link.startswith("mailto:") and (mail := MAIL.search(link)):
        return _mail(mail)
    return address_contact(link.partition("://")[2]), link


def _mail(match: re.Match[str]) -> Reading:
    return mail_contact(match[1].lower(), match[2].lower()), None


def _address(match: re.Match[str]) -> Reading:
    address = match[1] or match[2]
    scheme = "https" if match[0].lower().startswith(("https:", "hxxps:")) else "http"
    return address_contact(address), f"{scheme}://{address.rstrip('.?')}"


def _handles(text: str, *, bare: bool) -> Iterator[Contact | None]:
    cued = [_read_cued(kind, match) for kind, cue in _cues() for match in cue.finditer(text)]
    yield from cued
    known = {contact.value for contact in cued if contact}
    for written in BARE_PHONE.findall(text) if bare else ():
        if phone_digits(written) not in known and can_be_dialled(written):
            yield Contact("phone", phone_digits(written))


@cache
def _cues() -> list[tuple[ContactKind, re.Pattern[str]]]:
    return [(kind, re.compile(pattern)) for kind, pattern in CUED]


def _read_cued(kind: ContactKind, match: re.Match[str]) -> Contact | None:
    value = match["value"]
    if value[0] != "@" and not any(map(str.isalpha, value)):
        is_number = kind in {"qq", "batchat"} or can_be_dialled(value)
        return Contact(kind, phone_digits(value)) if is_number and not DATE.match(value) else None
    if value.replace("-", "").isalpha():
        # A plain word is a handle only where it is announced as one, and opens no sentence.
        announced = ANNOUNCING.search(match.string, match.start(), match.start("value"))
        added = match.string.endswith("加", 0, match.start())
        if not (announced or added) or NEXT_WORD.match(match.string, match.end()):
            return None
    return Contact(kind, value.lstrip("@"))
