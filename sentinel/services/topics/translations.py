"""Carries a topic's terms into the other languages that the dictionaries have."""

from collections import Counter
from collections.abc import Iterable
from heapq import nlargest
from itertools import islice, permutations

from sentinel.analysis.fragments import BAR
from sentinel.analysis.translation.terms import script_language, translate_term
from sentinel.analysis.translation.translator import LANGUAGES, Translator
from sentinel.analysis.words import is_content_word
from sentinel.model.topics import Topic, Translations
from sentinel.services.search.dictionaries import open_dictionary
from sentinel.text.normalise import normalise
from sentinel.text.segment import word_frequency

# Of a learnt topic's words.
KEY_WORDS = 60
# Nobody chose them, so those are left out that are this frequent in jieba's dictionary.
EVERYDAY_FREQUENCY = 4000
SHARE_OF_A_LANGUAGE = 0.2
TERMS_SHOWN = 3


def translate_topic(topic: Topic) -> Translations:
    """Each term, into the languages in which the topic has no synonym for it."""
    if not topic.translate:
        return {}
    known = {term: _languages([term, *topic.synonyms.get(term, ())]) for term in topic.terms}
    # What was learnt needs no help in the languages of its examples.
    words = _key_words(topic)
    shares = Counter(map(script_language, words))
    learnt = {name for name, count in shares.items() if count >= SHARE_OF_A_LANGUAGE * len(words)}
    known = {word: learnt for word in words if script_language(word) in learnt} | known
    translations: Translations = {}
    wanted = [(term, name) for term in known for name in LANGUAGES if name not in known[term]]
    translators = _translators() if wanted else {}
    for term, target in wanted:
        if there := translators.get((script_language(normalise(term)), target)):
            found = translate_term(term, there, translators[target, there.source])
            if term not in topic.terms:
                found = [word for word in found if word_frequency(word) < EVERYDAY_FREQUENCY]
            if found:
                translations.setdefault(target, {})[term] = found
    return translations


def describe_translations(translations: Translations) -> str:
    """The first few, since a wrong one flags posts."""
    pairs = [
        f"{term} = {', '.join(phrases)}"
        for terms in translations.values()
        for term, phrases in islice(terms.items(), TERMS_SHOWN)
    ]
    more = any(len(terms) > TERMS_SHOWN for terms in translations.values())
    return (
        f"Also found by dictionary: {'; '.join(pairs)}{'; …' * more}. To refuse a word, list it in "
        "the topic's `exceptions`; to refuse all, set `translate = false`."
    )


def _languages(phrases: Iterable[str]) -> set[str]:
    return {script_language(normalise(phrase)) for phrase in phrases}


def _key_words(topic: Topic) -> list[str]:
    """The whole words among its fragments that weigh most."""
    weights = {
        word: weight
        for fragment, weight in topic.fragments.items()
        if weight > 0 and fragment == f"{BAR}{(word := fragment.strip(BAR))}{BAR}"
        if word and BAR not in word and is_content_word(word)
    }
    return nlargest(KEY_WORDS, weights, key=weights.__getitem__)


def _translators() -> dict[tuple[str, str], Translator]:
    dictionaries = {name: found for name in ("zh", "ja") if (found := open_dictionary(name))}
    pairs = permutations(["en", *dictionaries], 2)
    return {pair: Translator(*pair, dictionaries) for pair in pairs}
