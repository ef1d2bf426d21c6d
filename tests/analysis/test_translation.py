import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.search.senses import translate_query
from sentinel.analysis.translation.entries import build_table, cedict_entries, edict_entries
from sentinel.analysis.translation.translator import Translator

CHINESE = """\
# A comment /that is no entry/
銀行 银行 [yin2 hang2] /bank/CL:家[jia1]/
河岸 河岸 [he2 an4] /bank (of a river)/
堤 堤 [di1] /dike/bank/
貸款 贷款 [dai4 kuan3] /a loan/to lend/
信用 信用 [xin4 yong4] /credit/
卡 卡 [ka3] /card/
信用卡 信用卡 [xin4 yong4 ka3] /credit card/
賣 卖 [mai4] /to sell/
""".splitlines()
JAPANESE = """\
売る [うる] /(v5r,vt) (1) to sell/(v5r,vt) (2) to betray/(P)/
カジ /(n) paper mulberry/
カジノ /(n) casino/
融資(P);ローン [ゆうし] /(n,vs) {finc} loan/(P)/EntL1234567X/
""".splitlines()
TABLES = {"zh": build_table(cedict_entries(CHINESE)), "ja": build_table(edict_entries(JAPANESE))}


def translator(source, target):
    lookups = {name: lambda key, t=table: t.get(key, []) for name, table in TABLES.items()}
    return Translator(source, target, lookups)


def test_definitions_lose_their_notes_and_lead_ins():
    assert [sense.word for sense in TABLES["zh"]["贷款"]] == ["loan", "lend"]
    assert [sense.word for sense in TABLES["zh"]["银行"]] == ["bank"]
    assert [sense.word for sense in TABLES["ja"]["loan"]] == ["融資", "ローン"]


@pytest.mark.parametrize(
    ("source", "target", "text", "gloss"),
    [
        ("zh", "en", "賣銀行的信用卡 VIP", "sell bank credit card VIP"),
        ("en", "zh", "Selling the credit cards", "卖 信用卡"),
        ("ja", "en", "ローンを売ります", "loan sell"),
        ("zh", "ja", "贷款", "融資"),
        ("ja", "zh", "融資", "贷款"),
    ],
)
def test_glosses_take_the_longest_match(source, target, text, gloss):
    assert translator(source, target).gloss(text) == gloss


def senses(query, corpus):
    _, shown = translate_query(query, translator("en", "zh"), lambda wanted: corpus.get(wanted, []))
    return {translation.word: translation.senses for translation in shown}


def test_the_corpus_drops_unused_senses_and_prefers_those_seen_with_the_other_words():
    assert senses("bank loan", {"河岸": [1], "银行": [2], "贷款": [2]})["bank"] == ["银行", "河岸"]
    assert senses("bank loan", {"河岸": [1], "银行": [2], "贷款": [1]})["bank"] == ["河岸", "银行"]


def test_a_compound_that_the_corpus_lacks_is_taken_apart():
    assert senses("credit card", {"信用": [1], "卡": [1]}) == {"credit": ["信用"], "card": ["卡"]}


def test_a_short_loan_word_is_never_taken_apart():
    _, shown = translate_query("カジノ", translator("ja", "en"), lambda key: [1] * ("paper" in key))
    assert shown == []


@given(st.lists(st.text("売る ab/()[];,(P)#") | st.text()))
def test_any_lines_compile(lines):
    for parse in (cedict_entries, edict_entries):
        table = build_table(parse(lines))
        assert all(sense.needle.strip() for senses in table.values() for sense in senses)
