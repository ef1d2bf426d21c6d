import re
import tomllib
from collections import defaultdict
from importlib.resources import files

import pytest

from sentinel.text.vocabulary import any_phrase, numbered, words

LANGUAGES = {
    file.name: tomllib.loads(file.read_text("utf-8"))
    for file in (files("sentinel.data") / "languages").iterdir()
}
ROWS = {"months": 12, "months_with_year": 12, "numerals": 12, "weekdays": 7, "units": 7}


def test_a_list_joins_all_languages():
    assert {"author", "autor", "作者"} <= set(words("posts.author"))
    assert re.fullmatch(f"Ann {any_phrase('posts.wrote')}:", "Ann a écrit:")
    assert numbered("dates.months", first=1)["märz"] == 3


def test_an_unknown_list_is_an_error():
    with pytest.raises(KeyError, match="posts.wrot"):
        words("posts.wrot")


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_has_only_known_lists_of_the_right_shape(name):
    english = LANGUAGES["en.toml"]
    for table, lists in LANGUAGES[name].items():
        for key, entries in lists.items():
            assert key in {*english[table], *ROWS, "doubtful_months", "ago_before"}
            assert len(entries) == ROWS.get(key, len(entries))
            if table != "dates":
                assert not any(re.fullmatch(entry, "") for entry in entries)


@pytest.mark.parametrize("key", [*ROWS, "days_ago"])
def test_no_word_has_two_numbers(key):
    numbers = defaultdict(set)
    for language in LANGUAGES.values():
        for number, row in enumerate(language.get("dates", {}).get(key, ())):
            for word in row:
                numbers[word].add(number)
    assert not [word for word in numbers if len(numbers[word]) > 1]
