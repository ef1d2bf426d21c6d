"""Labelled texts to learn from: users' files, analysts' verdicts, and ordinary stored posts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from sentinel.errors import InputError
from sentinel.input_files import read_text
from sentinel.input_files.headings import HEADER_WITHIN_LINES, find_header, locate
from sentinel.input_files.lists import read_table
from sentinel.input_files.sheets import Line, fitted
from sentinel.model.filters import Filters
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import digest, utc_now
from sentinel.model.topics import Example
from sentinel.services.findings.history import findings_of, matched_text
from sentinel.services.posts.batches import select_posts
from sentinel.services.training.example_tables import Labelled, Labelling, read_example_table
from sentinel.store import Store
from sentinel.strategy.urls import host_of

PAGE_SUFFIXES = {".html", ".htm", ".xhtml"}
BACKGROUND_POSTS = 3000
# The best-scoring verdicts of each kind are read. Copies of one advert add little.
MAX_VERDICTS = 5000
MAX_PER_CAMPAIGN = 3


def read_examples(sources: Sequence[str], labelling: Labelling) -> Labelled:
    """Read tables and lists of texts, saved pages, and folders of pages and texts."""
    examples: Labelled = {}
    for source in sources:
        path = Path(source)
        if path.is_dir():
            examples |= _read_folder(path, labelling)
        elif path.suffix.lower() in PAGE_SUFFIXES:
            examples[_read_page(path)] = True
        else:
            examples |= read_example_table(source, labelling)
    return {text: label for text, label in examples.items() if text.strip()}


def read_listed_pages(store: Store, listing: str) -> Labelled:
    """Positive examples from a list of saved pages' paths and of crawled pages' addresses."""
    texts: list[str] = []
    addresses: dict[str, Line] = {}
    for entry, line in _listed(listing):
        if "://" in entry:
            addresses[entry] = line
        else:
            texts += map(_read_page, _pages_at(Path(listing).parent / entry))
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


def verdicts(store: Store, topic: str) -> Iterator[tuple[Finding, str]]:
    """The topic's confirmed and rejected findings, with their texts as they were when found."""
    for verdict in ("confirmed", "rejected"):
        where = {"verdict": verdict, "topic": topic}
        findings = store.find(Finding, where, order=["-score"], limit=MAX_VERDICTS)
        posts = store.get_many(Post, {finding.post for finding in findings})
        for finding in findings:
            if (post := posts.get(finding.post)) and finding.kind == "topic":
                yield finding, matched_text(store, finding, post) or finding.excerpt


def verdict_examples(store: Store, topic: str) -> Labelled:
    """The verdicts to learn from: a few of each campaign."""
    examples: Labelled = {}
    taken: Counter[tuple[str, str | None]] = Counter()
    for finding, text in verdicts(store, topic):
        if finding.carried:
            continue
        campaign = finding.campaign or finding.id, finding.verdict
        taken[campaign] += 1
        if taken[campaign] <= MAX_PER_CAMPAIGN:
            examples[text] = finding.verdict == "confirmed"
    return examples


def newest_posts(store: Store, topic: str) -> dict[str, bool | None]:
    """The texts of the newest stored posts, each with the verdict on it for this topic, if any."""
    posts = store.find(Post, order=["-first_seen"], limit=BACKGROUND_POSTS)
    judged = {
        finding.text: finding.verdict == "confirmed"
        for finding in findings_of(store, [post.id for post in posts])
        if finding.topic == topic and finding.kind == "topic" and finding.verdict
    }
    return {post.text: judged.get(post.text) for post in posts if post.text.strip()}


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


def _listed(path: str) -> Iterator[tuple[str, Line]]:
    """The entries of a list, or of a table's column `url`."""
    for sheet in read_table(path).as_list():
        header, lines = Line(sheet.name, 0, ["url"]), sheet.lines
        if (index := find_header(lines[:HEADER_WITHIN_LINES], ["url"])) is not None:
            header, *lines = lines[index:]
        at = locate(header.cells, ["url"], header.place)["url"]
        entries = ((fitted(line, header, sheet.separator)[at].strip(), line) for line in lines)
        yield from ((entry, line) for entry, line in entries if entry)


def _read_folder(folder: Path, labelling: Labelling) -> Labelled:
    """Its files are positive, but for those under a folder with a name such as `harmless`."""
    examples: Labelled = {}
    for file in _pages_at(folder):
        names = [folder.name, *file.relative_to(folder).parts[:-1]]
        examples[_read_page(file)] = all(map(labelling.by_name, names))
    if negatives := list(examples.values()).count(False):
        labelling.note(f"{negatives:,} files in {folder} are negative, by their folder's name.")
    return examples


def _pages_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    suffixes = PAGE_SUFFIXES | {".txt", ".md"}
    if not (pages := sorted(f for f in path.rglob("[!.]*") if f.suffix.lower() in suffixes)):
        raise InputError(f"{path} has no .html or .txt files.")
    return pages


def _read_page(file: Path) -> str:
    # Extraction is slow to load, and most learning is from tables.
    from sentinel.services.parsing.saved_pages import read_page

    text = read_text(file)
    return read_page(text, None, utc_now()).text if file.suffix.lower() in PAGE_SUFFIXES else text
