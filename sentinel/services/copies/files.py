"""Texts and saved pages in files: reading them as works, and comparing them."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from sentinel.analysis.jaccard import Likeness, count_terms
from sentinel.analysis.reuse.comparison import Seed
from sentinel.analysis.reuse.tokens import Tokens
from sentinel.errors import InputError
from sentinel.extract.article import extract_article
from sentinel.extract.html.document import Document
from sentinel.input_files import read_text
from sentinel.model.record import utc_now
from sentinel.model.similar import Profile
from sentinel.services.parsing.profiles import read_document

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
SUFFIXES = (".txt", ".text", ".md", *HTML_SUFFIXES)
OTHER_FORMATS = (".doc", ".docx", ".epub", ".odt", ".pdf", ".rtf")
LONGEST_TEXT = 3_000_000
# A saved page's own address is unknown, so relative links count as those of one site.
SAVED_PAGE = "http://saved.invalid/"


def work_files(path: Path) -> list[tuple[str, Path]]:
    """A file, or the documents in a folder, each with the name that its work would have."""
    if not path.is_dir():
        return [(path.stem, path)]
    found = [
        (relative.with_suffix("").as_posix(), path / relative)
        for relative in sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        if relative.suffix.lower() in SUFFIXES + OTHER_FORMATS
        and not any(part.startswith(".") for part in relative.parts)
    ]
    if not found:
        raise InputError(f"{path} holds no file that ends in {', '.join(SUFFIXES)}")
    return found


def read_work(path: Path) -> str:
    """A file's text or, of a page, its main text."""
    if path.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"Cannot read {path}. Save it as plain text or as HTML.")
    text = read_text(path)
    if _is_html(path, text):
        text = extract_article(_document(path, text), utc_now()).text
    if not text.strip():
        raise InputError(f"{path} has no text")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"{path} has more than {LONGEST_TEXT:,} characters. Split it into parts.")
    return text


def compare_texts(seed: str, text: str) -> dict[str, Any]:
    if max(len(seed), len(text)) > LONGEST_TEXT:
        raise InputError(f"A text has more than {LONGEST_TEXT:,} characters")
    row = asdict(_prepared(seed).compare(Tokens(text)))
    for passage in row["passages"]:
        passage["seed"] = seed[passage["seed_start"] : passage["seed_end"]]
        passage["text"] = text[passage["start"] : passage["end"]]
    return row


def compare_files(seed: Path, other: Path) -> dict[str, Any]:
    """Like `compare_texts`, with the two Jaccard scores."""
    row = compare_texts(read_work(seed), read_work(other))
    likeness, page = Likeness([_profile(seed)]), _profile(other)
    likeness.see(page)
    likeness.reweigh()
    scores = likeness.score(page)
    return row | {"link_score": round(scores.links, 4), "term_score": round(scores.terms, 4)}


# Rows often compare one seed with many texts.
_prepared = lru_cache(8)(Seed)


def _profile(path: Path) -> Profile:
    text = read_text(path)
    if _is_html(path, text):
        return read_document(_document(path, text)).profile
    return Profile(url=SAVED_PAGE, terms=count_terms(text))


def _document(path: Path, html: str) -> Document:
    try:
        return Document(html, SAVED_PAGE)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _is_html(path: Path, text: str) -> bool:
    opening = text[:100].lstrip().lower()
    return path.suffix.lower() in HTML_SUFFIXES or opening.startswith(("<!doctype html", "<html"))
