"""The words of dates, in lower case."""

from sentinel.text.vocabulary import numbered, words

MONTHS = numbered("dates.months", first=1)
# Names from less common languages, which another language may use as words.
MONTHS_WITH_YEAR = numbered("dates.months_with_year", first=1)
# Without a year beside them, these are far more often ordinary words.
DOUBTFUL_MONTHS = frozenset(words("dates.doubtful_months"))
ENGLISH_MONTHS = (
    "january february march april may june july august september october november december".split()
)
NUMERALS = numbered("dates.numerals", first=1) | {
    f"{number:0{width}}": number for number in range(1, 13) for width in (1, 2)
}
WEEKDAYS = numbered("dates.weekdays")
DAYS_AGO = numbered("dates.days_ago")
JUST_NOW = words("dates.just_now")

UNIT_LETTERS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800, "y": 31_536_000}
# The seconds in a unit, by how its name begins.
UNIT_STEMS = {
    stem: (1, 60, 3_600, 86_400, 604_800, 2_592_000, 31_536_000)[row]
    for stem, row in numbered("dates.units").items()
}
ONE = words("dates.one")
AGO_BEFORE = words("dates.ago_before")
AGO_AFTER = words("dates.ago_after")

# The Western year before each era's first.
ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "msk": 3, "jst": 9, "kst": 9} | {
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
