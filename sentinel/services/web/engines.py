"""The search engines that `copies` can ask: how to word a query, and how to read the answer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec

from sentinel.errors import InputError, SentinelError
from sentinel.model.arguments import parse_url
from sentinel.model.fetched import Fetched
from sentinel.text.language import HAN
from sentinel.text.normalise import normalise

PAGE_SIZE = 10
MOST_PAGES = 10
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
# By ISO 639-1 code. Brave refuses any other value, and takes English where none is given.
BRAVE_LANGUAGES = {"ja": "jp", "nn": "nb", "no": "nb", "pt": "pt-br"} | {
    code: code
    for code in """ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr
    ms nb nl pa pl ro ru sk sl sr sv ta te th tr uk vi""".split()
}
LONGEST_WAIT = 60


class SearchError(SentinelError):
    """The engine refused or failed, so nothing is known about copies."""


@dataclass(slots=True)
class EngineResults:
    urls: list[str]
    more: bool
    # The engines behind a metasearch that gave no answer, and why.
    failures: list[str] = field(default_factory=list)


class Engine(ABC):
    name: str

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.headers = {"Accept": "application/json"}

    @abstractmethod
    def url(self, phrase: str, language: str | None, page: int) -> str:
        """The address of a page of results, counted from 0."""

    @abstractmethod
    def read(self, answer: Fetched) -> EngineResults: ...

    def pause(self, answer: Fetched) -> float:
        """How many seconds the answer asks us to wait before the next query."""
        return 0

    def _decode[T](self, answer: Fetched, shape: type[T], advice: dict[int, str]) -> T:
        if answer.status != 200:
            hint = advice.get(answer.status, "")
            raise SearchError(f"{self.name} answered HTTP {answer.status}. {hint}".strip())
        try:
            return msgspec.json.decode(answer.body, type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise SearchError(f"{self.name} did not answer with search results") from error


@dataclass
class _Hit:
    url: str | None = None


@dataclass
class _SearxngAnswer:
    results: list[_Hit]
    unresponsive_engines: list[list[Any]] = field(default_factory=list)


class Searxng(Engine):
    """It has no spelling correction to turn off: it only suggests corrections."""

    name = "SearXNG"

    def url(self, phrase: str, language: str | None, page: int) -> str:
        query = {"q": f'"{phrase}"', "format": "json", "pageno": page + 1}
        return f"{self.endpoint}?{urlencode(query | {'language': 'all', 'safesearch': 0})}"

    def read(self, answer: Fetched) -> EngineResults:
        advice = {
            403: "Add json to search.formats in its settings.yml.",
            429: "Add this machine to the pass list of its limiter.",
        }
        found = self._decode(answer, _SearxngAnswer, advice)
        failures = [": ".join(map(str, engine)) for engine in found.unresponsive_engines]
        # It does not say whether there is more, and merging shortens a full page.
        return EngineResults(
            _addresses(found.results), len(found.results) >= PAGE_SIZE / 2, failures
        )


@dataclass
class _BraveQuery:
    more_results_available: bool | None = None


@dataclass
class _BraveWeb:
    results: list[_Hit]


@dataclass
class _BraveAnswer:
    query: _BraveQuery
    # Left out when nothing is found.
    web: _BraveWeb | None = None


class Brave(Engine):
    name = "Brave Search"

    def __init__(self, endpoint: str, key: str) -> None:
        super().__init__(endpoint)
        self.headers |= {"X-Subscription-Token": key, "Cache-Control": "no-cache"}

    def url(self, phrase: str, language: str | None, page: int) -> str:
        query = {
            "q": f'"{phrase}"',
            "count": PAGE_SIZE,
            "offset": page,
            # By default, results come from the United States.
            "country": "ALL",
            "spellcheck": "false",
            "safesearch": "off",
            "result_filter": "web,query",
        }
        if code := _brave_language(phrase, language):
            query["search_lang"] = code
        return f"{self.endpoint}?{urlencode(query)}"

    def read(self, answer: Fetched) -> EngineResults:
        advice = dict.fromkeys((401, 403, 422), "Check SENTINEL_BRAVE_KEY and its plan.")
        advice |= dict.fromkeys((402, 429), "The plan's rate limit or quota is used up.")
        found = self._decode(answer, _BraveAnswer, advice)
        urls = _addresses(found.web.results) if found.web else []
        return EngineResults(urls, bool(found.query.more_results_available))

    def pause(self, answer: Fetched) -> float:
        """Each header lists the window of a second first, and then the month's."""
        remaining, reset = (
            re.findall(r"\d{1,9}", answer.header(f"X-RateLimit-{name}") or "")
            for name in ("Remaining", "Reset")
        )
        waits = (int(wait) for left, wait in zip(remaining, reset, strict=False) if not int(left))
        return max((wait for wait in waits if wait <= LONGEST_WAIT), default=0)


def choose_engine(setting: Callable[[str], str | None], wanted: str | None) -> Engine:
    """The engine that the operator has configured; a work's phrases go to no other."""
    engines: dict[str, Engine] = {}
    if instance := setting("SENTINEL_SEARXNG_URL"):
        base = _endpoint("SENTINEL_SEARXNG_URL", instance).rstrip("/").removesuffix("/search")
        engines["searxng"] = Searxng(f"{base}/search")
    if key := (setting("SENTINEL_BRAVE_KEY") or "").strip():
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError("SENTINEL_BRAVE_KEY holds spaces or characters that no key has")
        endpoint = _endpoint("SENTINEL_BRAVE_URL", setting("SENTINEL_BRAVE_URL") or BRAVE_URL)
        engines["brave"] = Brave(endpoint, key)
    for name, engine in engines.items():
        if wanted in {None, name}:
            return engine
    raise InputError(
        f"{f'The {wanted} engine is not' if wanted else 'No search engine is'} configured. Set "
        "SENTINEL_SEARXNG_URL or SENTINEL_BRAVE_KEY, or pass -a queries=0 to recheck known "
        "copies only."
    )


def _brave_language(phrase: str, language: str | None) -> str | None:
    if language == "zh":
        # Each phrase is sent in both scripts, and normalising simplifies.
        is_simplified = normalise(characters := "".join(HAN.findall(phrase))) == characters
        return "zh-hans" if is_simplified else "zh-hant"
    return BRAVE_LANGUAGES.get(language or "")


def _endpoint(name: str, address: str) -> str:
    try:
        return urlsplit(parse_url(address))._replace(query="").geturl()
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _addresses(hits: list[_Hit]) -> list[str]:
    """Results that are no web pages, such as magnet links, are left out."""
    urls = []
    for hit in hits:
        with suppress(InputError):
            urls.append(parse_url(hit.url or ""))
    return list(dict.fromkeys(urls))
