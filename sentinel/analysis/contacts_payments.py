"""Wallets, bank accounts and cards. Their check digits tell them from other long strings."""

import re
from collections.abc import Iterator

from sentinel.model.campaigns import Contact
from sentinel.text.cards import find_cards, masked

BASE58 = "[1-9A-HJ-NP-Za-km-z]"
BECH32 = "[02-9ac-hj-np-z]"
WALLET = re.compile(
    r"(?<![A-Za-z0-9/=_-])(?:(?P<ethereum>0x[0-9a-fA-F]{40})"
    rf"|(?P<segwit>bc1q{BECH32}{{38,58}})"
    # Bitcoin, Dogecoin, Litecoin and Tron.
    rf"|(?P<base58>[13DLMT]{BASE58}{{25,34}})"
    # Taproot and Monero.
    rf"|bc1p{BECH32}{{58}}|[48]{BASE58}{{94}})(?![A-Za-z0-9])"
)
IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}[0-9]{2}(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]+)?"
)
IBAN_LENGTHS = range(15, 35)
MOST_IBAN_CANDIDATES = 200


def find_payments(text: str) -> Iterator[tuple[str, Contact]]:
    """Each as it is written, and as a contact."""
    for match in WALLET.finditer(text):
        if _is_wallet(match):
            yield match[0], Contact("wallet", match[0].lower() if match["ethereum"] else match[0])
    for candidate in IBAN.findall(text)[:MOST_IBAN_CANDIDATES]:
        if written := _leading_iban(candidate):
            yield written, Contact("iban", written.replace(" ", "").upper())
            text = text.replace(written, "\n")
    for start, end, digits in find_cards(text):
        yield text[start:end], Contact("card", masked(digits))


def _is_wallet(match: re.Match[str]) -> bool:
    if match["segwit"]:
        from stdnum import bitcoin

        return bitcoin.is_valid(match[0])
    if match["base58"]:
        from base58 import b58decode_check

        try:
            b58decode_check(match[0])
        except ValueError:
            return False
    return True


def _leading_iban(candidate: str) -> str | None:
    """The words that follow an IBAN look like more of its groups."""
    from stdnum import iban

    while len(candidate) >= IBAN_LENGTHS.start:
        if len(candidate.replace(" ", "")) in IBAN_LENGTHS and iban.is_valid(candidate, False):
            return candidate
        candidate = candidate.rpartition(" ")[0]
    return None
