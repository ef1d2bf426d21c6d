"""Phone numbers: which can be one, and which spellings are the same."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from sentinel.model.campaigns import Contact

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

NOT_DIGITS = re.compile(r"[^0-9]")
CHINESE_MOBILE = re.compile(r"1[3-9][0-9]{9}")
# The numbers of China, Japan and North America are mostly written without a country code.
COUNTRY_CODES = [
    (re.compile(r"^\+?(?:00)?86(?=1[0-9]{10}$)"), ""),
    (re.compile(r"^\+?81(?=[5789]0[0-9]{8}$)"), "0"),
    (re.compile(r"^(?:\+1|1(?=2))(?=[2-9][0-9]{9}$)"), ""),
]
NORTH_AMERICAN = re.compile(r"\(?1[ .-]\(?[2-9][0-9]{2}[ .)-]{1,2}[0-9]{3}[ .-][0-9]{4}")
LONGEST_NATIONAL = 10
# Where a number without a country code is looked up.
REGIONS = ("CN", "GB", "JP", "US")
# Services whose accounts go by a phone number.
BY_NUMBER = frozenset({"phone", "wechat", "whatsapp", "signal", "alipay"})


def phone_digits(written: str) -> str:
    number = NOT_DIGITS.sub("", written)
    if written.startswith("+") or NORTH_AMERICAN.fullmatch(written):
        number = f"+{number}"
    for code, prefix in COUNTRY_CODES:
        number = code.sub(prefix, number)
    return number.lstrip("+")


def can_be_dialled(written: str) -> bool:
    """A number with a country code must have a length that the country uses."""
    return not written.startswith("+") or _international(NOT_DIGITS.sub("", written)) is not None


@lru_cache(maxsize=4096)
def identity(written: str) -> str:
    """One key for all spellings of a contact such as `whatsapp:447700900123`.

    A number is a `phone` on whatever service it is given, and as it is dialled within its country.
    """
    contact = Contact.parse(written)
    if contact.kind not in BY_NUMBER or not contact.value.isdecimal():
        return written
    if not (number := _with_country(contact.value)):
        return f"phone:{contact.value}"
    from phonenumbers import PhoneNumberFormat, format_number

    return f"phone:{NOT_DIGITS.sub('', format_number(number, PhoneNumberFormat.NATIONAL))}"


def fullest(spellings: Iterable[str]) -> str:
    """Of one identity's spellings, the one to show: with a country code, if any has it."""
    contact = max(map(Contact.parse, sorted(spellings)), key=lambda one: len(one.value.lstrip("0")))
    return f"phone:{contact.value}" if identity(str(contact)).startswith("phone:") else str(contact)


def line_type(digits: str) -> Literal["mobile", "service", "other"]:
    """Helplines are toll-free or shared-cost `service` numbers, or landlines: seldom mobiles."""
    from phonenumbers import PhoneNumberType as Type
    from phonenumbers import number_type

    if CHINESE_MOBILE.fullmatch(digits):
        return "mobile"
    number = _with_country(digits)
    readings = [number] if number else [_parsed(digits, region) for region in REGIONS]
    types = set(map(number_type, filter(None, readings)))
    if types & {Type.TOLL_FREE, Type.SHARED_COST, Type.UAN}:
        return "service"
    return "mobile" if Type.MOBILE in types else "other"


def _with_country(digits: str) -> PhoneNumber | None:
    if digits.startswith("00"):
        return _international(digits[2:])
    national = digits[0] == "0" or len(digits) <= LONGEST_NATIONAL
    return None if national or CHINESE_MOBILE.fullmatch(digits) else _international(digits)


def _international(digits: str) -> PhoneNumber | None:
    return _parsed(f"+{digits}", None)


def _parsed(written: str, region: str | None) -> PhoneNumber | None:
    from phonenumbers import NumberParseException, is_possible_number, parse

    try:
        number = parse(written, region)
    except NumberParseException:
        return None
    return number if is_possible_number(number) else None
