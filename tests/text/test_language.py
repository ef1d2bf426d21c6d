import pytest

from sentinel.text import language_model
from sentinel.text.language import detect_language

SENTENCES = [
    ("zh", "這家店的東西很便宜"),
    ("zh", "我的 MacBook Pro 今天坏了"),
    ("zh", "这是我の小店，欢迎大家常来看看"),
    ("ja", "新作映画を激安で販売します"),
    ("ja", "ｵﾝﾗｲﾝｶｼﾞﾉ"),
    ("ko", "오늘은 날씨가 정말 좋네요"),
    ("en", "Thanks!"),
    ("en", "I think that the word 麻烦 means trouble, but you should ask someone"),
    ("de", "Das Paket kam gestern an, aber die Rechnung fehlt noch."),
    ("de", "https://example.org/the/and/you/with/this Die Rechnung fehlt leider immer noch."),
    ("ru", "Посылка пришла вчера, но счёта в ней не было."),
    ("uk", "Посилка прийшла вчора, але рахунку в ній не було."),
    ("vi", "Hôm nay trời rất đẹp nên chúng tôi đi dạo."),
    ("tr", "Bugün hava çok güzel, bu yüzden yürüyüşe çıktık."),
    ("ar", "الطقس جميل اليوم ولذلك خرجنا في نزهة."),
    ("th", "วันนี้อากาศดีมาก เราจึงออกไปเดินเล่น"),
    ("id", "Hari ini cuacanya sangat bagus, jadi kami pergi jalan-jalan."),
    ("pl", "Paczka przyszła wczoraj, ale nie było w niej rachunku."),
    (None, ""),
    (None, "12345 !!! 🙂"),
]


@pytest.mark.parametrize(("language", "text"), SENTENCES)
def test_names_the_language(language, text):
    assert detect_language(text) == language


def test_a_damaged_copy_of_the_model_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(language_model, "user_cache_path", lambda name: tmp_path / name)
    shapes = [array.shape for array in language_model._arrays()]
    [copy] = (tmp_path / "sentinel").glob("*/weights.npy")
    size = copy.stat().st_size
    copy.write_bytes(copy.read_bytes()[:1000])
    assert [array.shape for array in language_model._arrays()] == shapes
    assert copy.stat().st_size == size
    assert [array.shape for array in language_model._arrays()] == shapes
