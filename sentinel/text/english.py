"""The small words of English, and the endings of the others."""

import re

# Frequent in English, and rare in the other languages that share its alphabet.
DISTINCTIVE_WORDS = frozenset(
    """
    about after again already always and another any anyone anything because been before being
    between both but can cannot could did didn does doesn doing down during each enough ever every
    everyone everything from get getting going good got great having here him his how however into
    isn it its just know make many maybe might more much must my need never not nothing now off one
    only other our out own please really she should since some someone something still such than
    thank thanks that the their them then there these they thing things think this those though
    through too until very wasn way well were what when where whether which while who whose why
    with within without would yes yet you your
    """.split()
)
SMALL_WORDS = DISTINCTIVE_WORDS | frozenset(
    """
    a all also am an are as at be by do even for go had has have he her i if in is like me most no
    of on or over so to up us was we will
    """.split()
)

IRREGULAR_FORMS = {
    "buy": ["bought"], "deal": ["dealt"], "grow": ["grew", "grown"], "lend": ["lent"],
    "make": ["made"], "pay": ["paid"], "sell": ["sold"], "send": ["sent"],
    "steal": ["stole", "stolen"], "win": ["won"], "withdraw": ["withdrew", "withdrawn"],
}  # fmt: skip
INFLECTABLE = re.compile(r"(?=.*[aeiouy])[a-z]{3,}")
# "bet" gives "betting"; a longer word, such as "deposit" or "refer", may go either way.
SHORT_ENDING = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][bdglmnprtvz]$")
VOWELS = re.compile(r"[aeiou]+")


def inflections(word: str) -> list[str]:
    """The plural, past and -ing forms of a lower-case word. Some of them may not exist."""
    if not INFLECTABLE.fullmatch(word) or word in SMALL_WORDS:
        return []
    irregular = IRREGULAR_FORMS.get(word, [])
    if word.endswith("e"):
        stem = word if word.endswith("ee") else word[:-1]
        return [f"{word}s", f"{word}d", f"{stem}ing", *irregular]
    if word.endswith("y") and word[-2] not in "aeiou":
        return [f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"]
    stems = [word]
    if SHORT_ENDING.search(word):
        stems = [word + word[-1], *(stems if len(VOWELS.findall(word)) > 1 else [])]
    plurals = [f"{word}es"] if word.endswith(("s", "x", "z", "ch", "sh", "o")) else []
    if not plurals or word.endswith("o"):
        plurals.append(f"{word}s")
    return [*plurals, *(stem + ending for stem in stems for ending in ("ed", "ing")), *irregular]


def base_forms(phrase: str) -> list[str]:
    """What the phrase may be with its last word uninflected; the spelling alone cannot tell."""
    head, space, word = phrase.rpartition(" ")
    guesses = [word[:-1], word[:-2], word[:-3], word[:-4], f"{word[:-3]}e", f"{word[:-3]}y"]
    return [head + space + base for base in dict.fromkeys(guesses) if word in inflections(base)]
