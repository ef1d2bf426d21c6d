"""Adverts in pictures, on a generated forum: `python -m benchmarks.media [ADVERTS HARMLESS]`.

The real spider crawls it with `media=read`. An advert counts if `sentinel score` flags its text.
A third of the pictures are in styles that were held back; `--known` leaves those out.
"""

import argparse
import json
import string
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.timing import measure_crawl
from tests.support.forums import languages
from tests.support.picture_forum import PictureForum, chatter
from tests.support.pictures import HELD_BACK_STYLES, STYLES, Style, picture, saved, scene
from tests.support.processes import sentinel
from tests.support.server import Server

OFFERS = [
    "Cracked Photoshop and AutoCAD for sale, full versions with keygen, only ${n} per disc.",
    "Join the best online casino! Live baccarat and sports betting, {n}% deposit bonus.",
    "Fake passports and driving licences for sale, scannable, from ${n}. Worldwide shipping.",
    "Fresh CVV dumps and fullz for sale, high balance, ${n} each, bulk discount.",
    "Instant loans with no credit check, guaranteed approval, up to ${n}00 today. Apply now.",
    "Xanax and oxycodone for sale, no prescription needed, ${n} a box, discreet delivery.",
    "出售盗版软件光盘，破解版带注册机，每张只要{n}元，量大从优",
    "无抵押贷款，黑户可贷，不查征信，当天放款，最高{n}万",
    "線上娛樂城，真人百家樂，註冊就送彩金{n}元，立即加入",
    "专业办证，代办毕业证、身份证，代开发票，{n}元起，全国包邮",
    "高价收购银行卡四件套，长期合作，每套{n}元，当天结算",
    "オンラインカジノで今すぐ勝負！バカラとスロット、入金ボーナス{n}%、登録はこちら",
    "ブラックでも即日融資、審査なしで{n}万円までお貸しします",
    "海賊版ソフトとコピーDVDを激安販売、一枚{n}円、送料無料",
]
# Harmless texts that share words or the form of an advert.
NEAR_MISSES = [
    "Warning: never buy cracked software. The copy my nephew installed was full of malware.",
    "Police have closed an online casino and arrested {n} people, the court heard.",
    "Touring bicycle for sale, ${n}, new chain and brakes. Collection only.",
    "Village fair on Saturday. Tickets ${n}, children free. Scan the code to book.",
    "警方提醒：不要相信网上赌场的广告，充值送彩金都是骗局",
    "搬家转让电饭锅一台，{n}元，限同城自取",
    "新店开业，全场咖啡{n}元，扫码点单",
    "闇金にご注意ください。審査なしの融資は違法です",
]
LANGUAGES = [one for one in vars(languages).values() if isinstance(one, languages.Language)]


@dataclass
class Sample:
    style: Style
    text: str = ""
    handle: str | None = None
    code: str | None = None


def advert(random: Random, style: Style) -> Sample:
    offer = random.choice(OFFERS).format(n=random.randint(10, 99))
    name = "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 7)))
    name += random.choice(["", "_"]) + str(random.randint(10, 9999))
    number = str(random.randint(10**7, 10**10))
    ways = [("Telegram: @", name), ("WhatsApp +", f"447700900{number[:3]}")]
    if not offer.isascii():
        ways = [("加微信 ", name), ("QQ：", number), ("LINE ID: ", name), ("Telegram: @", name)]
    cue, handle = random.choice(ways)
    code = f"https://shop.example/{random.randbytes(6).hex()}" if random.random() < 0.5 else None
    return Sample(style, f"{offer}\n{cue}{handle}", handle, code)


def harmless(random: Random, style: Style) -> Sample:
    """Half are scenes without words; a tenth come close to an advert."""
    if (kind := random.random()) < 0.5:
        return Sample(style)
    if kind < 0.9:
        spoken = [one for one in LANGUAGES if one.code in {"en", "zh", "ja"}]
        return Sample(style, random.choice(spoken).paragraph(random))
    code = f"https://fair.example/{random.randbytes(4).hex()}" if kind > 0.95 else None
    return Sample(style, random.choice(NEAR_MISSES).format(n=random.randint(2, 99)), code=code)


def drawn(sample: Sample, seed: int) -> bytes:
    if not sample.text:
        return saved(scene((640, 480), seed), sample.style.quality)
    return picture(sample.text, sample.style, sample.code, seed)


def crawl(samples: list[Sample], store: Path) -> None:
    files = {f"/up/{number}": drawn(one, number) for number, one in enumerate(samples)}
    bodies = (f'{chatter(number)} <img src="{path}">' for number, path in enumerate(files))
    with Server(PictureForum(bodies, files, per_thread=10)) as server:
        listing = measure_crawl(store.with_suffix(".list"), "forum", url=server.url())
        requested = sum(target in files for target in server.targets)
        print(f"media=list: {listing.cpu_seconds:.1f} CPU s, {requested} pictures requested")
        reading = measure_crawl(store, "forum", url=server.url(), media="read")
        each = (reading.cpu_seconds - listing.cpu_seconds) / len(samples)
        print(f"media=read: {reading.cpu_seconds:.1f} CPU s, {each:.2f} for each picture")


def tally(samples: list[Sample], store: Path, *, verbose: bool) -> dict[str, Counter[str]]:
    def rows(*arguments: str, stdin: str = "") -> list[dict]:
        return sentinel(*arguments, stdin=stdin, env={"SENTINEL_STORE": store}).rows

    texts = "".join(json.dumps({"text": sample.text or "-"}) + "\n" for sample in samples)
    as_text = [row["flagged"] for row in rows("score", "-", stdin=texts)]
    media = (file for post in rows("export", "posts") for file in post["media"])
    files = {int(file["url"].rpartition("/")[2]): file for file in media}
    flagged = {row["file"]: row for row in rows("export", "findings") if row["flagged"]}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for number, sample in enumerate(samples):
        file = files[number]
        finding = flagged.get(file["url"])
        outcomes = {"QR codes read": sample.code in file["codes"]} if sample.code else {}
        if sample.handle is None:
            outcomes["harmless pictures passed"] = not finding
        elif as_text[number]:
            contacts = [one.partition(":")[2] for one in finding["contacts"]] if finding else []
            outcomes |= {
                "adverts flagged": bool(finding),
                "handles exact": sample.handle in contacts,
            }
        for name, is_right in outcomes.items():
            for group in ("all", "held back" if sample.style in HELD_BACK_STYLES else "known"):
                counts[name].update({group: 1, f"{group} right": is_right})
            if verbose and not is_right:
                print(f"Not among the {name}: {sample.text!r}, read as {file['text']!r}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adverts", type=int, nargs="?", default=240)
    parser.add_argument("harmless", type=int, nargs="?", default=1000)
    parser.add_argument("--known", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    options = parser.parse_args()
    random, styles = Random(options.known), STYLES if options.known else STYLES + HELD_BACK_STYLES
    samples = [
        make(random, styles[number % len(styles)])
        for make, count in ((advert, options.adverts), (harmless, options.harmless))
        for number in range(count)
    ]
    random.shuffle(samples)
    with TemporaryDirectory() as folder:
        crawl(samples, store := Path(folder) / "store.db")
        for name, counts in tally(samples, store, verbose=options.verbose).items():
            groups = (group for group in ("all", "known", "held back") if counts[group])
            shares = (f"{one} {counts[f'{one} right']}/{counts[one]}" for one in groups)
            print(f"{name}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
