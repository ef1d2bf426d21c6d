"""The text index on MongoDB: a multikey index over each post's terms and number.

MongoDB's own text index reads every match before it returns one; this one stops at the limit.
"""

import re
from collections.abc import Collection, Sequence

from pymongo import ReturnDocument, UpdateOne
from pymongo.cursor import Cursor

from sentinel.store.mongo import Document, MongoStore
from sentinel.store.search.base import ANY_NUMBER, Condition, IndexEntry, TextIndex
from sentinel.text.searchable import index_terms, needle_terms

BY_TERM = [("terms", 1), ("number", -1)]


class MongoIndex(TextIndex):
    def __init__(self, store: MongoStore) -> None:
        self._store = store
        self._entries = store.database["search_entries"]

    def put(self, entries: Sequence[IndexEntry]) -> None:
        self._store.indexed(self._entries.name, [("terms", "-number"), ("number",)])
        numbers = self._store.run(lambda: self._number([entry.post for entry in entries]))
        writes = [
            UpdateOne({"_id": entry.post}, _change(entry, numbers[entry.post]), upsert=True)
            for entry in entries
        ]
        self._store.run(lambda: self._entries.bulk_write(writes))

    def remove(self, posts: Collection[str]) -> None:
        self._store.run(lambda: self._entries.delete_many({"_id": {"$in": list(posts)}}))

    def find(self, condition: Condition, limit: int, highest: int = ANY_NUMBER) -> list[int]:
        with self._store.errors():
            return [entry["number"] for entry in self.cursor(condition, limit, highest)]

    def cursor(
        self, condition: Condition, limit: int, highest: int = ANY_NUMBER
    ) -> Cursor[Document]:
        return self._entries.find(
            {"$and": list(map(_any_of, condition)), "number": {"$lte": highest}},
            {"_id": False, "number": True},
            sort=[("number", -1)],
            limit=limit,
            hint=BY_TERM,
        )

    def posts(self, numbers: Collection[int]) -> dict[int, str]:
        with self._store.errors():
            entries = self._entries.find({"number": {"$in": list(numbers)}}, ["number"])
            return {entry["number"]: entry["_id"] for entry in entries}

    def numbers(self) -> range:
        with self._store.errors():
            lowest, highest = (
                self._entries.find_one({}, ["number"], sort=[("number", way)]) for way in (1, -1)
            )
        return range(lowest["number"], highest["number"] + 1) if lowest and highest else range(0)

    def _number(self, posts: list[str]) -> dict[str, int]:
        """The posts' numbers. New ones come from a counter that all machines share."""
        known = self._entries.find({"_id": {"$in": posts}}, ["number"])
        numbers = {entry["_id"]: entry["number"] for entry in known}
        if new := [post for post in posts if post not in numbers]:
            counter = self._store.database["search_counter"].find_one_and_update(
                {"_id": "posts"},
                {"$inc": {"last": len(new)}},
                upsert=True,
                return_document=ReturnDocument.AFTER,
            )
            assert counter is not None
            first = counter["last"] - len(new) + 1
            numbers |= {post: number for number, post in enumerate(new, first)}
        return numbers


def _change(entry: IndexEntry, number: int) -> Document:
    terms = list({*index_terms(entry.folded), *entry.labels})
    return {"$set": {"terms": terms, "folded": entry.folded, "number": number}}


def _any_of(needles: Sequence[str]) -> Document:
    rows = {needle: needle_terms(needle) for needle in needles}
    # The index is entered by one term of each needle; a long one is likely to be rare.
    test: Document = {"terms": {"$in": [max(terms, key=len) for terms in rows.values()]}}
    if any(len(terms) > 1 for terms in rows.values()):
        test["$or"] = [
            {"folded": {"$regex": re.escape(needle)}} if len(terms) > 1 else {"terms": terms[0]}
            for needle, terms in rows.items()
        ]
    return test
