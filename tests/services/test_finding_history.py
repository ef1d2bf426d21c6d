"""Findings through the edits of their posts."""

from dataclasses import replace

import pytest

from sentinel.model.alerts import Message
from sentinel.model.campaigns import Mention
from sentinel.model.evidence import Evidence
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.alerts.channels import add_channel
from sentinel.services.findings.evidence import response_body
from sentinel.services.findings.recording import record_findings
from sentinel.services.ingest.rescore import rescore
from sentinel.services.review.triage import View, give_verdict
from sentinel.services.topics.catalog import load_topics
from sentinel.services.topics.scoring import Scorer
from sentinel.services.training.examples import verdict_examples
from tests.support.commands import invoke, rows
from tests.support.findings import OFFER, make_post, make_response
from tests.support.works import FILLER

OTHER_OFFER = "Selling pirated Windows and Office, cracked with keygen, $9 each."
EXAMPLE = f"An example of the spam that we delete every day. {OFFER}"
CHINESE = "出售各类破解版软件光盘，附带注册机，每张只要10元，全国包邮，需要的朋友请联系我。"


class Author:
    """Writes one post again and again, and stores it as a crawl does."""

    def __init__(self, store):
        self.store, self.topics = store, load_topics(store, ["piracy"])
        self.scorer, self.revision = Scorer(self.topics), 0
        add_channel(store, "json://hook.test/")

    def write(self, text="Hello", *, step=1, **fields):
        self.revision += step
        post = make_post(1, text, revision=self.revision, **fields)
        findings = self.scorer.findings(post, "\n".join(post.quotes))
        fetched = make_response(repr((text, fields)).encode())
        record_findings(self.store, [post], findings, kind="topic", topics=None, fetched=fetched)
        self.store.put([post])

    def judge(self, verdict, note=None):
        give_verdict(self.store, {"verdict": None}, verdict, View(), note)

    def rescore(self):
        return list(rescore(self.store, self.store.find(Post), self.topics, dry_run=False))

    @property
    def findings(self):
        return self.store.find(Finding, order=["revision", "found_at"])

    @property
    def states(self):
        return [finding.state for finding in self.findings]

    @property
    def alerts(self):
        return self.store.count(Message)


@pytest.fixture
def author(store):
    return Author(store)


@pytest.mark.parametrize(
    ("part", "step"),
    [("text", 1), ("title", 1), ("quotes", 1), ("signature", 0), ("hidden_text", 0)],
)
def test_an_advert_that_is_edited_away_stays_open_with_what_it_said(author, tmp_path, part, step):
    author.write(**{part: [OFFER] if part == "quotes" else OFFER})
    [before] = author.findings
    author.write("Hello", step=step)
    assert author.rescore() == []
    assert author.findings == [before]
    assert [row["key"] for row in rows("review")] == [before.key]
    [row] = rows("export", "findings")
    assert (row["state"], row["part"], row["edited_since"]) == ("open", part, True)
    assert (row["matched_text"], row.get(part, OFFER)) == (OFFER, OFFER)
    assert row["contacts"] == ["qq:10203040"]
    assert len(rows("review", "contact", "qq:10203040")) == 1
    invoke("evidence", "-o", tmp_path / "case")
    report = (tmp_path / "case/report.html").read_text()
    assert f">{OFFER}</blockquote>" in report.partition("before the post was edited")[2]


def test_an_advert_that_is_edited_into_a_warning_stays_open(author):
    author.write(OFFER)
    author.write("We do not sell any cracked Photoshop or keygen.")
    assert author.rescore() == []
    assert [(one.state, one.text) for one in author.findings] == [("open", OFFER)]


@pytest.mark.parametrize("verdict", ["rejected", "confirmed"])
def test_a_verdict_covers_only_the_text_that_was_judged(any_store, verdict):
    author = Author(any_store)
    author.write(EXAMPLE)
    author.judge(verdict, "Seen")
    [judged] = author.findings
    for step in (1, 0):
        author.write(f"{OTHER_OFFER} Telegram @other_seller", step=step)
    assert author.rescore() == []
    old, new = author.findings
    assert old == judged
    assert (new.state, new.note, new.contacts) == ("open", None, ["telegram:other_seller"])
    assert new.key != old.key
    assert b"other_seller" in response_body(any_store.get(Evidence, new.evidence))
    assert author.alerts == 2
    assert verdict_examples(any_store, "piracy") == {EXAMPLE: verdict == "confirmed"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (EXAMPLE, EXAMPLE.upper().replace(" ", "  ")),
        (EXAMPLE, EXAMPLE.replace("versions", "verisons").replace("$5", "$6")),
        (EXAMPLE, f"{EXAMPLE}\nEdit: fixed a typo, thanks."),
        (EXAMPLE, EXAMPLE.removesuffix("QQ 10203040")),
        (f"{FILLER[0] * 5}\n{OFFER}", f"{OFFER}\n{FILLER[1] * 5}"),
        (CHINESE, f"{CHINESE.replace('朋友', '亲们')}顶！"),
    ],
)
def test_a_slight_edit_reopens_nothing(author, before, after):
    author.write(before)
    author.judge("rejected")
    author.write(after)
    assert author.rescore() == []
    assert (author.states, author.alerts) == (["rejected"], 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (EXAMPLE, {"text": OFFER}),
        (EXAMPLE, {"text": EXAMPLE.replace("10203040", "50607080")}),
        (EXAMPLE, {"text": EXAMPLE, "signature": "Telegram @other_seller", "step": 0}),
        (f"{OFFER} {FILLER[0] * 9}", {"text": f"{OFFER} {FILLER[0] * 9} {OTHER_OFFER}"}),
        (CHINESE, {"text": "低价转让盗版电影和破解游戏，送激活码，二十元一套，先到先得。"}),
    ],
)
def test_another_offer_or_contact_opens_and_alerts_again(author, before, after):
    author.write(before)
    author.judge("rejected")
    author.write(**after)
    assert (author.states, author.alerts) == (["rejected", "open"], 2)


def test_a_rejected_denial_that_becomes_an_offer_opens(author):
    author.write("We do not sell cracked Photoshop with keygen for $5 here.")
    assert author.states == ["filtered"]
    author.judge("rejected")
    author.write("We do sell cracked Photoshop with keygen for $5 here.")
    assert (author.states, author.alerts) == (["rejected", "open"], 1)


def test_slight_edits_do_not_add_up_unnoticed(author):
    author.write(EXAMPLE)
    author.judge("rejected")
    for cut in range(1, 11):
        author.write(EXAMPLE.split(maxsplit=cut)[-1])
    assert author.states == ["rejected", "open"]


def test_a_changed_contact_of_an_open_finding_alerts_once(any_store):
    author = Author(any_store)
    for number in ("10203040", "50607080", "10203040", "50607080"):
        author.write(OFFER.replace("10203040", number))
    [finding] = author.findings
    assert sorted(finding.contacts) == ["qq:10203040", "qq:50607080"]
    bodies = [message.body for message in any_store.find(Message, order=["queued_at"])]
    assert ["New: qq:50607080" in body for body in bodies] == [False, True]


def test_an_advert_replaced_by_another_is_kept_and_may_return(author):
    for text in (OFFER, OTHER_OFFER, OFFER, OTHER_OFFER):
        author.write(text)
    assert [(one.state, one.text) for one in author.findings] == [
        ("open", OFFER),
        ("open", OTHER_OFFER),
    ]
    assert author.alerts == 2


def test_a_page_that_is_read_anew_corrects_its_findings(author):
    author.write(f"{OFFER} Sidebar: QQ 50607080")
    author.write(OFFER, step=0)
    assert author.store.values(Mention, ["contact"]) == [("qq:10203040",)]
    author.judge("rejected")
    author.write(OTHER_OFFER, step=0)
    assert [(one.state, one.text) for one in author.findings] == [("rejected", OTHER_OFFER)]
    author.store.update(Finding, {}, {"verdict": None})
    author.write("The advert was a banner beside the post", step=0)
    assert (author.findings, author.alerts) == ([], 1)


@pytest.mark.parametrize("true_text", ["Hello", OFFER])
def test_an_undone_edit_takes_its_finding_contacts_and_response_along(any_store, true_text):
    author = Author(any_store)
    author.write(true_text)
    before = author.findings, any_store.find(Mention), any_store.find(Evidence)
    author.write(f"{OTHER_OFFER} Telegram @the_wall")
    author.write(true_text, step=-1)
    assert (author.findings, any_store.find(Mention), any_store.find(Evidence)) == before


def test_a_verdict_on_an_undone_edit_covers_no_later_offer(author):
    author.write("Hello")
    author.write(OTHER_OFFER)
    author.judge("rejected")
    author.write("Hello", step=-1)
    author.write(OFFER)
    assert author.states == ["rejected", "open"]


def test_a_job_that_has_lost_its_site_undoes_nothing(any_store):
    author = Author(any_store)
    author.write(OFFER, step=2, fence=2)
    before = author.findings
    for text in ("Hello", OTHER_OFFER):
        author.revision = 0
        author.write(text, fence=1)
    assert author.findings == before


def test_a_finding_of_format_1_gets_its_text_before_an_edit_takes_it(any_store):
    author = Author(any_store)
    author.write(signature=f"{OFFER} bit.ly/QrS456z")
    any_store.update(Finding, {}, {"text": None, "contacts": None})
    [link] = any_store.find(Mention, {"contact": "link:bit.ly/QrS456z"})
    any_store.delete(Mention, {"id": link.id})
    any_store.add([replace(link, id=link.id.lower(), contact=link.contact.lower())])
    author.write(step=0)
    [finding] = author.findings
    assert (finding.state, finding.text) == ("open", f"{OFFER} bit.ly/QrS456z")
    assert sorted(finding.contacts) == ["link:bit.ly/QrS456z", "qq:10203040"]
    assert sorted(any_store.values(Mention, ["contact"])) == [
        ("link:bit.ly/QrS456z",),
        ("qq:10203040",),
    ]
