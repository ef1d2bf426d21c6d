"""Invented sellers, planted on five forums among harmless posts.

Each has several accounts, rewrites its adverts, and changes its contact now and then. All draw on
the same sentences, some copy one template word for word, and many cite the same helplines.
"""

from collections import Counter
from datetime import UTC, datetime, timedelta
from math import comb
from random import Random

from base58 import b58encode_check

FORUMS = [f"forum{number}.example" for number in range(5)]
START = datetime(2026, 1, 5, tzinfo=UTC)
TOPIC = 'threshold = 1\nmeaning = false\n[terms]\n"for sale" = 1\n"in stock" = 1\n"出售" = 1\n'
GOODS = """passports|bank logins|card dumps|gift cards|driving licences|diplomas|game keys
    |streaming accounts|SIM cards|sleeping pills|replica watches|mailing lists|betting tips
    |cracked software|followers""".replace("\n    ", "").split("|")
OPENINGS = [
    "{quality} {goods} for sale at {price} dollars.",
    "We have {goods} in stock, {quality}, from {price} USD.",
    "{brand} offers {goods} for sale again.",
    "Back in stock at {brand}: {goods} for ${price}.",
    "{brand}长期出售{goods}，每份{price}元。",
]
QUALITIES = "Fresh|Premium|Tested|Cheap|Top quality|Verified|Bulk".split("|")
CLAIMS = """Delivery within the hour.|Escrow is welcome.|We replace what does not work.
    |Discounts for regular buyers.|Serious buyers only.|Samples on request.|Open day and night.
    |Trusted for years.|No questions asked.|Shipping worldwide.|Resellers wanted.
    |New batch every week.|价格优惠，量大从优。|诚信第一，欢迎老客户。""".replace(
    "\n    ", ""
).split("|")
TEMPLATE = (
    "Best shop on the net, everything for sale at the lowest prices, with instant delivery, a "
    "full refund if you are not happy and friendly support around the clock."
)
HELPLINES = ["1-800-555-0199", "0808 157 0192", "+44 20 7946 0958", "400-555-0123"]
# The last says nothing of what the number is.
CITATIONS = ["Need help? Helpline {}.", "反诈热线 {}", "If in doubt, call {} first."]
CHATTER = """The garden is coming along well this year.|Has anyone tried the new firmware?
    |My bank asked me to ring them back.|I took the bus into town.|Thanks, that fixed it.
    |周末去爬山了，天气很好。|The second chapter is the best.""".replace("\n    ", "").split("|")


def planted(seed, sellers=50, harmless=2000):
    """Rows for `sentinel import`, oldest first. An advert's `id` starts with its seller's name."""
    random = Random(seed)
    rows = [row for number in range(sellers) for row in _adverts(random, f"seller{number}")]
    for number in range(harmless):
        text = " ".join(random.sample(CHATTER, 2))
        if random.random() < 0.02:
            text += " " + random.choice(CITATIONS).format(random.choice(HELPLINES))
        account = random.choice(FORUMS), f"member{random.randrange(300)}"
        rows.append(_row(f"harmless-{number}", account, random.uniform(0, 90), text))
    return sorted(rows, key=lambda row: row["posted_at"])


def pair_scores(rows, campaigns):
    """Precision and recall over pairs of adverts. `campaigns` maps a row's `id` to its campaign."""
    sellers = {row["id"]: row["id"].partition("-")[0] for row in rows}
    adverts = [key for key, seller in sellers.items() if seller != "harmless"]

    def pairs(keys):
        return sum(comb(size, 2) for size in Counter(keys).values())

    right = pairs((sellers[key], campaigns[key]) for key in adverts if key in campaigns)
    return right / pairs(campaigns.values()), right / pairs(sellers[key] for key in adverts)


def _adverts(random, seller):
    accounts = [
        (random.choice(FORUMS), f"user{random.randrange(10**6)}")
        for _ in range(random.randint(3, 6))
    ]
    contacts = [_contact(random) for _ in range(random.randint(3, 6))]
    wallet = b58encode_check(b"\x41" + random.randbytes(20)).decode()
    brand = "".join(random.choices("ka lo mi ru ven tor zed bix".split(), k=3)).title()
    goods, helpline = random.sample(GOODS, 2), random.choice([*HELPLINES, None, None])
    copies_template = random.random() < 0.2
    for number in range(random.randint(12, 30)):
        age = random.random()
        opening = random.choice(OPENINGS).format(
            quality=random.choice(QUALITIES),
            goods=random.choice(goods),
            price=random.randint(3, 400),
            brand=brand,
        )
        parts = [opening, *random.sample(CLAIMS, random.randint(1, 3))]
        if copies_template and random.random() < 0.3:
            parts = [TEMPLATE]
        # Accounts are banned and contacts are blocked, so both change as time passes.
        if random.random() < 0.9:
            parts.append(random.choice(contacts[int(age * len(contacts))]))
        if random.random() < 0.1:
            parts.append(f"USDT {wallet}")
        if helpline and random.random() < 0.4:
            parts.append(random.choice(CITATIONS).format(helpline))
        account = accounts[
            min(max(int(random.gauss(age * len(accounts), 1)), 0), len(accounts) - 1)
        ]
        yield _row(f"{seller}-{number}", account, 90 * age, "\n".join(parts))


def _contact(random):
    """The ways in which a seller writes one contact."""
    name, digits = f"shop_{random.randrange(10**6)}", str(random.randrange(10**7, 10**8))
    return random.choice(
        [
            [f"DM @{name} on Telegram", f"飞机 @{name}", f"t.me/{name}"],
            [f"QQ {digits}", f"扣扣：{digits[:4]} {digits[4:]}"],
            [f"电话 138{digits}", f"微信138{digits}", f"WhatsApp +86 138 {digits}"],
            [f"Call 07{digits}1", f"wa.me/447{digits}1"],
            [f"{name}@mail.example", f"{name} [at] mail [dot] example"],
        ]
    )


def _row(key, account, day, text):
    forum, author = account
    posted_at = (START + timedelta(days=day)).isoformat(timespec="seconds")
    url = f"https://{forum}/post/{key}"
    return {"id": key, "url": url, "author": author, "posted_at": posted_at, "text": text}
