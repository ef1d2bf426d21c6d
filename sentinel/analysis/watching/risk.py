"""How much a mention should worry the client, and why."""

import re
from collections.abc import Iterator, Sequence

from sentinel.analysis.meaning.passage import TermContext, passages
from sentinel.analysis.meaning.stance import read_stance
from sentinel.analysis.watching.mentions import Sighting

# Matched in folded text: lower case, and simplified Chinese characters.
DATA = re.compile(
    r"(?<![a-z])(?:data ?(?:base|set)?s?|db|dumps?|leak(?:s|ed)?|breach(?:ed)?|records|fullz|cvvs?"
    r"|combo ?lists?|log(?:in)?s|credentials|passwords|accounts|access|vpn|rdp|source code"
    r"|(?:customer|client|user|e-?mail|mailing|employee) (?:lists?|details|info[a-z]*))(?![a-z])"
    r"|数据|资料|信息|名单|名簿|账号|帐号|密码|泄露|泄漏|[脱拖撞]库|源码|权限|データ|情报|流出|漏洩|アカウント"
)
ABUSE = re.compile(
    r"(?<![a-z])(?:fakes?|replicas?|counterfeits?|knock-?offs?|clones?|1:1|crack(?:s|ed)?|keygens?"
    r"|phish[a-z]*|scam[a-z]*|fraud[a-z]*|exploits?|hack(?:ed|ing)?|stolen|gift ?cards?"
    r"|refund (?:service|method)s?|impersonat[a-z]+)(?![a-z])"
    r"|假|[高精]仿|仿冒|复刻|a货|山寨|破解|盗版|钓鱼|骗|冒充|漏洞|伪|コピー|诈欺|フィッシング|なりすまし"
)
# Data is handed out as often as it is sold.
GIVEN_AWAY = re.compile(r"(?<![a-z])(?:download|free|sharing)(?![a-z])|下载|分享|配布")
LEAK = re.compile(r"leak|breach|dump|泄露|泄漏|[脱拖]库|流出|漏洩")

Risk = tuple[float, str]


def rate(text: str, language: str | None, sightings: Sequence[Sighting]) -> Risk:
    """The gravest reading of any passage with a mention. From 0.7 up, the author is at fault."""
    stretches = passages(text, language, [sighting.hit for sighting in sightings])
    return max(risk for passage in stretches for risk in _risks(passage, sightings))


def _risks(passage: TermContext, sightings: Sequence[Sighting]) -> Iterator[Risk]:
    entry = passage.terms[0].kind
    stance = read_stance(passage, wants_offer=True)
    is_warning = stance.talk is not None and stance.talk.kind in {"warning", "report"}
    data, abuse = (cue.search(passage.folded) for cue in (DATA, ABUSE))
    leak = LEAK.search(passage.folded)

    def quoted(cue: re.Match[str]) -> str:
        return f"“{passage.text[cue.start() : cue.end()]}”"

    yield 0.2, f"mentions {entry}"
    if is_warning or abuse:
        yield 0.5, f"warns or talks of abuse of {entry}" + (f": {quoted(abuse)}" if abuse else "")
    if leak:
        yield 0.6, f"talks of a leak at {entry}: {quoted(leak)}"
    if stance.offers:
        yield 0.35, f"mentions {entry} in an offer"
        if abuse:
            yield 0.8, f"offers fakes or abuse of {entry}: {quoted(abuse)}"
    if data and (stance.offers or (leak and not stance.talk and GIVEN_AWAY.search(passage.folded))):
        yield 0.95, f"offers data or access of {entry}: {quoted(data)}"
    for sighting in sightings:
        term = sighting.hit.term
        if sighting.how == "look-alike":
            yield 0.65 if is_warning else 0.85, f"{sighting.host} looks like {term}"
        elif sighting.how == "contact":
            yield (0.75, f"gives {term} in an offer") if stance.offers else (0.4, f"gives {term}")
