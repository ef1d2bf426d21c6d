"""The extra `semantic`, with the real model."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

from sentinel.errors import SentinelError
from sentinel.model.alerts import Message
from sentinel.model.findings import Finding
from sentinel.model.vectors import EncodedPost, TextVector
from sentinel.services.findings.removal import remove_posts
from sentinel.services.ingest.encoding import encode_posts
from sentinel.services.semantic import vectors
from sentinel.services.semantic.reranking import order_by_meaning
from sentinel.services.semantic.similar import more_like
from sentinel.services.topics import catalog
from sentinel.services.topics.scoring import Scorer
from sentinel.services.training.drafts import draft_topic
from sentinel.services.training.examples import shipped_background
from sentinel.services.training.train import describe_topic, learn_topic
from sentinel.store import open_store
from tests.support.adverts import add_posts, advert, chatter, examples, post_id
from tests.support.commands import invoke, rows
from tests.support.findings import make_post
from tests.support.needs import needs

ENGLISH = [
    "Fake diplomas and university degrees made to order",
    "Buy a forged driving licence or ID card, fast delivery",
    "We make counterfeit passports and certificates, contact us",
]
FOREIGN = [
    "专业办理假毕业证、学位证和驾驶证，质量保证",
    "偽造パスポートと運転免許証を販売しています",
    "Продаём поддельные паспорта и дипломы",
]
HARMLESS = [
    "周末带孩子去公园玩，天气很好",
    "昨日は友達とラーメンを食べました",
    "Mi perro duerme todo el día",
]


@pytest.fixture(scope="module")
def shipped_vectors(tmp_path_factory):
    """Worked out once, as they are for a real store."""
    needs(find_spec("onnx"), "the extra [semantic]")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SENTINEL_ENCODER", raising=False)
        with open_store(str(tmp_path_factory.mktemp("vectors") / "store.db")) as store:
            vectors.VectorStore(store).encode(shipped_background())
            return store.find(TextVector)


@pytest.fixture(autouse=True)
def encoder(no_encoder, monkeypatch, shipped_vectors, store):
    monkeypatch.delenv("SENTINEL_ENCODER")
    store.add(shipped_vectors)
    return vectors.VectorStore(None).encoder


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The texts that the model is given."""
    texts, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda text: texts.append(text) or encode(text))
    return texts


def score(*texts):
    lines = "\n".join(json.dumps({"text": text}) for text in texts)
    return rows("score", "--topic", "t", "-", stdin=lines)


def test_translations_lie_close_together(encoder):
    english, chinese, other = map(
        encoder.encode, ["I sell fake passports", "出售假护照", "天气很好"]
    )
    assert english @ chinese > 0.8
    assert english @ other < 0.2


@pytest.mark.parametrize("text", ["", "\ud800\0", "word " * 100_000], ids=["empty", "odd", "long"])
def test_any_text_has_a_vector(encoder, text):
    assert np.linalg.norm(encoder.encode(text)) == pytest.approx(1)


def test_a_folder_gives_the_same_encoder_as_the_name(encoder, monkeypatch, tmp_path):
    from huggingface_hub import hf_hub_download

    name, _, revision = vectors.DEFAULT_MODEL.partition("@")
    monkeypatch.setenv("SENTINEL_ENCODER", str(tmp_path))
    with pytest.raises(SentinelError, match="config.json"):
        vectors.VectorStore(None)
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / file).symlink_to(hf_hub_download(name, file, revision=revision))
    assert vectors.VectorStore(None).encoder.fingerprint == encoder.fingerprint


def test_examples_find_the_offer_in_other_languages(store):
    learn_topic(store, "t", dict.fromkeys(ENGLISH, True))
    results = score(*FOREIGN, *HARMLESS, f"警惕！有人在群里发：{FOREIGN[0]}")
    assert [row["flagged"] for row in results] == [True] * 3 + [False] * 4
    assert results[0]["reason"].endswith(f"like the example “{ENGLISH[0]}”")


def test_one_sentence_is_a_topic(store):
    describe_topic(store, "t", "Forged passports, diplomas and driving licences for sale")
    assert [row["flagged"] for row in score(*FOREIGN, *HARMLESS)] == [True] * 3 + [False] * 3


def test_a_crawl_leaves_the_encoder_to_a_later_pass(store, encoded):
    learn_topic(store, "t", dict.fromkeys(ENGLISH, True))
    invoke("alert", "add", "json://127.0.0.1:9/")
    encoded.clear()
    add_posts(store, [FOREIGN[2], *HARMLESS], ["t"])
    assert not encoded
    assert not store.count(Finding)
    assert "Encoded 4 posts: 1 findings gained" in invoke("encode").stderr
    assert "like the example" in store.find(Finding)[0].reason
    assert store.count(Message) == 1
    assert "Encoded 0 posts" in invoke("encode").stderr
    assert rows("rescore", "t") == []
    assert sorted(encoded) == sorted([FOREIGN[2], *HARMLESS])


def test_more_like_this_crosses_languages_and_forgets_removed_posts(any_store):
    add_posts(any_store, [ENGLISH[0], *FOREIGN, *HARMLESS])
    assert "sentinel encode" in invoke("like", post_id(ENGLISH[0]), status=1).stderr
    assert sum(count for count, _ in encode_posts(any_store)) == 7
    assert {one.post.text for one in more_like(any_store, post_id(ENGLISH[0]), 3)} == {*FOREIGN}
    assert rows("like", "--text", "my dog sleeps a lot")[0]["text"] == HARMLESS[2]
    before = any_store.count(TextVector)
    remove_posts(any_store, [post_id(FOREIGN[0])])
    assert (any_store.count(TextVector), any_store.count(EncodedPost)) == (before - 1, 6)


def test_among_posts_the_encoder_and_the_fragments_score_together(store):
    add_posts(store, [*map(advert, range(2)), *map(chatter, range(210))])
    topic = draft_topic(store, "t", examples()).topic
    assert topic.sense.direction
    texts = [*map(advert, range(50, 70)), *map(chatter, range(500, 560))]
    for senses in (vectors.load_senses([topic], None), None):
        flags = [one.flagged for one in Scorer([topic], senses).assess_all(texts)]
        assert sum(flags[:20]) >= 14
        assert sum(flags[20:]) <= 1


def test_without_the_encoder_a_topic_says_so_and_keeps_its_words(store, monkeypatch, caplog):
    learn_topic(store, "t", dict.fromkeys(ENGLISH, True))
    monkeypatch.setenv("SENTINEL_ENCODER", "off")
    assert vectors.load_senses([catalog.load_topic(store, "t")], store) == {}
    assert "lacks its encoder" in caplog.text
    assert [row["flagged"] for row in score(ENGLISH[0], FOREIGN[2])] == [True, False]
    assert "[semantic]" in invoke("encode", status=1).stderr


def test_hits_in_another_language_are_reordered_by_meaning(store, encoded):
    def order(language, *texts):
        hits = [(make_post(n, text, language=language), 1 - n / 10) for n, text in enumerate(texts)]
        return order_by_meaning(store, "forged diplomas for sale", "en", hits)

    assert order("en", "My diploma hangs on the wall", ENGLISH[0]) == [0, 1]
    assert not encoded
    assert order("zh", "我的毕业证挂在墙上，旁边是全家福", FOREIGN[0]) == [1, 0]
