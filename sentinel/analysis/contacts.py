"""Contact handles, wallets and domains in a text, also when lightly disguised.

A number or a name counts only beside a cue such as "QQ", unless its shape speaks for itself.
"""

import re
from collections.abc import Callable, Iterable
from string import ascii_uppercase

from sentinel.analysis.contacts_addresses import address_contact, mail_contact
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
    rf"(?:(?:https?|hxxps?)://|(?<![a-z0-9.-])(?=www\.|t\.me/|wa\.me/))"
    rf"((?:{LABEL}\.){{1,6}}{LABEL}{PATH})"
    rf"|(?<![a-z0-9._-])((?:{LABEL}\.){{1,6}}{SUFFIX}(?![a-z0-9-]|\.[a-z]){PATH})",
    ANY_CASE,
)
# Read before the text is put in lower case: Ethereum, Bitcoin (two forms), Tron and Monero.
BASE58 = "[1-9A-HJ-NP-Za-km-z]"
WALLET = re.compile(
    r"(?<![A-Za-z0-9/=_-])(?:0x[0-9a-fA-F]{40}|bc1[02-9ac-hj-np-z]{25,87}"
    rf"|(?=[0-9a-z]{{0,30}}[A-Z])(?=[0-9A-Z]{{0,30}}[a-z])"
    rf"(?:[13]{BASE58}{{25,34}}|T{BASE58}{{33}}|[48]{BASE58}{{94}}))(?![A-Za-z0-9])"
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


def _cued(latin: str, other: str, value: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![a-z])(?:{latin})(?![a-z])|{other}){GAP}(?P<value>{value})")


HANDLE = r"@?[a-z][a-z0-9_-]{4,31}(?![a-z0-9_@-]|\.[a-z]|://)"
PHONE = _number(7, 15)
CUED: list[tuple[ContactKind, re.Pattern[str]]] = [
    ("qq", _cued("q ?q|q(?=[:群号])", "扣扣|抠抠|企鹅|[加+][q扣]|🐧", _number(5, 11))),
    (
        "wechat",
        _cued(
            "we ?chat|weixin|[vw] ?x|v[信:]",
            "[微薇威徽] ?[信芯心]|[加+](?:[微薇威]|v(?![a-z]))|ウィーチャット",
            f"{HANDLE}|{_number(6, 13)}",
        ),
    ),
    ("telegram", _cued("telegram|tg", "电报|纸飞机|飞机(?=[号:@])|テレグラム|✈", HANDLE)),
    ("whatsapp", _cued("whats ?app?|wa(?=:)", "ワッツアップ", PHONE)),
    ("line", _cued("line(?= ?id|: ?@| @)", "(?<![ァ-ヶ])ライン|加赖|加line", HANDLE)),
    (
        "phone",
        _cued(
            "tel|(?:tele)?phone|mobile|cell|call|te?xt|sms|ring|hotline|contact",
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
    r"|(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}-)[0-9]{3}-[0-9]{4})(?![a-z0-9]|[.-][0-9])"
)
ANNOUNCING = re.compile("[:号加]|id")
NEXT_WORD = re.compile(r" (?!(?:or|and|for|qq|tel)\b)[a-z@]")
DATE = re.compile(r"(?:19|20)[0-9]{2}[.-][0-9]{1,2}[.-][0-9]{1,2}")
NOT_DIGITS = re.compile(r"[^0-9]")
# China's and Japan's, whose numbers are mostly written without one.
COUNTRY_CODES = [
    (re.compile(r"^(?:00)?86(?=1[0-9]{10}$)"), ""),
    (re.compile(r"^81(?=[5789]0[0-9]{8}$)"), "0"),
]


def find_contacts(text: str, links: Iterable[str] = ()) -> list[Contact]:
    """Each contact once, from a text and the targets of its links."""
    text = text[:LONGEST_TEXT].replace(KEYCAP, "")
    found: list[Contact | None] = [
        Contact("wallet", wallet.lower() if wallet.startswith("0x") else wallet)
        for wallet in WALLET.findall(text)
    ]

    def take(pattern: re.Pattern[str], read: Callable[[re.Match[str]], Contact | None]) -> None:
        """Blank out what is read, so that the digits of an address are not also a phone number."""

        def blank(match: re.Match[str]) -> str:
            found.append(read(match))
            return "\n"

        nonlocal text
        text = pattern.sub(blank, text)

    text = _undisguised(normalise(text.translate(HIDE_CAPITALS)).translate(SHOW_CAPITALS))
    take(MAIL, lambda match: mail_contact(match[1].lower(), match[2].lower()))
    take(ADDRESS, lambda match: address_contact(match[1] or match[2]))
    text = text.lower()
    for kind, pattern in CUED:
        found += (_read_cued(kind, match) for match in pattern.finditer(text))
    cued = {contact.value for contact in found if contact}
    phones = (_phone_number(number) for number in BARE_PHONE.findall(text))
    found += (Contact("phone", number) for number in phones if number not in cued)
    found += (address_contact(link.partition("://")[2]) for link in links)
    numbered = (
        Contact("phone", _phone_number(one.value)) if one.kind == "phone" else one
        for one in filter(None, found)
    )
    return list(dict.fromkeys(numbered))


def _undisguised(text: str) -> str:
    text = DASH.sub("-", text)
    text = SPELT_NUMBER.sub(lambda number: number[0].translate(TO_DIGITS), text)
    text = LOOSE_AT.sub("@", SPELT_AT.sub("@", SPELT_DOT.sub(".", text)))
    return LOOSE_DOT.sub(".", text)


def _read_cued(kind: ContactKind, match: re.Match[str]) -> Contact | None:
    value = match["value"]
    if value[0] != "@" and not value[0].isalpha():
        return None if DATE.match(value) else Contact(kind, _phone_number(value))
    if value.replace("-", "").isalpha():
        # A plain word is a handle only where it is announced as one, and opens no sentence.
        announced = ANNOUNCING.search(match.string, match.start(), match.start("value"))
        added = match.string.endswith("加", 0, match.start())
        if not (announced or added) or NEXT_WORD.match(match.string, match.end()):
            return None
    return Contact(kind, value.lstrip("@"))


def _phone_number(written: str) -> str:
    number = NOT_DIGITS.sub("", written)
    for code, prefix in COUNTRY_CODES:
        number = code.sub(prefix, number)
    return number
