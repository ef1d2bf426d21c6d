"""Whether a candidate is a disguised phrase, or ordinary text that happens to resemble one."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise, starmap

from sentinel.analysis.matching.candidate import CandidateSpan
from sentinel.analysis.matching.chinese import (
    UNMISTAKABLE,
    has_rare_substitute,
    is_pun,
    is_word,
    words_around,
)
from sentinel.analysis.matching.names import is_coined
from sentinel.text.english import SMALL_WORDS
from sentinel.text.folding import FILLER, JAPANESE, is_han, is_syllable, letters, skeletons
from sentinel.text.look_alikes import passes_for

LONGEST_GAP = 8
# From this many letters on, a Latin word is not also some other word by accident.
LONG_WORD = 5
CONTEXT = 12

# The letters of scripts that put spaces between words.
LETTER = r"[^\W\d_\u0e00-\u0eff\u1000-\u11ff\u2e80-\ua4cf\uac00-\ud7ff\U00020000-\U0003ffff]"
# Digits may trail or lead a word, as in "casino888", but do not end one that goes on after them.
JOINED_TO_PREVIOUS = re.compile(
    rf"(?<={LETTER})\w(?<![\u2e80-\ud7ff])|(?<={LETTER}\d){LETTER}|(?<=\d)\d"
)
JOINED_TO_NEXT = re.compile(rf"(?<={LETTER})\d?{LETTER}|(?<=\d)\d")
LATIN_CLAUSE_END = re.compile(r"[.,;:!?]['\")]?\s|\n\s*\n|。")
CLAUSE_END = re.compile(r"[,;:!?。]|\.\s|\n\s*\n")
KATAKANA_BEFORE = re.compile("[ァ-ヺー]*$")
KATAKANA_AFTER = re.compile("[ァ-ヺー]*")
# No Japanese word starts with one of these.
KANA_ENDINGS = tuple("ーンッァィゥェォャュョ")
PARTICLES = tuple("でをがはのにとも")
IN_COMMON_USE = {"ARABIC", "ARMENIAN", "CYRILLIC", "GEORGIAN", "GREEK", "HEBREW", "MYANMAR"}
HIRAGANA = re.compile("[ぁ-ゖ]")


def stands_apart(text: str, start: int, end: int) -> bool:
    """Whether the span is no part of a longer word or number, in a script with spaces."""
    return not (JOINED_TO_PREVIOUS.match(text, start) or JOINED_TO_NEXT.match(text, end))


def is_spelling(candidate: CandidateSpan, form: str) -> bool:
    if candidate.text[candidate.start : candidate.end] == form and form.isascii():
        return True
    characters, own_gaps = _parts(form)
    return (
        _gaps_fit(candidate, characters, own_gaps)
        and _letters_fit(candidate.characters, characters)
        and (
            form.isascii() or (_kana_fit(candidate, characters) and _han_fit(candidate, characters))
        )
    )


@lru_cache(maxsize=10_000)
def _parts(form: str) -> tuple[str, list[str]]:
    [skeleton] = skeletons([form])
    itself = CandidateSpan(form, form, list(map(skeleton.offset, range(len(skeleton.text)))))
    return itself.characters, itself.gaps


def _gaps_fit(candidate: CandidateSpan, characters: str, own_gaps: list[str]) -> bool:
    gaps = candidate.gaps
    # In a number, as in 4:20 or 0.5, the punctuation is part of the meaning.
    joints = zip(pairwise(characters), gaps, own_gaps, strict=True)
    in_number = (gap != own and (left + right).isdigit() for (left, right), gap, own in joints)
    if any(in_number) and not (is_coined(characters) and " " not in own_gaps):
        return False
    if not any(gaps):
        # Short words run together are some other word.
        return len(characters) >= LONG_WORD or not (characters.isascii() and " " in own_gaps)
    if any(len(gap.strip()) > LONGEST_GAP for gap in gaps):
        return False
    is_latin = max(characters) < "\u2e80"
    clause_end = LATIN_CLAUSE_END if is_latin else CLAUSE_END
    added = [gap for gap, own in zip(gaps, own_gaps, strict=True) if gap and gap != own]
    # Punctuation is a disguise only where it keeps coming, as in 代，开，发，票.
    is_spelt_out = len(added) >= max(2, len(gaps) * 2 / 3) and len(added) > own_gaps.count(" ")
    if not is_spelt_out and any(map(clause_end.search, added)):
        return False
    return not is_latin or _latin_gaps_fit(candidate, characters, own_gaps)


def _latin_gaps_fit(candidate: CandidateSpan, characters: str, own_gaps: list[str]) -> bool:
    """Tell "c a s i n o" and "cas-ino" from "the hero in the film"."""
    inside = [gap for gap, own in zip(candidate.gaps, own_gaps, strict=True) if gap and not own]
    if not inside:
        return True
    marked = (
        " " * bool(gap) + letter
        for gap, letter in zip(["", *candidate.gaps], characters, strict=True)
    )
    pieces = "".join(marked).split()
    if len(pieces) == len(characters) > 2:
        return len(characters) >= LONG_WORD or not _spelling_goes_on(candidate, inside[0])
    if len(inside) > 1 and len(characters) >= LONG_WORD:
        return not SMALL_WORDS.issuperset(pieces)
    if any(gap.isspace() or gap in "-'’/.," or " " in gap for gap in inside):
        is_ordinary = any(piece in SMALL_WORDS or len(piece) == 1 for piece in pieces)
        return len(characters) >= LONG_WORD and not is_ordinary
    return len(characters) > 2


def _spelling_goes_on(candidate: CandidateSpan, gap: str) -> bool:
    """Whether single letters lie on either side too, as around "b e t" in "a l p h a b e t"."""
    before = candidate.text[max(0, candidate.start - CONTEXT) : candidate.start].split(gap)[-3:-1]
    after = candidate.text[candidate.end : candidate.end + CONTEXT].split(gap)[1:3]
    return any(
        len(side) == 2 and all(len(piece) == 1 and piece.isalpha() for piece in side)
        for side in (before, after)
    )


def _letters_fit(written: str, meant: str) -> bool:
    """Whether the digits and foreign letters among `written` can stand for the letters meant."""
    pairs = [pair for pair in zip(written, meant, strict=True) if not is_han(pair[1])]
    changed = [(used, letter) for used, letter in pairs if used != letter]
    if any(starmap(_are_two_letters, changed)):
        return False
    # A digit in another style, such as ❼, is that digit.
    changed = [(letters(used) if used.isdigit() else used, letter) for used, letter in changed]
    if not (changed := [(used, letter) for used, letter in changed if used != letter]):
        return True
    is_long = len(pairs) >= LONG_WORD
    for used, letter in changed:
        is_look_alike = letter in passes_for(used)
        if letter.isdigit() and not is_look_alike and (used != "o" or meant.isdigit()):
            return False
        if {used, letter} == {"i", "l"} and len(pairs) <= LONG_WORD:
            return False
    digits = sum(used.isdigit() for used, _ in changed)
    if digits and written.isdigit():
        return False
    if digits:
        return digits < len(pairs) if is_long else digits * 2 <= len(pairs) > 2
    return is_long or len(changed) < len(pairs) or not _is_other_alphabet(written)


def _is_other_alphabet(word: str) -> bool:
    """Whether it is an ordinary word of another alphabet, such as the Russian сор."""
    alphabets = set(map(_alphabet, word))
    return len(alphabets) == 1 and alphabets <= IN_COMMON_USE


def _are_two_letters(used: str, meant: str) -> bool:
    """б and в both pass for b, but to a reader of their alphabet not for each other."""
    bases = {unicodedata.normalize("NFD", letter)[0] for letter in (used, meant)}
    return len(bases) == 2 and _is_other_alphabet(used + meant)


def _alphabet(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _kana_fit(candidate: CandidateSpan, characters: str) -> bool:
    """カジノ is in オンラインカジノ, but ローン is not in ドローン: what is left must be a word."""
    text, start, end = candidate.text, candidate.start, candidate.end
    if characters != candidate.characters and letters(characters) == letters(candidate.characters):
        # In hiragana, a short loanword is lost among the particles and endings.
        is_set_off = not (start and HIRAGANA.match(text, start - 1)) and (
            text.startswith(PARTICLES, end) or not HIRAGANA.match(text, end)
        )
        in_other_kana = HIRAGANA.search(characters + candidate.characters)
        if in_other_kana and len(characters) + is_set_off < UNMISTAKABLE:
            return False
    rests = []
    if "ァ" <= characters[0] <= "ー":
        rests += KATAKANA_BEFORE.findall(text, max(0, start - CONTEXT), start)[:1]
    if "ァ" <= characters[-1] <= "ー":
        rests += KATAKANA_AFTER.findall(text, end, end + CONTEXT)[:1]
        if rests[-1].startswith(KANA_ENDINGS):
            return False
    return all(len(rest) not in (1, 2) for rest in rests) or len(characters) >= LONG_WORD


def _han_fit(candidate: CandidateSpan, characters: str) -> bool:
    if not any(map(is_han, characters)):
        return True
    text, start, end = candidate.text, candidate.start, candidate.end
    # 上3分 is not 上分: two characters meet around a digit by chance.
    if len(characters) == 2 and candidate.gaps[0] and FILLER.search(text, start, end):
        return False
    # Pinyin is taken at its word; only a different character can be innocent.
    written = "".join(
        used if is_han(used) and is_han(meant) else meant
        for used, meant in zip(candidate.characters, characters, strict=True)
    )
    in_pinyin = any(map(is_syllable, candidate.characters))
    if written == characters and not in_pinyin:
        return _reads_in_place(candidate, characters) and (
            len(characters) > 2 or not any(candidate.gaps) or _has_own_edges(candidate, characters)
        )
    if len(characters) == 1 or JAPANESE.search(text, max(0, start - CONTEXT), end + CONTEXT):
        return False
    if in_pinyin and not stands_apart(text, start, end):
        return False
    if written == characters:
        return _reads_in_place(candidate, characters)
    if not is_pun(written, characters) or (in_pinyin and len(characters) == 2):
        return False
    unchanged = sum(map(str.__eq__, written, characters, strict=False))
    if unchanged >= UNMISTAKABLE - 1:
        return True
    if len(characters) == 2 and any(map(str.isspace, candidate.gaps)):
        return False
    # A substitute must not belong to a word; the phrase's own characters may seem to, by chance.
    first, last = words_around(text, start, end)
    if (first, last) == (start, end):
        return True
    has_own_start = first == start or written[0] == characters[0]
    has_own_end = last == end or written[-1] == characters[-1]
    is_odd = has_own_start and has_own_end and has_rare_substitute(written, characters)
    return is_odd and _reads_in_place(candidate, characters)


def _has_own_edges(candidate: CandidateSpan, characters: str) -> bool:
    """A space may be an honest one, as in 打赌 博士: then it lies between two other words."""
    is_spaced = any(map(str.isspace, candidate.gaps)) and all(map(is_han, characters))
    first = (candidate.start, candidate.start + 1)
    return not is_spaced or words_around(candidate.text, *first) == first


def _reads_in_place(candidate: CandidateSpan, characters: str) -> bool:
    """Whether the phrase, written out plainly where the candidate is, would stand as a word."""
    if len(characters) >= UNMISTAKABLE or not all(map(is_han, characters)):
        return True
    text, start, end = candidate.text, candidate.start, candidate.end
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    # Where all of the text is spaced out, its words show only once the gaps are closed.
    for gap in set(candidate.gaps) - {""}:
        if before.endswith(gap) == after.startswith(gap) or not (before and after):
            before, after = before.replace(gap, ""), after.replace(gap, "")
    return is_word(before + characters + after, len(before), len(before) + len(characters))
