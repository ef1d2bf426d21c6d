"""Made-up adverts for replicas, and ordinary posts that share some of their words."""

from random import Random

from sentinel.model.posts import Post
from sentinel.model.record import digest, utc_now
from sentinel.services.ingest.steps import Ingest

OFFERS = """replica|mirror quality|factory direct|wholesale|top copy|designer|clone|with box|
super grade|luxury|catalogue|discreet parcel|brand logo|restocked|unbranded box""".split("|")
GOODS = "watches handbags trainers belts sunglasses wallets jackets scarves".split()
TALK = """the my our a neighbour brother teacher repaired cooked lost found painted bicycle dinner
garden kitchen window train weather winter morning again quietly yesterday river letter piano and
with after before school holiday cake roof dog walked opened wrote message order price today please
thanks new old good quality box parcel factory""".split()


def advert(seed):
    random = Random(f"advert {seed}")
    words = [*map(str.strip, random.sample(OFFERS, 3)), random.choice(GOODS)]
    words += random.sample(TALK, random.randint(2, 8))
    random.shuffle(words)
    return " ".join(words)


def chatter(seed):
    random = Random(f"chatter {seed}")
    words = random.choices(TALK, k=random.randint(6, 14))
    if random.random() < 0.1:
        words.insert(3, random.choice([*GOODS, *OFFERS]).strip())
    return " ".join(words)


def examples(count=20):
    return {advert(f"example {number}"): True for number in range(count)}


def add_posts(store, texts, topics=("drugs",)):
    """Store them as a crawl would. A post's ID follows from its text."""
    posts = [
        Post(id=post_id(text), site="a.test", text=text, first_seen=utc_now()) for text in texts
    ]
    Ingest(store, topics).save(posts)


def post_id(text):
    return f"a.test|{digest(text)}"
