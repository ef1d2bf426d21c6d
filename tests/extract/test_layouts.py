"""Learning and reading on many ways to mark up a thread."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pytest

from sentinel.extract.html.document import Document
from sentinel.extract.induction.learn import learn_template
from sentinel.extract.posts.read import extract_posts, thread_title

NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)
NAMES = ["Ann Lee", "bob_77", "小林", "Céline", "dave.r", "the night owl", "Q"]
SENTENCE = "the old kettle boils over when my garden shed leaks rain onto seven blue bicycles"
WORDS = SENTENCE.split()
LAYOUTS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text("utf-8"))


@dataclass
class Truth:
    id: str
    name: str
    at: datetime
    text: str


def thread(layout, seed, length):
    random = Random(seed)
    around, reply, opening = map(LAYOUTS[layout].get, ("around", "post", "opening"))
    subject = f"Topic {' '.join(random.sample(WORDS, 3))}"
    at = datetime(2026, 3, 13 + seed % 10, 8, tzinfo=UTC)
    truth, marked = [], []
    for number in range(1, length + 1):
        at += timedelta(minutes=random.randrange(1, 400))
        user = random.randrange(len(NAMES))
        lines = [
            " ".join(random.choices(WORDS, k=random.randrange(3, 25))).capitalize() + "."
            for _ in range(random.randrange(1, 4))
        ]
        lines = ["Thanks!"] if number % 4 == 0 else lines
        truth.append(Truth(str(1000 + 50 * seed + number), NAMES[user], at, "\n".join(lines)))
        marked.append(
            (opening if opening and number == 1 else reply).format(
                **vars(truth[-1]) | {"text": "<br>".join(lines)},
                paragraphs="".join(f"<p>{line}</p>" for line in lines),
                user=user,
                number=number,
                count=37 * user + 5,
                subject=subject,
                parity=("even", "odd")[number % 2],
                joined=datetime(2015 + user * 5 % 7, 2, 20, tzinfo=UTC),
            )
        )
    if advert := LAYOUTS[layout].get("advert"):
        marked.insert(1 + seed % 3, advert.format(id=seed))
    first = marked.pop(0) if opening else ""
    html = (
        f"<title>{subject} - The Shed</title><div id='top'><a href='/'>The Shed</a> "
        f"<a href='/login'>Log in</a></div><h1>{subject}</h1>{first}"
        f"{around.format(''.join(marked))}"
        "<div class='side'><h3>Newest</h3><ul><li><a href='/t/5'>How do I mend a fence?</a> "
        "<span>2026-12-30</span></li><li><a href='/t/6'>Where to buy old slates</a> "
        "<span>2026-12-29</span></li></ul></div><p>Be kind to each other, and read the rules.</p>"
    )
    return Document(html, f"http://forum.test/t/{seed}"), subject, truth


def as_truth(posts):
    return [Truth(post.source_id, post.author, post.posted_at, post.text) for post in posts]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sample_teaches_the_template_of_other_pages(layout):
    sample = [thread(layout, seed, length)[0] for seed, length in enumerate([1, 2, 6, 1, 4])]
    template = learn_template(sample, NOW)
    for seed, length in [(11, 1), (12, 2), (13, 10)]:
        doc, subject, truth = thread(layout, seed, length)
        assert as_truth(extract_posts(doc, NOW, template=template)) == truth, template
        assert thread_title(doc) == subject


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_page_is_enough(layout):
    doc, _, truth = thread(layout, 7, 7)
    assert as_truth(extract_posts(doc, NOW)) == truth, learn_template([doc], NOW)


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if len(LAYOUTS[name]) == 2])
def test_threads_without_replies_teach_how_to_read_longer_ones(layout):
    template = learn_template([thread(layout, seed, 1)[0] for seed in range(4)], NOW)
    for seed, length in [(11, 1), (12, 2), (13, 10)]:
        doc, _, truth = thread(layout, seed, length)
        assert as_truth(extract_posts(doc, NOW, template=template)) == truth, template


@pytest.mark.parametrize("layout", LAYOUTS)
def test_threads_with_one_reply_teach_how_to_read_longer_ones(layout):
    template = learn_template([thread(layout, seed, 1 + seed % 2)[0] for seed in range(7)], NOW)
    doc, _, truth = thread(layout, 13, 10)
    posts = extract_posts(doc, NOW, template=template)
    assert [(p.author, p.posted_at, p.text) for p in posts] == [
        (t.name, t.at, t.text) for t in truth
    ], template
