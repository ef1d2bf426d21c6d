"""What the headings of a word list say about its columns."""

import re
from typing import Literal

from sentinel.input_files.headings import column_name

type Role = Literal["terms", "names", "weight", "other"]

_BEFORE = (
    r"((my|our|new|main|key|search|watch|watched|bad|banned|blocked|flagged|sensitive|suspicious"
    r"|protected|other|related|list_of|english|chinese|japanese)_?)*"
)
_AFTER = r"(_?(names?|list|\d|en|zh|cn|ja|jp|to_watch|to_monitor))*"
_HEADINGS: dict[Role, str] = {
    "terms": rf"{_BEFORE}((term|word|keyword|phrase|expression|synonym|variant|translation"
    rf"|spelling)s?|alias(es)?|slang|jargon|(watch|block|black)_?list){_AFTER}"
    r"|(simplified_|traditional_)?chinese|simplified|traditional|english|japanese|korean|pinyin"
    r"|spanish|french|german|russian|portuguese|indonesian|vietnamese|thai|en|zh|cn|ja|jp"
    r"|(中文|英文|日文)?((关键|關鍵|敏感|违禁|違禁|屏蔽|禁用|监控|监测|搜索|同义|同義|近义)[词詞字]"
    r"|[词詞][语語汇彙条條组]?|短语|术语|黑话|暗语|别名|別名|变体)(列表|清单|表|库)?"
    r"|(简体|繁体|繁體)?中文|简体|繁体|繁體|英[文语語]|日[文语]|拼音|日本語|中国語"
    r"|キーワード(一覧|リスト)?|ngワード|単語|用語|語句|同義語",
    "names": rf"{_BEFORE}((brand|product|item|name|title|trademark|drug|substance|model|work"
    rf"|game|film|movie|book|app|domain|value)s?|compan(y|ies)|entry|text){_AFTER}"
    r"|(品牌|产品|產品|商品|商标|商標|药品|作品|公司|ブランド|製品)(名称|名稱|名|列表)?"
    r"|(中文|英文)?(名称|名稱)|中文名|英文名|名前|内容",
    "weight": r"weights?|weighting|scores?|points|权重|權重|分值|分数|重み|スコア",
    "other": r"id|no\.?|#|notes?|comments?|remarks?|category|group|language|description|meaning"
    r"|序号|序號|编号|备注|備註|类别|分类|说明|含义|備考",
}
HEADINGS = {role: re.compile(pattern) for role, pattern in _HEADINGS.items()}
TITLE_WORD = re.compile(
    r"\b(terms|words|keywords|list)\b|词|詞|列表|清单|一覧|リスト|[:：]$", re.IGNORECASE
)


def role_of(heading: str) -> Role | None:
    name = column_name(heading)
    return next((role for role, pattern in HEADINGS.items() if pattern.fullmatch(name)), None)


def is_title(line: str) -> bool:
    """For a first line that stands apart, one word of a list's title is enough."""
    return bool(TITLE_WORD.search(line.strip()))
