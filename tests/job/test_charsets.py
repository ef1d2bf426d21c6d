"""A page is read rightly although its header or its markup names the wrong charset."""

import pytest
from scrapy.http import HtmlResponse

from sentinel.job.responses import to_fetched

TEXTS = {
    "gbk": "上周我把水壶放在梯子旁边，现在灯笼和新的木桶一样好用，大家觉得怎么样？",
    "big5": "上週我把水壺放在梯子旁邊，現在燈籠和新的木桶一樣好用，大家覺得怎麼樣？",
    "shift_jis": "先週はしごの横にやかんを置きました。今では新しい樽と同じくらい使えます。",
    "euc-jp": "先週はしごの横にやかんを置きました。今では新しい樽と同じくらい使えます。",
    "windows-1251": "На прошлой неделе я оставил чайник возле лестницы, и теперь он как новый.",
    "windows-1252": "La semaine dernière, j'ai laissé la théière près de l'échelle, à côté du mât.",
    "utf-8": "上周我把水壶放在梯子旁边，现在灯笼和新的木桶一样好用，大家觉得怎么样？",
}


def read(charset, header, markup=None, stray=b""):
    meta = f'<meta charset="{markup}">' if markup else ""
    body = f"{meta}<p>{TEXTS[charset] * 3}</p>".encode(charset) + stray
    headers = {"Content-Type": f"text/html; charset={header}"}
    return to_fetched(HtmlResponse("http://forum.test/", body=body, headers=headers)).text


@pytest.mark.parametrize("charset", TEXTS)
@pytest.mark.parametrize("other", ["utf-8", "iso-8859-1", "gbk"])
def test_either_declaration_may_be_the_wrong_one(charset, other):
    assert TEXTS[charset] in read(charset, header=other, markup=charset)
    assert TEXTS[charset] in read(charset, header=charset, markup=other)


@pytest.mark.parametrize("charset", TEXTS)
@pytest.mark.parametrize("markup", [None, "utf-8"])
def test_a_page_that_only_claims_to_be_utf_8(charset, markup):
    assert TEXTS[charset] in read(charset, "utf-8", markup)


@pytest.mark.parametrize("claimed", ["iso-8859-1", "gbk", "shift_jis"])
def test_utf_8_under_another_name(claimed):
    assert TEXTS["utf-8"] in read("utf-8", claimed, claimed)


@pytest.mark.parametrize("charset", TEXTS)
def test_a_character_cut_in_two_changes_nothing(charset):
    assert TEXTS[charset] in read(charset, charset, stray=b"\xe4<p>")
    assert TEXTS[charset] in read(charset, "iso-8859-1", charset, stray=b"\xe4<p>")
