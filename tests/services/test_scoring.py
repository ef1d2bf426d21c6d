import pytest

from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.topics import parse_topic
from sentinel.services.topics.scoring import Scorer

DISCS = parse_topic(
    """
    threshold = 3
    exceptions = ["slipped disc"]
    [terms]
    disc = 1
    keygen = 2
    museum = -2
    [synonyms]
    disc = ["DVD", "光盘"]
    """,
    "discs",
)
DICE = parse_topic("meaning = false\n[terms]\ndice = 1\ndisc = 1", "dice")


def post(text, **parts):
    return Post(id="s|1", site="s", text=text, first_seen=utc_now(), **parts)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("keygen on a disc", 0.5),
        ("keygen on a disc, discs, a DVD or 光碟 and 光盤", 0.5),
        ("keygen", 0.4),
        ("keygen and a slipped disc", 0.4),
        ("keygen and disc in a museum", 0.25),
        ("museum", 0),
    ],
)
def test_a_score_sums_distinct_terms_and_is_a_half_at_the_threshold(text, score):
    assessment = Scorer([DISCS]).assess(text)
    assert (assessment.score, assessment.flagged) == (score, score >= 0.5)


def test_an_exception_belongs_to_its_own_topic():
    assert [f.topic for f in Scorer([DISCS, DICE]).score(post("keygen, slipped disc"))] == ["dice"]


def test_a_finding_shows_its_terms_as_listed_where_they_are_written():
    text = "…" * 400 + " Selling ＫＥＹＧＥＮ with a d.v.d"
    [finding] = Scorer([DISCS]).findings(post(text))
    assert [(hit.term, text[hit.start : hit.end], hit.weight) for hit in finding.terms] == [
        ("keygen", "ＫＥＹＧＥＮ", 2),
        ("disc", "d.v.d", 1),
    ]
    assert finding.flagged
    assert "ＫＥＹＧＥＮ" in finding.excerpt
    assert len(finding.excerpt) < 300


@pytest.mark.parametrize("part", ["title", "signature", "hidden_text"])
def test_every_part_of_a_post_is_scored(part):
    [finding] = Scorer([DISCS]).score(post("Hello", **{part: "keygen disc"}))
    assert finding.part == part


def test_a_reply_is_not_blamed_for_the_title():
    assert Scorer([DISCS]).score(post("Hello", title="keygen disc", reply=True)) == []


def test_what_the_filter_rejects_stays_a_finding():
    [finding] = Scorer([DISCS]).findings(post("We do not sell any keygen or disc."))
    assert not finding.flagged
    assert "negated" in finding.reason


def test_an_innocent_text_does_not_cover_an_advert_in_the_signature():
    talk = post("We do not sell any keygen or disc.", signature="Keygen disc for sale, $5")
    [finding] = Scorer([DISCS]).findings(talk)
    assert (finding.flagged, finding.part) == (True, "signature")


def test_a_topic_that_flags_comes_before_a_stronger_one_that_does_not():
    strict = parse_topic("[terms]\nkeygen = 50", "strict")
    assert Scorer([strict, DICE]).assess("We do not sell keygen dice").topic == "dice"


def test_facts_are_read_below_every_threshold():
    assessment = Scorer([DISCS, DICE]).assess("The repair costs 80 euros.")
    assert (assessment.topic, assessment.language) == (None, "en")
    assert [(fact.value, fact.currency) for fact in assessment.facts] == [(80, "EUR")]
