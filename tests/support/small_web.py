"""A loopback web for the spiders that cross hosts: pages, a search engine, and planted copies."""

import json
import re
from collections import deque
from html import escape
from random import Random
from urllib.parse import urlsplit

import opencc

from tests.support.server import Reply

LOOPBACK = {"SENTINEL_ALLOWED_NETWORKS": "127.0.0.0/24"}
BRAVE_KEY = "key-of-the-loopback-engine"
SENTENCE = re.compile(r"[^.!?。！？]+[.!?。！？]*\s*")


def page(*paragraphs, links=(), title="A page"):
    """`links` are pairs of an address and its anchor."""
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    anchors = "".join(f'<li><a href="{url}">{escape(anchor)}</a>' for url, anchor in links)
    return f"<html><title>{title}</title><body><main>{text}</main><ul>{anchors}</ul></body></html>"


def as_json(value, status=200, headers=None):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json", **(headers or {})})


class SearchEngine:
    """Finds exact phrases, ten a page, through SearXNG's API and Brave's. It folds no script."""

    def __init__(self):
        self._texts = {}

    def index(self, url, text):
        self._texts[url] = _searchable(text)

    def find(self, query, page_number):
        assert re.fullmatch(r'"[^"]+"', query), query
        phrase = _searchable(query)
        urls = [url for url, text in self._texts.items() if phrase in text]
        start = 10 * page_number
        return [{"url": url} for url in urls[start : start + 10]], len(urls) > start + 10

    def __call__(self, hit):
        if hit.path == "/robots.txt":
            return "User-agent: *\nDisallow: /*?*q=*"
        return self._searxng(hit.query) if hit.path == "/search" else self._brave(hit)

    def _searxng(self, query):
        if query.get("format") != "json":
            return Reply("Forbidden", 403)
        results, _ = self.find(query["q"], int(query.get("pageno", 1)) - 1)
        return as_json({"query": query["q"], "results": results, "unresponsive_engines": []})

    def _brave(self, hit):
        query = hit.query
        if hit.headers["X-Subscription-Token"] != BRAVE_KEY:
            return as_json({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
        if len(query["q"]) > 400 or len(query["q"].split()) > 50 or int(query["offset"]) > 9:
            return as_json({"error": {"code": "VALIDATION"}}, 422)
        assert (query["spellcheck"], query["count"]) == ("false", "10")
        results, more = self.find(query["q"], int(query["offset"]))
        answer = {"type": "search", "query": {"more_results_available": more}}
        return as_json(answer | ({"web": {"results": results}} if results else {}))


def _searchable(text):
    return " ".join(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.lower()))


def disguises(text, language, filler):
    """The kinds of copy, each as a page's paragraphs. `filler` is a list of unrelated texts."""
    sentences = SENTENCE.findall(text)
    third = max(1, len(sentences) // 3)
    thirds = [sentences[:third], sentences[third : 2 * third], sentences[2 * third :]]
    first, second, last = map("".join, thirds)
    # A word, or two characters.
    units = re.findall(r"\S+\s*" if language == "en" else r"..?", text, re.DOTALL)
    other = {"en": "really ", "zh": "其实", "ja": "実は"}[language]
    copies = {
        "verbatim": [filler[0], text],
        "inserted": ["".join([units[0], other, *units[1:]])],
        "reworded": ["".join(other if n % 8 == 5 else unit for n, unit in enumerate(units))],
        "reordered": [last, first, second],
        "excerpt": [
            *filler,
            "".join(units[len(units) // 2 :][: max(50, len(units) // 6)]),
            *filler,
        ],
        "split": [first, filler[0], second, filler[1], last],
    }
    if language == "zh":
        copies["traditional"] = [opencc.OpenCC("s2t").convert(text)]
    return copies


class SubjectWeb:
    """Hosts that each mostly write about one subject, and link to it more often than by chance."""

    def __init__(self, serve, texts, *, hosts, pages):
        """`texts` has an iterator of page texts for each subject."""
        random = Random(1)
        subjects = list(texts)
        self.servers = [serve({}, host=f"127.0.0.{2 + number}") for number in range(hosts)]
        self.subject, self.links, words, own = {}, {}, {}, {}
        for number, server in enumerate(self.servers):
            for index in range(pages):
                usual = random.random() < 0.7
                subject = subjects[number % len(subjects)] if usual else random.choice(subjects)
                url = server.url(f"/{index}")
                self.subject[url], words[url], own[url] = subject, next(texts[subject]), server
        urls = list(self.subject)
        for url, server in own.items():
            alike = [other for other in urls if self.subject[other] == self.subject[url]]
            links = [server.url(f"/{index}") for index in random.sample(range(pages), 4)]
            links += [random.choice(alike if random.random() < 0.3 else urls) for _ in range(8)]
            random.shuffle(links)
            self.links[url] = links
            # Most anchors say nothing of their pages.
            anchors = [words[link][:25] if random.random() < 0.3 else "more" for link in links]
            server.handler[urlsplit(url).path] = page(
                words[url], links=zip(links, anchors, strict=True)
            )

    @property
    def requests(self):
        return sum(len(server.hits) for server in self.servers)

    def breadth_first(self, starts, requests):
        """The pages that it reaches with that many requests, those for robots.txt included."""
        queue, reached, hosts = deque(starts), {}, set()
        while queue and len(reached) + len(hosts) < requests:
            if (url := queue.popleft()) not in reached:
                reached[url] = None
                hosts.add(urlsplit(url).netloc)
                queue += self.links[url]
        return [url for url in reached if url not in starts]
