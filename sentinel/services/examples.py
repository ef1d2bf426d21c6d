"""Labelled texts to learn from: users' files, analysts' verdicts, and ordinary stored posts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from sentinel.errors import InputError
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import digest, utc_now
from sentinel.model.topics import Example
from sentinel.services.finding_history import findings_of, matched_text
from sentinel.services.selection import select_posts
from sentinel.store import Store
from sentinel.strategy.urls import host_of
from sentinel.tables import Row, read_list, read_rows, read_text
from sentinel.text.normalise import normalise

# Each text, and whether it belongs to the topic.
Labelled = dict[str, bool]

YES = {"1", "+1", "1.0", "1,0", "true", "t", "yes", "y", "positive", "spam", "是", "はい"}
NO = {"0", "-1", "0.0", "0,0", "false", "f", "no", "n", "negative", "ham", "否", "いいえ"}
PAGE_SUFFIXES = {".html", ".htm", ".xhtml"}
BACKGROUND_POSTS = 2000
# The best-scoring verdicts of each kind are read. Copies of one advert add little.
MAX_VERDICTS = 5000
MAX_PER_CAMPAIGN = 3


def read_examples(sources: Sequence[str]) -> Labelled:
    """Read tables of `text` and `label`, saved pages, and folders of pages and texts.

    Whatever has no label is positive.
    """
    examples: Labelled = {}
    for source in sources:
        path = Path(source)
        if path.is_dir() or path.suffix.lower() in PAGE_SUFFIXES:
            examples |= dict.fromkeys(_read_pages(path), True)
        else:
            examples |= _read_table(source)
    return {text: label for text, label in examples.items() if text.strip()}


def read_listed_pages(store: Store, listing: str) -> Labelled:
    """Positive examples from a list of saved pages' paths and of crawled pages' addresses."""
    texts: list[str] = []
    addresses: dict[str, Row] = {}
    for row in read_list(listing, ["url"]):
        if "://" in row["url"]:
            addresses[row["url"]] = row
        else:
            texts += _read_pages(Path(listing).parent / row["url"])
    found: dict[str, list[str]] = {address: [] for address in addresses}
    hosts = set(map(host_of, addresses))
    sites = store.count_by(Post, "site") if hosts else {}
    for site in (site for site in sites if site.partition("/")[0] in hosts):
        for post in select_posts(store, Filters(site=site)):
            url = post.url or ""
            for address in {url, url.partition("#")[0]} & found.keys():
                found[address].append(post.text)
    for address, posts in found.items():
        if not posts:
            raise addresses[address].error(f"{address} is not stored. Crawl or save it first.")
        texts.append("\n".join(posts))
    return {text: True for text in texts if text.strip()}


def stored_examples(store: Store, topic: str) -> Labelled:
    batches = store.scan(Example, {"topic": topic})
    return {example.text: example.label for batch in batches for example in batch}


def keep_examples(store: Store, topic: str, examples: Mapping[str, bool]) -> None:
    """Replace the examples that the topic's next learning starts from."""
    with store.batch():
        store.delete(Example, {"topic": topic})
        store.put(
            [
                Example(id=f"{topic}|{digest(text)}", topic=topic, text=text, label=label)
                for text, label in examples.items()
            ]
        )


def verdict_examples(store: Store, topic: str) -> Labelled:
    """The texts of the topic's confirmed and rejected findings, as they were when found."""
    examples: Labelled = {}
    for verdict in ("confirmed", "rejected"):
        where = {"verdict": verdict, "topic": topic}
        findings = store.find(Finding, where, order=["-score"], limit=MAX_VERDICTS)
        posts = store.get_many(Post, {finding.post for finding in findings})
        taken: Counter[str] = Counter()
        for finding in findings:
            campaign = finding.campaign or finding.id
            post = posts.get(finding.post)
            if post and finding.kind == "topic" and taken[campaign] < MAX_PER_CAMPAIGN:
                taken[campaign] += 1
                text = matched_text(store, finding, post) or finding.excerpt
                examples[text] = verdict == "confirmed"
    return examples


def background(store: Store, topic: str) -> list[str]:
    """The texts of the newest stored posts, less those that the topic has flagged."""
    posts = store.find(Post, order=["-first_seen"], limit=BACKGROUND_POSTS)
    suspect = {
        finding.post
        for finding in findings_of(store, [post.id for post in posts])
        if finding.topic == topic and finding.state in ("open", "confirmed")
    }
    return list(dict.fromkeys(p.text for p in posts if p.id not in suspect and p.text.strip()))


def shipped_background() -> list[str]:
    """Ordinary posts in Chinese, English and Japanese, for a store that has few of its own."""
    lines = (files("sentinel.data") / "ordinary.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _read_table(path: str) -> Labelled:
    rows = [row for row in read_rows(path, ["text"], ["label"]) if row["text"].strip()]
    if not rows:
        raise InputError(f"{path} has no rows with a text.")
    has_labels = any(row["label"] for row in rows)
    return {row["text"]: not has_labels or _label(row) for row in rows}


def _label(row: Row) -> bool:
    label = normalise(row["label"] or "")
    if label not in YES | NO:
        raise row.error(f"the label is {label!r}; write 1 or 0, yes or no, true or false")
    return label in YES


def _read_pages(path: Path) -> Iterator[str]:
    # Extraction is slow to load, and most learning is from tables.
    from sentinel.services.reading import read_page

    pages = [path]
    if path.is_dir():
        suffixes = PAGE_SUFFIXES | {".txt", ".md"}
        pages = sorted(f for f in path.rglob("[!.]*") if f.suffix.lower() in suffixes)
        if not pages:
            raise InputError(f"{path} has no .html or .txt files.")
    for file in pages:
        text = read_text(file)
        yield (
            read_page(text, None, utc_now()).text if file.suffix.lower() in PAGE_SUFFIXES else text
        )
