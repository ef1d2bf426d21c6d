import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.text.similarity import bands, near_duplicates, resemblance, signature

ENGLISH = "Selling the full design suite with a lifetime key, shipped the same day, only 15 dollars"
CHINESE = "出售各类正版软件光盘，价格优惠，全国包邮，货到付款，需要的朋友请尽快联系我们的客服"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ENGLISH, "WOW! " + ENGLISH.upper().replace("15", "19")),
        (CHINESE, "★" + CHINESE.replace("软件", "軟 件").replace("尽快", "马上")),
    ],
)
def test_a_reworded_advert_is_a_near_duplicate_with_a_shared_band(first, second):
    assert near_duplicates(signature(first), signature(second))
    assert set(bands(signature(first))) & set(bands(signature(second)))


def test_the_same_subject_is_not_enough():
    other = "Does the full design suite come with a lifetime key, or must I renew it every year?"
    assert not near_duplicates(signature(ENGLISH), signature(other))


def test_resemblance_estimates_the_shared_part():
    text = "".join(chr(0xAC00 + number * 7) for number in range(900))
    assert resemblance(signature(text[:600]), signature(text[300:])) == pytest.approx(
        1 / 3, abs=0.15
    )


@given(st.text())
def test_any_text_has_a_signature(text):
    assert len(signature(text)) == 128
