"""Which labels mark the examples of a topic, and which its opposite."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

ANSWERS = {
    **dict.fromkeys("1 true t yes y 是 はい ✓ ✔ √ ○".split(), True),
    **dict.fromkeys("0 -1 false f no n 否 不是 いいえ ✗ ✘ ×".split(), False),
}
FOR = frozenset(
    """positive pos confirmed flagged relevant match on_topic spam scam fraud fraudulent phishing
    smishing advert ad promotion illegal illicit fake counterfeit pirated malicious suspicious
    harmful unsafe abuse violation 正例 正样本 正樣本 广告 廣告 垃圾 诈骗 詐騙 欺诈 违规 違規 违法
    有害 可疑 相关 黑 黑样本 スパム 詐欺 広告 迷惑 違反 該当""".split()
)
AGAINST = frozenset(
    """negative neg rejected irrelevant unrelated off_topic offtopic ham ok okay normal harmless
    benign clean safe legit legitimate legal genuine innocent ordinary neutral none other 负例
    反例 负样本 負樣本 正常 普通 无害 無害 无关 無關 合法 合规 其他 白 白样本 通常 負例 問題なし
    対象外""".split()
)
NEGATION = re.compile(r"(?:not_?|non_?|no_|非|不是?)(.+)")
# As in the heading "is_spam", the label "__label__spam" and the file "spam_examples".
FILLER = re.compile(
    r"^(?:label_|is_|是否)|_(?:examples?|samples?|posts?|texts?|messages?)$|(?:短信|帖子|内容)$"
)


def plain_label(written: str) -> str:
    label = "_".join(re.findall(r"[^\s_]+", unicodedata.normalize("NFKC", written).lower()))
    with suppress(ValueError):
        return f"{float(label.replace(',', '.')):g}"
    return label.replace("-", "_").rstrip(".。")


def side_of(label: str, topic: str) -> bool | None:
    """Whether a plain label is for the topic or against it; None if it does not say."""
    if label in ANSWERS:
        return ANSWERS[label]
    word = FILLER.sub("", label)
    if word == plain_label(topic):
        return True
    if (negated := NEGATION.fullmatch(word)) and _is_among(negated[1], {*FOR, plain_label(topic)}):
        return False
    return True if _is_among(word, FOR) else False if _is_among(word, AGAINST) else None


def positive_labels(labels: Collection[str], topic: str) -> set[str] | None:
    """Those of a column's plain labels that mark the topic; None if that is in doubt."""
    sides = {label: side_of(label, topic) for label in labels}
    others = {label for label, side in sides.items() if side is not False}
    words = others - ANSWERS.keys()
    if plain_label(topic) in words:
        return others - words | {plain_label(topic)}
    if len(words) <= 1 and None not in sides.values():
        return others
    # One label alone, or beside a word for the harmless. "2" and "maybe" beside 0 are unclear.
    if len(others) == 1 and ANSWERS.keys().isdisjoint(labels):
        return others
    return None


def _is_among(word: str, words: Collection[str]) -> bool:
    return word in words or word.removesuffix("s") in words
