"""What both text indexes must do alike."""

import pytest

from sentinel.store import open_store
from sentinel.store.search import IndexEntry, text_index
from sentinel.text.searchable import fold

TEXTS = ["red car for sale", "car, red", "出售盗版软件 photoshop", "软件。盗版", "猫"]


def fill(store):
    index = text_index(store)
    index.put([IndexEntry(f"p{n}", fold(text), [f"§{n % 2}"]) for n, text in enumerate(TEXTS)])
    return index


def found(index, *condition, limit=10):
    numbers = index.find(condition, limit)
    posts = index.posts(numbers)
    return [posts[number] for number in numbers]


def test_an_empty_index(any_store):
    index = text_index(any_store)
    assert found(index, [" car "]) == []
    assert not index.numbers()


def test_finding(any_store):
    index = fill(any_store)
    assert len(index.numbers()) == len(TEXTS)
    assert found(index, [" car "]) == ["p1", "p0"]
    assert found(index, [" car "], limit=1) == ["p1"]
    assert found(index, [" ca "]) == []
    assert found(index, [" red car "]) == ["p0"]
    assert found(index, [" car "], [" §0 "]) == ["p0"]
    assert found(index, [" red car ", "猫", "版软件"]) == ["p4", "p2", "p0"]
    assert found(index, ["版"]) == ["p3", "p2"]
    assert found(index, ["件 photoshop "]) == ["p2"]
    assert found(index, ["件盗"]) == []
    assert found(index, [' car" OR "red* ', " .* .* "]) == []


def test_replacing_and_removing(any_store):
    index = fill(any_store)
    numbers = index.numbers()
    for _ in range(2):
        index.put([IndexEntry("p0", fold("blue car"), [])])
    assert index.numbers() == numbers
    assert found(index, [" red "]) == ["p1"]
    assert found(index, [" car "]) == ["p1", "p0"]
    index.remove(["p1", "p4", "unknown"])
    index.put([IndexEntry("p5", fold("a van"), [])])
    assert found(index, [" car ", "猫"]) == ["p0"]
    assert found(index, [" van "]) == ["p5"]


@pytest.mark.parametrize(
    "condition", [[[" car "]], [[" car ", "猫"], [" §1 "]], [[" red car ", "盗版软"], [" §0 "]]]
)
def test_mongodb_reads_only_matching_entries_from_the_index(mongo_uri, condition):
    with open_store(mongo_uri) as store:
        index = fill(store)
        index.put([IndexEntry(f"other{n}", " other ", []) for n in range(30)])
        explained = index.cursor(condition, 10).explain()
    plan = str(explained["queryPlanner"]["winningPlan"])
    assert "terms_1_number_-1" in plan
    assert "COLLSCAN" not in plan
    assert "'SORT'" not in plan
    assert explained["executionStats"]["totalKeysExamined"] < 10
