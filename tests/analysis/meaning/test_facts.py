import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.meaning import read_facts
from sentinel.analysis.meaning.facts import MAX_FACTS
from sentinel.analysis.meaning.lexicon import word_lists
from sentinel.model.rules import PER_US_DOLLAR

LANGUAGES = st.sampled_from(["en", "zh", "ja", "de", None])


def prices(text, language):
    return [(f.value, f.currency) for f in read_facts(text, language) if f.kind == "price"]


@pytest.mark.parametrize(
    ("language", "text", "value", "currency"),
    [
        ("en", "yours for $2,450.75.", 2450.75, "USD"),
        ("en", "only $20 CAD", 20, "CAD"),
        ("en", "a $4.5 million estate", 4_500_000, "USD"),
        ("en", "up to 10k USD", 10_000, "USD"),
        ("en", "EUR 30 a year", 30, "EUR"),
        ("en", "Twenty-five bucks", 25, "USD"),
        ("en", "two hundred and fifty pounds", 250, "GBP"),
        ("en", "a dollar a title", 1, "USD"),
        ("en", "just 99 cents", 0.99, "USD"),
        ("en", "Rs. 1,50,000", 150_000, "INR"),
        ("en", "Photoshop 2024 - 5 dollars", 5, "USD"),
        ("en", "Office 2019 $5", 5, "USD"),
        ("en", "send 500 USDT", 500, None),
        ("de", "nur 1.299,50 €", 1299.5, "EUR"),
        ("de", "nur 1.500 Euro", 1500, "EUR"),
        ("fr", "1 299,50 €", 1299.5, "EUR"),
        ("zh", "一套三百五十块", 350, "CNY"),
        ("zh", "两千五百元", 2500, "CNY"),
        ("zh", "月入一万二", 12_000, "CNY"),
        ("zh", "九块九包邮", 9.9, "CNY"),
        ("zh", "十块一张", 10, "CNY"),
        ("zh", "三百一克", 300, "CNY"),
        ("zh", "二百八一包", 280, "CNY"),
        ("zh", "一点五万元", 15_000, "CNY"),
        ("zh", "额度2w", 20_000, "CNY"),
        ("zh", "壹佰贰拾圆", 120, "CNY"),
        ("zh", "CS6,50元", 50, "CNY"),
        ("zh", "售价￥１２８", 128, "CNY"),
        ("zh", "每片NT$120元", 120, "TWD"),
        ("zh", "HK$30一隻", 30, "HKD"),
        ("zh", "兩萬港幣", 20_000, "HKD"),
        ("ja", "29万8000円", 298_000, "JPY"),
        ("ja", "三百五円", 305, "JPY"),
        ("ja", "１，５００円", 1500, "JPY"),
        ("ja", "二〇〇〇円", 2000, "JPY"),
        ("ja", "¥4,000です", 4000, "JPY"),
        ("ja", "日給3万", 30_000, "JPY"),
    ],
)
def test_reads_a_price(language, text, value, currency):
    assert prices(text, language) == [(value, currency)]


@pytest.mark.parametrize(
    "text",
    [
        "PHP 8 is out",
        "5 european cities",
        "$1.2.3",
        "千万不要转账",
        "2027元旦",
        "只要3分钟",
        "只要一心",
    ],
)
def test_other_numbers_are_no_prices(text):
    assert prices(text, "en" if text.isascii() else "zh") == []


def test_a_sign_serves_one_number():
    assert prices("$5 $10, 7€ 9 pcs", "en") == [(5, "USD"), (10, "USD"), (7, "EUR")]


def test_both_ends_of_a_range_are_prices():
    assert prices("每单30-50元", "zh") == [(30, "CNY"), (50, "CNY")]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "12% weekly returns", ("rate", "returns", 12, "week")),
        ("en", "interest of 0.5 percent per day", ("rate", "interest", 0.5, "day")),
        ("en", "Open daily. Tax is 5%", ("rate", "Tax", 5, None)),
        ("zh", "日息万分之五", ("rate", "日息", 0.05, "day")),
        ("zh", "月息三分", ("rate", "月息", 3, "month")),
        ("ja", "利息は10日で3割", ("rate", "利息", 30, "10 days")),
        ("en", "3.5 grams of saffron", ("quantity", "saffron", 3.5, "g")),
        ("zh", "光盘两百张", ("quantity", "光盘", 200, "piece")),
        ("en", "a 17-year-old student", ("age", "student", 17, "year")),
        ("ja", "19歳の学生", ("age", "学生", 19, "year")),
        ("en", "I got the boxed set from a shop for $90", ("price", "set", 90, None)),
        ("zh", "這張光碟的價格是二十美元", ("price", "光碟", 20, None)),
        ("ja", "ソフトの価格は2000円です", ("price", "ソフト", 2000, None)),
    ],
)
def test_reads_kind_head_value_and_unit(language, text, expected):
    assert [(f.kind, f.head, f.value, f.unit) for f in read_facts(text, language)] == [expected]


def in_han(number):
    """The number as Chinese writes it in full, such as 一万零五十."""
    for scale, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= scale:
            high, low = divmod(number, scale)
            rest = "零" * (low < scale // 10) + in_han(low) if low else ""
            return in_han(high) + name + rest
    return "零一二三四五六七八九"[number]


@given(st.integers(1, 10**11))
def test_any_chinese_numeral_is_read_back(number):
    assert prices(f"共{in_han(number)}元。", "zh") == [(number, "CNY")]


@given(st.integers(1, 10**11))
def test_any_japanese_numeral_is_read_back(number):
    written = in_han(number).replace("零", "").replace("一十", "十").replace("一百", "百")
    assert prices(f"{written}円です", "ja") == [(number, "JPY")]


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", "'.", "\u00a0,"]), LANGUAGES)
def test_any_grouping_of_digits_is_read_back(cents, marks, language):
    written = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert prices(f"for €{written}, ok", language) == [(cents / 100, "EUR")]


@given(
    st.text("0123456789０５٣.,' 一二两十百千万亿零点块元円$€%kwİ-天分之息岁²", max_size=40),
    LANGUAGES,
)
def test_facts_of_any_text_are_in_order_and_within_it(text, language):
    end = 0
    for fact in read_facts(text, language):
        assert end <= fact.start < fact.end <= len(text)
        assert 0 <= fact.value < float("inf")
        assert fact.currency is None or fact.currency in PER_US_DOLLAR
        end = fact.end


def test_every_listed_currency_has_a_rate():
    units = word_lists("units")
    listed = {code for side in ("before", "after") for code in units[side]["price"]}
    assert {code for code in listed if code.isupper()} - PER_US_DOLLAR.keys() == {
        "BTC",
        "ETH",
        "USDT",
    }


def test_a_long_price_list_is_cut_short():
    assert len(read_facts("$5 " * 100_000, "en")) == MAX_FACTS


def test_an_endless_number_is_no_fact():
    assert read_facts("$" + "9" * 100_000, "en") == []
