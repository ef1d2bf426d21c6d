"""A small store with something for every page, and with markup in all that a crawl can bring."""

from dataclasses import replace
from datetime import timedelta

from sentinel.model.layout import ForumStructure
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.similar import SimilarPage, SimilarSite
from sentinel.model.sites import Site
from sentinel.model.template import Template
from sentinel.services.ingest.steps import Ingest
from sentinel.services.topics.catalog import save_topic
from tests.support.findings import filler, make_response
from tests.support.works import WORKS, register

MARKUP = "\"'></textarea></title><script>window.ran=1</script><img src=/bait onerror=window.ran=1>"
SITE = "forum.example/bbs"
TOPIC = """\
threshold = 4
meaning = false

[terms]
"zorblat" = 4
"quenzy" = 8
"盗版" = 5
"""
CHINESE = (
    "周末去郊外走了走，山里的空气真好。" * 90
    + "出售盗版光盘，每张10元。"
    + "路上还看到了白鹭。" * 120
)


def post(number, text, thread="1", site=SITE, **fields):
    defaults = {
        "url": f"http://{site}/t/{thread}#p{number}",
        "title": f"Thread {thread}",
        "author": f"member{number}",
        "posted_at": utc_now() - timedelta(days=20) + timedelta(hours=number),
        "first_seen": utc_now(),
    }
    return Post(id=f"{site}|{number}", site=site, thread_id=thread, text=text, **defaults | fields)


def fill(store):
    """Open campaigns, best first: three adverts, the post with markup, a copy, the Chinese one."""
    save_topic(store, "wares", TOPIC)
    register(store, keeper=WORKS["en"] + " " + WORKS["en"][::-1])
    ingest = Ingest(store, ["wares"])
    adverts = [
        post(n, f"zorblat quenzy 盗版 for $15, QQ 12345678. {filler(n)}", site=site, links=[link])
        for n, site, link in [
            (1, SITE, "https://shop.example/discs"),
            (2, SITE, "https://shop.example/films"),
            (3, "other.example", f"http://{SITE}/t/1"),
        ]
    ]
    laden = post(
        4,
        f"{MARKUP} quenzy {MARKUP}",
        url="javascript:window.ran=1",
        links=["javascript:window.ran=1", " data:text/html,x", f"https://laden.example/{MARKUP}"],
        quotes=[MARKUP],
        **dict.fromkeys(["title", "author", "signature", "hidden_text"], MARKUP),
    )
    copy = post(6, f"I wrote this. {WORKS['en'][:420].replace('brass', 'copper')}", "3")
    edited = post(7, "The meeting is on Monday at noon.")
    posts = [*adverts, laden, post(5, CHINESE, "2", title="各类软件光碟" * 12), copy, edited]
    ingest.save(posts, make_response(MARKUP.encode()))
    ingest.save([replace(edited, text=f"The meeting is on Friday at noon. {MARKUP}")])
    _describe_sites(store)


def _describe_sites(store):
    now = utc_now()
    layout = ForumStructure(
        strategy="ids", pattern=MARKUP, template=Template(post=MARKUP, body=".body")
    )
    site = Site(id=SITE, url=f"http://{SITE}/", kind="forum", hosts=["forum.example"], added_at=now)
    store.put([replace(site, watch="on", layout=layout, health="outage", health_detail=MARKUP)])
    page = Page(id=f"{SITE}|1", site=SITE, url=f"http://{SITE}/t/1", kind="thread", series="1")
    store.put([replace(page, title=MARKUP, status="present", queue="urgent", next_visit=now)])
    like = SimilarPage(
        url="http://twin.example/a", title=MARKUP, score=0.4, link_score=0.2, term_score=0.6
    )
    twin = {"id": "twin.example", "url": "http://twin.example/", "score": 0.4, "found_at": now}
    store.put([SimilarSite(pages=[like], like=[MARKUP], **twin)])
