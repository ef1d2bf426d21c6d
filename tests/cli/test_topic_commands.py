import json
from itertools import product

import pytest
from click.testing import CliRunner

from sentinel.cli import main
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.services.ingest.steps import Ingest
from sentinel.services.topics.catalog import load_topic, topic_curve

ADVERTS = [
    f"{opening} replica {thing} for sale, {ending}"
    for opening, thing, ending in product(
        ["Cheap", "Top grade", "New"],
        ["watches", "handbags", "trainers"],
        ["mirror quality, message me", "mirror quality and free shipping"],
    )
]
CHAT = [
    f"{who} {did} {when}"
    for who, did, when in product(
        ["My brother", "The neighbour", "Our teacher"],
        ["repaired the old bicycle", "cooked a fine dinner", "lost his watch"],
        ["on Sunday.", "last winter.", "in the garden."],
    )
]
NEW_ADVERT, NEW_CHAT = "Replica belts for sale, mirror quality", "My aunt cooked dinner on Monday."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def labelled(folder):
    rows = [f'"{text}",{int(text in ADVERTS)}\n' for text in ADVERTS + CHAT]
    (folder / "rows.csv").write_text("".join(["text,label\n", *rows]))
    return "rows.csv"


def invoke(line, stdin=None):
    return CliRunner().invoke(main, line.split(), stdin, catch_exceptions=False)


def run(line, stdin=None):
    result = invoke(line, stdin)
    assert result.exit_code == 0, result.output
    return result


def rows(line, stdin=None):
    return [json.loads(row) for row in run(line, stdin).stdout.splitlines()]


def refusal(line, stdin=None):
    result = invoke(line, stdin)
    assert result.exit_code != 0
    return result.stderr


def score(topic, *texts):
    return rows(f"score --topic {topic} -", "\n".join(json.dumps({"text": t}) for t in texts))


def flags(topic, *texts):
    return [row["flagged"] for row in score(topic, *texts)]


def crawl(store, texts):
    posts = [
        Post(
            id=f"a.test|{n}", site="a.test", url=f"http://a.test/{n}", text=t, first_seen=utc_now()
        )
        for n, t in enumerate(texts)
    ]
    Ingest(store).save(posts)


def judge(store, verdict, *numbers):
    where = {"post": {"$in": [f"a.test|{number}" for number in numbers]}, "topic": "t"}
    assert store.update(Finding, where, {"verdict": verdict}) == len(numbers)


@pytest.mark.parametrize(
    "content",
    [
        "网上赌博,2.5\n代开发票\nreplica watch,1\n".encode(),
        "\ufeffTerm;Weight\r\n网上赌博;2,5\r\n代开发票;\r\nreplica watch;1\r\n\r\n".encode(),
        "# 以下是需要关注的词语\n网上赌博\t2.5\n代开发票\nreplica watch\n".encode("gbk"),
        "网上赌博,2.5\n代开发票,1\nreplica watch,1\nTotal,4.5".encode(),
        "Keyword,Score\n网上赌博,２．５\n代开发票,1\nreplica watch,1".encode(),
        "```\n网上赌博，2.5\n代开发票、replica watch。\n```".encode(),
    ],
)
def test_word_lists_are_read_as_people_save_them(folder, store, content):
    (folder / "words.csv").write_bytes(content)
    run("topic add t words.csv")
    assert load_topic(store, "t").terms == {"网上赌博": 2.5, "代开发票": 1, "replica watch": 1}


def test_score_answers_each_row_in_order():
    run("topic add t -", "赌博")
    hit, miss = score("t", "網上賭 博，註冊就送", "")
    assert hit["terms"] == [{"term": "赌博", "start": 2, "end": 5, "weight": 1}]
    assert (hit["language"], hit["topic"], hit["flagged"]) == ("zh", "t", True)
    assert (miss["topic"], miss["score"], miss["flagged"], miss["terms"]) == ("t", 0, False, [])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("[terms\n", "line 1"),
        ("treshold = 1\n[terms]\na = 1", "unknown field `treshold`"),
        ("[terms]\na = 'high'", "Expected `float`"),
        ("[terms]\na = nan", "not a number"),
        ("threshold = 0\n[terms]\na = 1", "above 0"),
        ("", "no terms"),
        ("[terms]\n' ' = 1", "empty"),
        (f"[terms]\n{'a' * 300} = 1", "longer than 200"),
        ("[terms]\na = 1\n[synonyms]\nb = ['c']", "'b' has synonyms"),
        ("[terms]\na = 1\n[[rules]]\nname = 'r'\nterms = ['b']", "asks for 'b'"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_topic_file_is_refused_with_its_cause(folder, source, cause):
    (folder / "t.toml").write_text(source)
    assert cause in refusal("topic add t t.toml")
    assert "no topic 't'" in refusal("topic show t")


def test_other_mistakes_are_named():
    assert "line 2: the weight of 'b' is 'x'" in refusal("topic add t -", "a,1\nb,x")
    assert "cannot name a topic" in refusal("topic add a,b -", "word")
    assert "Known: counterfeits, drugs" in refusal("score --topic nothing -", "")
    assert "line 3: column label has the labels '1', 'maybe'" in refusal(
        "topic learn t -", "text,label\na,1\nb,maybe"
    )
    assert "at least 2 positive" in refusal("topic learn gambling")
    assert "both labels" in refusal("topic evaluate gambling")
    assert "is shipped" in refusal("topic remove gambling")


def test_versions_keep_the_text_as_it_was_written(folder, any_store):
    first = "# Ours\n[terms]\ndice = 1  # six sides\n"
    (folder / "t.toml").write_text(first)
    run("topic add t t.toml")
    run("topic add t t.toml")
    run("topic accept t cards --weight 3")
    assert [row["version"] for row in rows("topic history t")] == [2, 1]
    assert run("topic show t --version 1").stdout == first
    assert "# six sides" in run("topic show t").stdout
    assert load_topic(any_store, "t").terms == {"cards": 3, "dice": 1}


def test_a_stored_topic_replaces_a_shipped_one_until_it_is_removed():
    def gambling():
        return next(row for row in rows("topic list") if row["name"] == "gambling")

    shipped = gambling()
    run("topic add gambling - --replace", "dice")
    assert gambling().items() >= {"origin": "stored", "version": shipped["version"] + 1}.items()
    run("topic remove gambling")
    assert gambling() == shipped


@pytest.mark.parametrize("options", ["", "--method frequency --cutoff 0.95", "--precision 0.99"])
def test_a_learnt_topic_explains_what_it_flags(labelled, options):
    assert "18 positive and 27 negative" in run(f"topic learn t {labelled} {options}").stderr
    advert, chat, empty = score("t", NEW_ADVERT, NEW_CHAT, "")
    assert [row["flagged"] for row in (advert, chat, empty)] == [True, False, False]
    words = {NEW_ADVERT[hit["start"] : hit["end"]] for hit in advert["terms"] if hit["weight"] > 0}
    assert {"Replica", "mirror"} <= words


def test_a_learnt_topic_moves_to_another_name_as_a_file(folder, labelled):
    run(f"topic learn t {labelled}")
    (folder / "copy.toml").write_text(run("topic show t").stdout)
    run("topic add copy copy.toml")
    assert score("copy", NEW_ADVERT)[0]["score"] == score("t", NEW_ADVERT)[0]["score"]


def test_learning_keeps_the_terms_that_people_wrote(store, labelled):
    run("topic add t -", "走私,1.5")
    run(f"topic learn t {labelled}")
    topic = load_topic(store, "t")
    assert (topic.terms, topic.threshold) == ({"走私": 1.5}, 1)
    assert flags("t", NEW_ADVERT, NEW_CHAT, "出售走私手表") == [True, False, True]


def test_evaluate_prints_and_plots_the_curve(folder, store, labelled):
    run(f"topic learn t {labelled}")
    curve = rows("topic evaluate t --svg curve.svg")
    assert len(curve) == len(topic_curve(store, "t"))
    [in_use] = [row for row in curve if row["in_use"]]
    assert (in_use["threshold"], in_use["f1"]) == pytest.approx(
        (load_topic(store, "t").threshold, 1), abs=0.03
    )
    assert "<polyline" in (folder / "curve.svg").read_text()
    run("topic add list -", "watch")
    [in_use] = [row for row in rows(f"topic evaluate list {labelled}") if row["in_use"]]
    assert in_use["recall"] == 0.3333


def test_example_pages_are_set_against_stored_posts(folder, store):
    crawl(store, CHAT)
    (folder / "pages").mkdir()
    for number, text in enumerate(ADVERTS[::2]):
        (folder / f"pages/{number}.html").write_text(f"<body><p>{text}</p></body>")
    assert "from 9 positive" in run("topic learn t pages").stderr
    assert flags("t", NEW_ADVERT, NEW_CHAT) == [True, False]


def test_stored_posts_on_the_topic_are_not_learnt_as_ordinary(folder, store):
    copies = [f"{NEW_ADVERT}, lot {number}" for number in range(40)]
    crawl(store, [*CHAT, *copies])
    run("topic learn t -", "\n".join(["text", *ADVERTS]))
    assert flags("t", copies[0], NEW_CHAT) == [True, False]


def test_stored_posts_show_what_the_negative_examples_leave_out(store):
    def link(text, number):
        return f"{text} http://www.shop{number}.test/"

    crawl(store, [link(text, 1000 + n) for n, text in enumerate(CHAT)])
    table = [{"text": link(text, 5000 + n), "label": 1} for n, text in enumerate(ADVERTS)]
    table += [{"text": text, "label": 0} for text in CHAT]
    run("topic learn t -", json.dumps(table))
    assert flags("t", link(NEW_ADVERT, 7000), link(NEW_CHAT, 4321)) == [True, False]


def test_shipped_posts_stand_in_while_none_is_stored():
    table = [{"text": text, "label": 1} for text in ADVERTS]
    table += [{"text": f"今天{n}号，天气不错", "label": 0} for n in range(120)]
    assert "Too few posts are stored" in run("topic learn t -", json.dumps(table)).stderr
    advert, post = score("t", NEW_ADVERT, "Sorry for the late reply, and thanks for the message.")
    assert (advert["flagged"], post["flagged"]) == (True, False)
    assert "an ordinary post" in post["reason"]


def test_a_list_names_saved_and_crawled_pages(folder, store):
    crawl(store, [*ADVERTS[:2], *CHAT])
    (folder / "saved.txt").write_text(ADVERTS[5])
    (folder / "list.txt").write_text("http://a.test/0\nhttp://a.test/1\nsaved.txt\n")
    assert "from 3 positive" in run("topic learn t --pages list.txt").stderr
    (folder / "list.txt").write_text("http://a.test/999\n")
    assert "line 1: http://a.test/999 is not stored" in refusal("topic learn t --pages list.txt")


def test_a_topic_starts_from_a_description():
    run("topic describe t -", "Offers of replica watches and counterfeit handbags.")
    assert flags("t", ADVERTS[0], *CHAT[-3:]) == [True, False, False, False]


def test_verdicts_feed_the_next_learning(store, labelled):
    museum = "Museum replica watches for sale in the gift shop, mirror quality"
    run(f"topic learn t {labelled}")
    crawl(store, [museum])
    judge(store, "rejected", 0)
    assert "28 negative examples, 1 of them verdicts" in run("topic learn t").stderr
    assert flags("t", museum, ADVERTS[0]) == [False, True]


def test_confirmed_findings_suggest_terms(store):
    run("topic add t -", "replica")
    crawl(store, [ADVERTS[0], ADVERTS[9], ADVERTS[16], *CHAT])
    assert rows("topic suggest t") == []
    judge(store, "confirmed", 0, 1, 2)
    suggestions = rows("topic suggest t")
    assert suggestions[0] == {"term": "mirror quality", "weight": 0.5, "confirmed": 3, "others": 0}
    assert not any("replica" in row["term"] for row in suggestions)


def test_rescore_shows_and_applies_changes_and_keeps_verdicts(any_store):
    def state():
        return {f.post[-1]: f.state for f in any_store.find(Finding, {"topic": "t"})}

    run("topic add t -", "dice")
    crawl(any_store, ["red dice", "blue dice", "marked cards", "hello"])
    judge(any_store, "confirmed", 1)
    run("topic add t -", "cards")
    trial = rows("rescore t --dry-run")
    assert [(row["change"], row["post"][-1]) for row in trial] == [("gained", "2"), ("lost", "0")]
    assert state() == {"0": "open", "1": "confirmed"}
    assert rows("rescore t") == trial
    assert state() == {"1": "confirmed", "2": "open"}
    assert rows("rescore") == []
    assert [hit["url"][-1] for hit in rows("search marked --topic t")[0]["hits"]] == ["2"]
    run("topic remove t")
    run("rescore")
    assert state() == {"1": "confirmed"}


@pytest.mark.parametrize(
    "command", ["add fraud -", "describe fraud -", "learn fraud rows.csv --method frequency"]
)
def test_a_shipped_topic_is_not_dropped_unasked(store, labelled, command):
    run("topic accept fraud replica")
    edited = load_topic(store, "fraud")
    assert "give --replace" in refusal(f"topic {command}", "Offers of replica watches")
    assert load_topic(store, "fraud") == edited
    run(f"topic {command} --replace", "Offers of replica watches")
    assert not load_topic(store, "fraud").rules
    run(f"topic {command}", "Offers of replica bags")


@pytest.mark.parametrize("topic", ["drugs", "fraud", "gambling", "lending", "piracy"])
@pytest.mark.parametrize("weight", [7, 20])
def test_a_term_added_to_a_shipped_topic_flags_its_offers(topic, weight):
    assert "Warning" not in run(f"topic accept {topic} zorblat --weight {weight}").stderr
    texts = "Zorblat for sale, message me on WhatsApp +44 7700 900123", "Is zorblat legal?"
    assert flags(topic, *texts) == [True, False]


def test_a_term_that_no_rule_can_use_is_pointed_out():
    source = "[terms]\ndice = 1\ncards = 1\n[[rules]]\nname = 'r'\nterms = ['dice']"
    assert "Warning: 'cards' flags nothing by itself" in run("topic add t -", source).stderr


def test_a_known_term_takes_a_new_weight(store):
    run("topic accept gambling casino zorblat --weight 9")
    run("topic accept gambling casino")
    assert load_topic(store, "gambling").terms.items() >= {"casino": 9, "zorblat": 9}.items()
    assert '"casino" = 9.0  # a game of chance' in run("topic show gambling").stdout


def test_unclear_labels_are_settled_by_an_option():
    table = "\n".join(["text,pile", *(f'"{t}",{"AB"[t in CHAT]}' for t in ADVERTS + CHAT)])
    assert "--positive" in refusal("topic learn t -", table)
    assert "18 positive and 27 negative" in run("topic learn t - --positive A", table).stderr
    assert "18 positive and 27" in run("topic evaluate t - --positive a", table).stderr


def test_a_word_list_of_weights_alone_is_refused(tmp_path):
    (tmp_path / "words.csv").write_text("Weight\n1\n0.5\n")
    result = CliRunner().invoke(main, "topic add fakes words.csv")
    assert (result.exit_code, "none of terms" in result.output) == (1, True)
