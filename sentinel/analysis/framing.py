"""The semantic filter for learnt topics: does the author only pass on a text that is on the topic?

Learnt words are too many and too common for their scopes to be read like those of terms. So this
looks for a frame: a warning or a report, in words unlike the topic's, at the edge of the post.
"""

from collections.abc import Sequence

from sentinel.analysis.fragments import LONGEST_TEXT
from sentinel.analysis.meaning import Judgement
from sentinel.analysis.meaning.cues import Cue
from sentinel.analysis.meaning.passage import TermContext
from sentinel.model.findings import Fact, TermHit

TALK = {"warning": "a warning", "report": "a news report", "speech": "quoted"}
# A clause with this share of the text's weight is part of the advert.
ADVERT_SHARE = 0.3
# How near the start one cue must be, in UTF-8. With a second, it may be further in, or at the end.
EDGE, OPENING = 50, 200
# A long advert may open with a stray cue, but a long warning has several.
REACH_OF_ONE = 600
WORDS_NAMED = 3


def judge_frame(
    text: str, language: str | None, hits: Sequence[TermHit], facts: list[Fact]
) -> Judgement:
    text = text[:LONGEST_TEXT]
    whole = TermContext(text, language, [TermHit("", 0, len(text), 1)])
    if cue := _frame(whole, hits):
        reason = f"{TALK[cue.kind]}: “{text[cue.start : cue.end]}”"
        return Judgement(False, reason, facts, language)
    words = dict.fromkeys(f"“{hit.term}”" for hit in sorted(hits, key=lambda hit: -hit.weight))
    reason = f"mentions {', '.join(list(words)[:WORDS_NAMED])}" if words else "fits the topic"
    return Judgement(True, reason, facts, language)


def _frame(whole: TermContext, hits: Sequence[TermHit]) -> Cue | None:
    talk = sorted(whole.find(*TALK), key=lambda cue: cue.start)
    reassurances = whole.find("reassurance") if talk else []
    most = ADVERT_SHARE * sum(hit.weight for hit in hits)
    by_clause: dict[int, Cue] = {}
    for cue in talk:
        start, end = whole.clause(cue)
        weight = sum(hit.weight for hit in hits if start <= hit.start < end)
        if weight <= most and not any(r.start <= cue.start < r.end for r in reassurances):
            by_clause.setdefault(start, cue)
    if not (cues := list(by_clause.values())):
        return None
    before, after = (
        len(part.encode(errors="replace"))
        for part in (whole.text[: cues[0].start], whole.text[cues[-1].end :])
    )
    if len(cues) == 1:
        return cues[0] if before < EDGE and after < REACH_OF_ONE else None
    return cues[0] if before < OPENING or after < EDGE else None
