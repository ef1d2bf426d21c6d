"""Rules: what a topic asks of a post beyond its terms."""

from dataclasses import dataclass, field
from math import isfinite
from typing import Literal

DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}

# Rough on purpose: rules tell implausible prices from plausible ones, not 9 dollars from 10.
PER_US_DOLLAR = {
    "AED": 3.7, "AUD": 1.5, "BRL": 5.5, "CAD": 1.4, "CHF": 0.9, "CNY": 7, "EUR": 0.9, "GBP": 0.8,
    "HKD": 7.8, "IDR": 16_000, "INR": 85, "JPY": 150, "KRW": 1400, "MOP": 8, "MXN": 19,
    "MYR": 4.5, "NGN": 1500, "NZD": 1.7, "PHP": 57, "PLN": 4, "RUB": 90, "SEK": 10, "SGD": 1.3,
    "THB": 34, "TWD": 32, "USD": 1, "VND": 25_000, "ZAR": 18,
}  # fmt: skip


@dataclass(slots=True, kw_only=True)
class Rule:
    """A `[[rules]]` entry of a topic file. It holds when all of its conditions do."""

    name: str
    # The post sells, recruits or solicits.
    offer: bool = False
    # The post asserts one of these terms of the topic.
    terms: list[str] = field(default_factory=list)
    # And one of these.
    also: list[str] = field(default_factory=list)
    # The post asserts a term that no rule names, and that weighs at least this much.
    other_term: float | None = None
    # The terms that the post asserts in one passage weigh at least this much.
    weight: float | None = None
    # What a sign of trade (selling, a price or a contact) adds to their weight.
    trade: float = 0
    # What a long passage loses, as it gathers terms by chance, unless one is enough by itself.
    prose: float = 0
    # The post states a fact of this kind, which meets the conditions below.
    fact: Literal["price", "quantity", "rate", "age"] | None = None
    # One of these words stands in the fact's sentence.
    heads: list[str] = field(default_factory=list)
    below: float | None = None
    above: float | None = None
    # What the bounds count: a price's currency, a rate's period or a quantity's unit.
    unit: str | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(f"rule {self.name!r} {problem}")

    def _problem(self) -> str | None:
        bounded = self.below is not None or self.above is not None
        numbers = (self.other_term, self.weight, self.trade, self.prose, self.below, self.above)
        if not all(isfinite(number) for number in numbers if number is not None):
            return "has a bound that is not a number"
        if (self.trade or self.prose) and not self.weight:
            return "needs `weight` for `trade` to add to, or for `prose` to take from"
        if self.also and not self.terms:
            return "needs `terms` before `also`"
        if self.fact is None and (bounded or self.heads or self.unit):
            return "needs `fact`: price, quantity, rate or age"
        if not (self.offer or self.terms or self.other_term or self.weight or self.fact):
            return "has no condition: give `offer`, `terms`, `other_term`, `weight` or `fact`"
        if self.below is not None and self.above is not None and self.above >= self.below:
            return "can never hold: `above` must be less than `below`"
        if self.fact == "price" and (bounded or self.unit) and self.unit not in PER_US_DOLLAR:
            return f"needs a currency as its `unit`: one of {', '.join(PER_US_DOLLAR)}"
        if self.fact == "rate" and self.unit and self.unit not in DAYS_IN:
            return f"needs a period as its `unit`: one of {', '.join(DAYS_IN)}"
        return None
