"""Lists of sites: addresses alone, or a table with a column for each option."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sentinel.errors import InputError
from sentinel.input_files.headings import HEADER_WITHIN_LINES, column_name, locate, positions
from sentinel.input_files.lists import chosen_sheets, read_table
from sentinel.input_files.sheets import Line, Note, Sheet, fitted, unheard
from sentinel.model.arguments import complete_url, looks_like_address
from sentinel.model.sites import SiteKind
from sentinel.services.sites.config import SITE_ARGUMENTS, Added, check_site, watch_site
from sentinel.store import Store

KINDS: dict[str, SiteKind] = {
    **dict.fromkeys(["forum", "bbs", "board", "论坛", "論壇", "掲示板", "フォーラム"], "forum"),
    **dict.fromkeys(["site", "website", "ordinary_site", "网站", "網站", "站点", "サイト"], "site"),
}
ADDRESS_HEADING = re.compile(
    r"(.*_)?(url|address(es)?|link|(web_?)?site|forum|domain|host(_?name)?|homepage)s?"
    r"|.{0,4}(网址|網址|地址|链接|連結|域名|网站|網站|论坛|アドレス|サイト)"
)
# As in read.php?1,2 and index.php/topic,12.0.html, whose commas separate no cells.
GOES_ON = re.compile(r"\S*(?:\?\S*[,;]|/\w+,(?=\d))")
BETWEEN_ENTRIES = re.compile(r"[\s，；、|]+")
BETWEEN_TOPICS = re.compile(r"[\s,;，；、|/]+")


@dataclass(slots=True)
class ListedSite:
    line: Line
    url: str
    kind: SiteKind | None = None
    arguments: dict[str, str] = field(default_factory=dict)


def read_sites(path: str, note: Note = unheard) -> list[ListedSite]:
    table = read_table(path)
    listed: list[ListedSite] = []
    for sheet in chosen_sheets(table.as_list(), _has_addresses, note):
        index = _header_index(sheet.lines)
        listed += _bare(sheet, note) if index is None else _headed(sheet, index, note)
    if not listed:
        raise InputError(f"{table.name} holds no web address.")
    for site in listed:
        for name in {"cookies", "login"} & site.arguments.keys():
            site.arguments[name] = str(Path(path).parent / Path(site.arguments[name]).expanduser())
    return listed


def watch_listed(store: Store, listed: Sequence[ListedSite]) -> list[Added]:
    """All of them or, if one cannot be watched, none."""
    check_listed(store, listed)
    with store.batch():
        return [watch_site(store, row.url, row.kind, row.arguments) for row in listed]


def check_listed(store: Store, listed: Sequence[ListedSite]) -> None:
    for row in listed:
        try:
            check_site(store, row.url, row.kind, row.arguments)
        except InputError as error:
            raise row.line.error(str(error)) from error


def _has_addresses(sheet: Sheet) -> bool:
    return any(looks_like_address(cell) for line in sheet.lines for cell in line.cells)


def _header_index(lines: Sequence[Line]) -> int | None:
    """The last line with a heading for addresses before the first one that stands under it."""
    found = None
    for index, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        if not any(map(looks_like_address, line.cells)):
            found = index if _address_columns(line) else found
        # Details of an export may name its source, but not in the first column.
        elif found is not None or looks_like_address(line.cells[0]):
            break
    return found


def _address_columns(header: Line) -> list[int]:
    names = map(column_name, header.cells)
    others = [at for at, name in enumerate(names) if ADDRESS_HEADING.fullmatch(name)]
    return positions(header.cells, "url") or others


def _headed(sheet: Sheet, index: int, note: Note) -> Iterator[ListedSite]:
    header, body = sheet.lines[index], sheet.lines[index + 1 :]
    if len(header.cells) == 1:
        yield from _bare(Sheet(name=sheet.name, lines=body, separator=sheet.separator), note)
        return
    address = max(
        _address_columns(header),
        key=lambda at: sum(looks_like_address(li.cell(at)) + ("://" in li.cell(at)) for li in body),
    )
    located = locate(header.cells, ["kind", *SITE_ARGUMENTS], header.place)
    read = {address, *located.values()}
    if ignored := [cell for at, cell in enumerate(header.cells) if at not in read and cell.strip()]:
        note(f"Ignored columns: {', '.join(ignored)}. `sentinel site add --help` has the options.")
    for line in body:
        cells = [cell.strip() for cell in fitted(line, header, sheet.separator)]
        given = {name: cells[at] for name, at in located.items() if cells[at]}
        kind = given.pop("kind", None)
        if kind and column_name(kind) not in KINDS:
            raise line.error(f"the kind is {kind!r}; write forum or site")
        if "topics" in given:
            given["topics"] = BETWEEN_TOPICS.sub(",", given["topics"])
        url = _url(line, cells[address])
        yield ListedSite(line, url, KINDS[column_name(kind)] if kind else None, given)


def _bare(sheet: Sheet, note: Note) -> Iterator[ListedSite]:
    """Each address on a line is a site. Lines above the first are a title."""
    ignored: list[str] = []
    has_begun = False
    for line in sheet.lines:
        cells = _rejoined(line.cells, sheet.separator)
        words = [word for cell in cells for word in BETWEEN_ENTRIES.split(cell.split(" #")[0])]
        addresses = [word for word in words if looks_like_address(word)]
        # Beside a whole address, "Example.org" is its name.
        addresses = [word for word in addresses if "://" in word] or addresses
        if not addresses and has_begun:
            _url(line, " ".join(cells))
        has_begun |= bool(addresses)
        kinds = {cell: KINDS.get(column_name(cell)) for cell in cells}
        kind = next(filter(None, kinds.values()), None)
        ignored += (c.strip() for c in cells if c.strip() not in ("", *addresses) and not kinds[c])
        yield from (ListedSite(line, _url(line, address), kind) for address in addresses)
    if ignored:
        note(
            f"Only addresses were read from {', '.join(map(repr, ignored[:3]))[:200]}"
            f"{' and more' * (len(ignored) > 3)}. Options need a header, such as url,kind,topics."
        )


def _rejoined(cells: list[str], separator: str) -> list[str]:
    joined = cells[:1]
    for cell in cells[1:]:
        is_own = cell[:1].isspace() or "://" in cell or column_name(cell) in KINDS
        longer = joined[-1].strip() + separator + cell
        if separator in {",", ";"} and not is_own and GOES_ON.match(longer):
            joined[-1] = longer
        else:
            joined.append(cell)
    return joined


def _url(line: Line, text: str) -> str:
    try:
        return complete_url(text)
    except InputError as error:
        raise line.error(str(error)) from error
