"""A topic's term in another language. A wrong translation flags posts, so few are kept."""

from itertools import product

from sentinel.analysis.translation.entries import PART_WEIGHT
from sentinel.analysis.translation.translator import Translator, Word
from sentinel.analysis.words import is_content_word
from sentinel.model.search import Sense
from sentinel.text.folding import HAN, JAPANESE
from sentinel.text.normalise import normalise

MOST_TRANSLATIONS = 6
# A translation must lead back to the term by one of its first senses.
FIRST_SENSES = 3
# For a phrase of so many words, the senses of each that are combined.
SENSES_COMBINED = {2: 4, 3: 2}


def script_language(normalised: str) -> str:
    """Which of the dictionaries' languages a text may be in, by its script alone."""
    if normalised.isascii():
        return "en"
    return "ja" if JAPANESE.search(normalised) else "zh" if HAN.search(normalised) else "en"


def translate_term(term: str, there: Translator, back: Translator) -> list[str]:
    words = list(there.words(term))
    if len(words) == 1:
        senses = (sense for sense in _senses(there, words[0]) if _is_telling(sense.word))
        kept = [sense.word for sense in senses if _leads_back(sense, words[0], back)]
        return kept[:MOST_TRANSLATIONS]
    words = [word for word in words if not word.is_small]
    # The characters of an unknown Chinese word do not add up to its sense.
    if len(words) not in SENSES_COMBINED or sum(len(word.text) == 1 for word in words) > 1:
        return []
    # Side by side, the words tell each other's sense.
    choices = (_senses(there, word)[: SENSES_COMBINED[len(words)]] for word in words)
    joint = " " * (there.target == "en")
    return [joint.join(sense.word for sense in phrase) for phrase in product(*choices)]


def _senses(translator: Translator, word: Word) -> list[Sense]:
    """Those that a definition gives whole, and not as one of its words."""
    return [sense for sense in translator.senses(word) if sense.weight > PART_WEIGHT]


def _is_telling(word: str) -> bool:
    plain = normalise(word)
    return " " in plain or is_content_word(plain)


def _leads_back(sense: Sense, word: Word, back: Translator) -> bool:
    senses = _senses(back, Word(sense.word, sense.needle, 0, len(sense.word)))
    # English has few words for a thing, and Chinese and Japanese have many.
    first = senses[:FIRST_SENSES] if back.target == "en" else senses
    return any(one.needle == word.needle for one in first)
