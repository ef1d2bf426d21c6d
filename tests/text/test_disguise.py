import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentinel.text.disguise import Undisguised, disguise_level, find_disguises, undisguise

DISGUISED = [
    ("𝐋𝐔𝐂𝐊𝐘𝟖𝟖", "styled letters", "lucky88"),
    ("𝓛𝗨𝘊𝙆𝕐❽❽", "styled letters", "lucky88"),
    ("🅻🆄🅲🅺🆈", "styled letters", "lucky"),
    ("ʟᴜᴄᴋʏ", "styled letters", "lucky"),
    ("ＬＵＣＫＹ88", "styled letters", "lucky88"),
    ("luсkу88", "mixed alphabets", "lucky88"),
    ("ᏞUCKY", "mixed alphabets", "lucky"),
    ("lu𝘤ky88", "mixed alphabets", "lucky88"),
    ("L͟U͟C͟K͟Y͟", "marked letters", "lucky"),
    ("lucky8️⃣8️⃣", "marked letters", "lucky88"),
    ("l\u200bu\u200bc\u200bk\u200by", "marked letters", "lucky"),
    ("L U C K Y 8 8", "spaced-out letters", "lucky88"),
    ("L U С К Y", "spaced-out letters", "lucky"),
    ("【L】【u】【c】【k】【y", "spaced-out letters", "lucky"),
    ("代★开★发★票", "broken-up words", "代开发票"),
]
HONEST = [
    "Tiếng Việt có nhiều dấu, và điều đó bình thường.",
    "Сегодня мы обсуждали новый iPhone и его цену.",
    "Одна опечатка: обpазом.",
    "Η γλώσσα είναι όμορφη",
    "नमस्ते दुनिया, สวัสดีครับ",
    "Let 𝑥 be the root of 𝑓, with 150μm, 470kΩ and TNFα.",
    "ＷＩＮＤＯＷＳ的安装步骤：①下载②解压③运行④重启",
    "The U.S.S.R. and S.H.I.E.L.D., options a b c d e, x + y = z + 1, rooms 1 2 3 4 5",
    "金、木、水、火、土",
    "🇫🇷🇩🇪🇮🇹 👨‍👩‍👧‍👦 1️⃣ 2️⃣ 3️⃣",
]


@pytest.mark.parametrize(("written", "style", "plain"), DISGUISED)
def test_a_disguise_is_found_and_taken_off(written, style, plain):
    text = f"Try {written} today"
    [found] = find_disguises(text)
    assert (found.style, text[found.start : found.end]) == (style, written.lstrip("【"))
    assert disguise_level(text) >= 0.8
    undisguised = Undisguised(text)
    at = undisguised.text.index(plain)
    assert undisguised.span(at, at + len(plain))[0] == found.start


@pytest.mark.parametrize("text", HONEST)
def test_honest_writing_is_no_disguise(text):
    assert find_disguises(text) == []
    assert disguise_level(text) == 0


def test_words_of_other_alphabets_stay_as_they_are():
    assert undisguise("Сорок ворон, café") == "сорок ворон, cafe"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("aB7 .★𝐀ⓑ❼🅻сΗﬁ㈱\u0301\u200b\u20e3代ア\n", max_size=30))
def test_every_span_lies_in_the_original(text):
    undisguised = Undisguised(text)
    spans = [undisguised.span(at, at + 1) for at in range(len(undisguised.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(0 <= start < end <= len(text) for _, start, end in find_disguises(text))
