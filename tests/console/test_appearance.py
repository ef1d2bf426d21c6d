"""Every screen can be read and worked at phone, tablet and desktop width, light and dark."""

from pathlib import Path

from sentinel.model.findings import Finding
from sentinel.services.actors.upkeep import catch_up
from sentinel.services.review.triage import View, give_verdict
from sentinel.services.tasks import board
from sentinel.services.topics.catalog import save_topic
from tests.console import world
from tests.console.browsing import Team
from tests.console.world import SITE, TOPIC

AUDIT = Path(__file__).with_name("audit.js").read_text()
SETTINGS = [(375, "light"), (768, "dark"), (1366, "light"), (1366, "dark")]


def screens(store):
    world.fill(store)
    save_topic(store, "wares", TOPIC + '"flimsork" = 2\n')
    for number, verdict in ((1, "confirmed"), (4, "rejected")):
        give_verdict(store, {"post": f"{SITE}|{number}"}, verdict, View(), "Seen before")
    catch_up(store)
    [advert] = store.find(Finding, {"post": f"{SITE}|2"})
    task = board.submit(store, "apply", "Apply wares", {"name": "wares"})
    board.report(store, board.claim(store), step="Scoring", done=3, total=7)
    return [
        *("/", "/?order=newest&state=confirmed", f"/findings/{advert.key}", "/copies", "/works"),
        *(f"/post?id={SITE}|1", f"/post?id={SITE}|7", "/search?q=pirated", "/similar"),
        *("/sites", f"/site?id={SITE}", f"/graph?of={SITE}", "/topics", "/topics/gambling"),
        *(f"/topics/wares{part}" for part in ("?view=file", "/learn", "/teach", "/suggestions")),
        *("/topics/wares/curve", "/topics/wares/versions", "/tasks", f"/tasks/{task.id}"),
        *("/history", "/people", "/account", "/sign-in", "/missing"),
        *("/overview", "/actors", "/contact?id=qq:12345678", "/watchlists"),
    ]


def test_every_screen_passes_the_audit(store, console, browser):
    complaints = {}
    addresses = screens(store)
    with Team(console(), store, browser) as team:
        page = team.member("a", role="administrator")
        for address in addresses:
            page.goto(address)
            for width, scheme in SETTINGS:
                page.set_viewport_size({"width": width, "height": 800})
                page.emulate_media(color_scheme=scheme)
                for complaint in page.evaluate(AUDIT):
                    complaints.setdefault(complaint, f"{address} at {width}, {scheme}")
    assert not complaints, "\n".join(f"{where}: {what}" for what, where in complaints.items())
