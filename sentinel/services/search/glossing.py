"""Word-by-word translations of passages, for a reader of another language."""

import re
from functools import lru_cache

from sentinel.analysis.translation.translator import LANGUAGES, Translator
from sentinel.services.search.dictionaries import open_dictionary
from sentinel.text.cards import mask_cards
from sentinel.text.searchable import is_run, pieces

LONGEST_GLOSSED = 600
KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")


@lru_cache(2000)
def gloss(text: str, language: str | None, reader: str) -> str | None:
    """The start of a text from a post in `language`. None if it needs no gloss, or has none."""
    if not text or reader not in LANGUAGES or language not in LANGUAGES:
        return None
    # A title is often not in the language of the replies under it.
    source = dictionary_language(text, language)
    if source == reader or (words := translator(source, reader)) is None:
        return None
    glossed = words.gloss(mask_cards(text)[:LONGEST_GLOSSED])
    return f"{glossed} …" if text[LONGEST_GLOSSED:] else glossed


def dictionary_language(text: str, likely: str | None) -> str:
    """The dictionary for a few words. Chinese characters alone may also be Japanese."""
    runs = "".join(filter(is_run, pieces(text)))
    if not runs:
        return "en"
    return "ja" if likely == "ja" or KANA.search(runs) else "zh"


def translator(source: str, target: str) -> Translator | None:
    dictionaries = {}
    for language in sorted({source, target} - {"en"}):
        if (dictionary := open_dictionary(language)) is None:
            return None
        dictionaries[language] = dictionary
    return Translator(source, target, dictionaries)
