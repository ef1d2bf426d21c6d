"""What people call the columns that Sentinel reads, and which line of a file names them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from sentinel.errors import InputError
from sentinel.input_files.sheets import Line

HEADER_WITHIN_LINES = 20
LONGEST_HEADING = 60
# As in "Budget (requests a day)" and "Address:".
REMARK = re.compile(r"(?:[(\[][^)\]]*[)\]]|[:*]+)\s*$")
_OTHER_NAMES = {
    "text": r"((post|message|comment|sms|ad|advert|example|sample|full|raw)_?)?"
    r"(texts?|contents?|body)|messages?|sentences?|examples?|samples?"
    r"|(短信|帖子|消息|评论|广告|样本|文本|投稿)?(内容|內容|文本|正文)|短信|样本|本文|テキスト",
    "label": r"labels?|class|category|type|verdict|target|tag|flag|classification|y"
    r"|标签|標籤|标注|标记|类别|類別|分类|分類|类型|類型|判定|ラベル|カテゴリー?|区分|種別",
    "id": r"编号|編號",
    "url": r"网址|網址|链接|連結|鏈接",
    "title": r"标题|標題|タイトル|件名",
    "author": r"作者|发帖人|發帖人|用户名|用户|用戶|投稿者",
    "posted_at": r"(发布|发帖|发表|發布|發佈|發表|投稿)?(时间|時間|日期|日時)|日付",
    "query": r"queries|search(_terms?)?|keywords?|查询|查詢|搜索词|关键[词字]|關鍵[詞字]|検索語",
    "seed": r"original|原文",
    "kind": r"(site_)?(kind|type)|类型|類型|种类|種類|種別",
    "topics": r"topic|主题|主題|トピック",
    "timezone": r"time_zone|tz|时区|時區|タイムゾーン",
    "budget": r"requests_(a|per)_day|预算|預算",
    "cookies": r"cookie",
}
OTHER_NAMES = {column: re.compile(names) for column, names in _OTHER_NAMES.items()}


@lru_cache(maxsize=1024)
def _plain_name(heading: str) -> str:
    plain = unicodedata.normalize("NFKC", heading).strip().strip('"').lower()
    return "_".join(REMARK.sub("", plain).replace("-", " ").split())


def column_name(heading: str) -> str:
    """`Posted at` is `posted_at`."""
    return _plain_name(heading[:LONGEST_HEADING])


def positions(headings: Sequence[str], column: str) -> list[int]:
    """Where the column may be: under its own name or, failing that, under another."""
    names = list(map(column_name, headings))
    if own := [position for position, name in enumerate(names) if name == column]:
        # "Text" beside "Text (translated)".
        return [position for position in own if not REMARK.search(headings[position])] or own
    other = OTHER_NAMES.get(column)
    return [position for position, name in enumerate(names) if other and other.fullmatch(name)]


def locate(headings: Sequence[str], columns: Sequence[str], place: str) -> dict[str, int]:
    """The position of each of the columns that is there."""
    located = {}
    for column in columns:
        found = positions(headings, column)
        if len(found) > 1:
            rivals = " and ".join(repr(headings[position].strip()) for position in found)
            raise InputError(f'{place}: {rivals} could each be the column "{column}". Rename one.')
        if found:
            located[column] = found[0]
    return located


def find_header(
    lines: Sequence[Line], required: Sequence[str], optional: Sequence[str] = ()
) -> int | None:
    """The first line that has the required columns by their own names, or else the best one.

    Other names are everyday words. Under a line of text, it takes two of them to make a header.
    """
    numbers = {line.number for line in lines}
    best, most = None, 0
    for index, line in enumerate(lines):
        if set(required) <= set(map(column_name, line.cells)):
            return index
        if all(positions(line.cells, column) for column in required):
            known = sum(bool(positions(line.cells, column)) for column in (*required, *optional))
            if known > most and (known > 1 or line.number - 1 not in numbers):
                best, most = index, known
    return best
