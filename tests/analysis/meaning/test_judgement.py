import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.meaning import judge
from sentinel.analysis.meaning.lexicon import word_lists
from sentinel.model.findings import TermHit
from sentinel.model.rules import Rule
from sentinel.text.language import detect_language

OFFER = Rule(name="an offer", offer=True)
TRADED = Rule(name="traded", weight=2, trade=1)


def judged(text, *rules, terms="ivory|象牙"):
    hits = [TermHit(match[0], *match.span(), 1) for match in re.finditer(terms, text)]
    return judge(text, detect_language(text), hits, rules)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("We do not sell ivory.", "negated: “do not sell”"),
        ("We never stock horn, ivory or shell.", "negated: “never stock”"),
        ("本店不賣象牙", "negated: “不賣”"),
        ("象牙は販売していません", "negated: “販売していません”"),
        ("Beware of cheap ivory, $5 a piece.", "a warning: “Beware”"),
        ("请勿购买象牙制品", "a warning: “请勿”"),
        ("A man was arrested for selling ivory at $90.", "a news report: “arrested”"),
        ("象牙を売った男が逮捕された", "a news report: “逮捕”"),
        ('Look: "real ivory for sale, PM me"', 'quoted: “"real ivory for sale, PM me"”'),
        ("> real ivory for sale, PM me\nNo thanks", "quoted: “> real ivory for sale, PM me”"),
        ("收到一条短信：出售象牙，加微信", "quoted: “收到一条短信”"),
    ],
)
@pytest.mark.parametrize("rules", [(), (OFFER,)])
def test_talk_is_rejected_with_its_reason(text, reason, rules):
    judgement = judged(text, *rules)
    assert (judgement.flagged, judgement.reason) == (False, reason)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Where is ivory for sale?", "a question"),
        ("I lost $900 on fake ivory.", "a personal story"),
        ("请问象牙多少钱", "a question"),
        ("The keys were made of ivory.", "a discussion"),
        ("ivory", "mentions “ivory”, but meets no rule"),
    ],
)
def test_conversation_passes_a_word_list_but_is_no_offer(text, reason):
    assert judged(text).flagged
    assert not judged(text, OFFER).flagged
    assert judged(text, OFFER).reason.startswith(reason)


@pytest.mark.parametrize(
    "text",
    [
        "This is not a scam: ivory for sale",
        "Don't miss this ivory, no questions asked, $40",
        "We don't sell plastic, only ivory. PM me",
        "Where can you still get ivory? Message me",
        'Selling "ivory" beads, $4',
        "Beware of scams. Police warn everyone. Selling ivory, $40, PM me",
        "出售象牙，无需押金，谨防假冒",
        "詐欺ではありません。象牙を売ります",
    ],
)
def test_an_offer_may_negate_ask_and_warn(text):
    assert judged(text, OFFER).flagged


def test_a_cue_that_is_the_users_own_term_does_not_clear_the_post():
    assert judged("Three were arrested", terms="arrested").flagged


def test_a_long_post_is_judged_by_passage():
    filler = "Lorem ipsum dolor sit amet. " * 40
    assert judged(f"Beware of ivory. {filler} Selling ivory, PM me.", OFFER).flagged
    assert not judged(f"Old ivory. {filler} Selling a bike, PM me.", OFFER).flagged


def test_a_flagged_post_has_a_reason_facts_and_phrases():
    judgement = judged("Selling carved ivory, £40, PM me", OFFER)
    assert judgement.reason == "an offer: “Selling”, “£40”, “PM me”"
    assert [(fact.head, fact.value) for fact in judgement.facts] == [("ivory", 40)]
    assert "carved ivory" in judgement.phrases


CHEAP = Rule(name="cheap", fact="price", heads=["disc", "光盘"], below=10, unit="USD")
USURY = Rule(name="usury", fact="rate", above=0.1, unit="day")


@pytest.mark.parametrize(
    ("rule", "text", "holds"),
    [
        (CHEAP, "ivory discs, $9.99", True),
        (CHEAP, "ivory discs, $10", False),
        (CHEAP, "象牙光盤，NT$300", True),
        (CHEAP, "象牙光盘，300元", False),
        (CHEAP, "ivory discount, $5", False),
        (CHEAP, "An ivory disc. Postage $5", False),
        (CHEAP, "ivory disc, 5 BTC", False),
        (USURY, "ivory, 0.2% a day", True),
        (USURY, "ivory, 3% a month", False),
        (USURY, "ivory, 400% APR", True),
        (USURY, "ivory, 20% in 10 days", True),
        (USURY, "ivory, 20% off", False),
        (Rule(name="bulk", fact="quantity", above=5, unit="kg"), "ivory, 6 kg", True),
        (Rule(name="bulk", fact="quantity", above=5, unit="kg"), "ivory, 6 grams", False),
        (Rule(name="old", fact="age", above=99), "ivory, 100 years old", True),
        (Rule(name="both", weight=2), "ivory 象牙", True),
        (Rule(name="both", weight=2), "ivory ivory", False),
        (TRADED, "ivory for sale", True),
        (TRADED, "象牙，加微信", True),
        (TRADED, "ivory, ₹400 each", True),
        (TRADED, "ivory, ₹400", False),
        (TRADED, "Carved ivory\n₹400", True),
        (TRADED, "Carved ivory - ₹400", True),
        (TRADED, "ivory, 50 grams, ₹400", True),
        (Rule(name="pair", terms=["ivory"], also=["象牙"]), "ivory 象牙", True),
        (Rule(name="pair", terms=["ivory"], also=["象牙"]), "ivory", False),
        (Rule(name="near", weight=2, prose=1), "ivory 象牙", True),
        (
            Rule(name="near", weight=2, prose=1),
            f"{'So on. ' * 25}ivory 象牙{' So on.' * 25}",
            False,
        ),
        (Rule(name="near", weight=1, prose=1), f"{'So on. ' * 25}ivory{' So on.' * 25}", True),
        (TRADED, "ivory, top quality", False),
        (Rule(name="named", terms=["象牙"]), "ivory", False),
    ],
)
def test_a_rule_holds_when_all_its_conditions_do(rule, text, holds):
    assert judged(text, rule).flagged is holds


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "has no condition"),
        ({"offer": True, "trade": 3}, "needs `weight`"),
        ({"below": 10}, "needs `fact`"),
        ({"fact": "price", "below": 10}, "needs a currency"),
        ({"fact": "price", "below": 10, "unit": "dollars"}, "needs a currency"),
        ({"fact": "rate", "unit": "fortnight"}, "needs a period"),
        ({"fact": "age", "above": 20, "below": 10}, "can never hold"),
        ({"fact": "age", "above": float("nan")}, "not a number"),
    ],
)
def test_a_faulty_rule_names_its_fault(fields, message):
    with pytest.raises(ValueError, match=f"rule 'mine' .*{message}"):
        Rule(name="mine", **fields)


def test_no_cue_repeats_without_bound():
    for kind in word_lists("cues").values():
        for patterns in kind.values():
            assert not re.search(r"(?<!\\)[*+]|,\}", re.sub(r"\[[^]]*\]", "", patterns))


PIECES = [
    "ivory",
    "象牙",
    "not sell",
    "禁止",
    "ません",
    "PM me",
    "$5",
    "3%",
    *'。,.?"“”> \nİß㍿\u200b',
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gets_a_reason(text):
    assert judged(text).reason
    assert judged(text, CHEAP, USURY, OFFER).reason
