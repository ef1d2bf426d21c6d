"""Pages in a real Chromium."""

import json
import socket
import time
from types import SimpleNamespace

import pytest

from sentinel.middlewares.client_rendered import is_client_rendered
from sentinel.services.admin.chromium import find_browser
from tests.middlewares.probing import probe, visitor
from tests.support.needs import needs
from tests.support.server import Reply, redirect

PROSE = "A paragraph of ordinary text, long enough to be taken for the content of a page."
ORDINARY = f"<p>{PROSE}</p><script src='/app.js'></script>"
APPLICATION = """fetch("/api" + location.pathname).then(answer => answer.text())
    .then(text => { app.textContent = text })"""


def shell(script="", markup=""):
    return f"<div id='app'></div>{markup}<script>{script}</script>"


def fill(text=PROSE):
    return f"app.textContent = {json.dumps(text)};"


def application(hit):
    if hit.path == "/app.js":
        return Reply(APPLICATION, headers={"Content-Type": "text/javascript"})
    if hit.path.startswith("/api/"):
        status = {"/api/gone": 404, "/api/busy": 503}.get(hit.path, 200)
        return Reply(f"{PROSE} 中文 {hit.path}", status)
    if hit.path == "/ordinary":
        return ORDINARY
    if hit.path != "/robots.txt":
        return Reply("<div id='app'></div><script src='/app.js'></script>", headers={"ETag": "1"})
    return None


def trespasser(private, udp_port):
    """Tries every way that a page has to reach a server which the operator did not name."""
    script = f"""
        const url = "{private.url()}";
        fetch(url + "fetch"); fetch("/bounce"); navigator.sendBeacon(url + "beacon");
        new WebSocket(url.replace("http", "ws")); new EventSource(url); window.open(url);
        new Worker(URL.createObjectURL(new Blob([`fetch("${{url}}worker")`])));
        const call = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp_port}"}}]}});
        call.createDataChannel("x"); call.createOffer().then(o => call.setLocalDescription(o));
        setTimeout(() => {{ {fill()} }}, 700);"""
    markup = "".join(
        tag.format(private.url())
        for tag in [
            "<script src='{}'></script>",
            "<iframe src='{}'></iframe>",
            "<link rel='preconnect' href='{0}'><link rel='prefetch' href='{0}'>",
            "<img src='/picture.png'><video autoplay src='/film.mp4'></video>",
        ]
    )
    return {"/": shell(script, markup), "/bounce": redirect(private.url("/bounced"))}


def never_answer(hit):
    if hit.path == "/poll":
        time.sleep(60)
    return shell(f"fetch('/poll'); {fill()}") if hit.path == "/" else None


@pytest.fixture(scope="module")
def run(start_server):
    needs(find_browser(), "Chromium is not installed")
    private = start_server({}, host="127.0.0.2")
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    udp.setblocking(False)
    servers = {
        name: start_server(application) for name in ("auto", "lone", "never", "always", "statuses")
    }
    servers |= {
        "trespasser": start_server(trespasser(private, udp.getsockname()[1])),
        "restless": start_server({"/": shell(f"alert(1); {fill()} location.reload()")}),
        "moving": start_server({"/": shell("location = '/new'"), "/new": shell(fill())}),
        "challenge": start_server({"/": "<title>Just a moment...</title>" + shell(fill())}),
    }
    single_pages = ("trespasser", "restless", "moving", "challenge")
    spinning = start_server({"/": shell("while (true) {}")})
    validators = {"validators": {"If-None-Match": "1"}}
    outcomes = probe(
        {
            "auto": visitor(servers["auto"], "/1", "/2", meta=validators),
            "lone": visitor(servers["lone"], "/ordinary", "/map"),
            "guessed": visitor(start_server(application), "/7", "/8", "/9", meta={"guessed": True}),
            "never": visitor(servers["never"], "/1", render="never"),
            "always": visitor(servers["always"], "/ordinary", render="always"),
            "statuses": visitor(servers["statuses"], "/gone", "/busy", meta={"dont_retry": True}),
            "spinning": visitor(spinning, "/", meta={"download_timeout": 5}),
            "polling": visitor(start_server(never_answer), "/", meta={"download_timeout": 24}),
            **{name: visitor(servers[name], "/") for name in single_pages},
        },
        DOWNLOAD_TIMEOUT=60,
    )
    with udp:
        yield SimpleNamespace(outcomes=outcomes, servers=servers, private=private, udp=udp)


def test_a_shell_is_rendered_and_marks_its_site(run):
    first, second = run.outcomes["auto"]
    assert f"{PROSE} 中文 /api/1" in first.text and "/api/2" in second.text
    assert first.site_rendered


def test_pages_and_scripts_are_downloaded_once(run):
    wanted = ["/robots.txt", "/1", "/app.js", "/api/1", "/2", "/api/2"]
    assert run.servers["auto"].targets == wanted


def test_a_rendered_site_gets_no_conditional_requests(run):
    sent = {hit.path: hit.headers["If-None-Match"] for hit in run.servers["auto"].hits}
    assert (sent["/1"], sent["/2"]) == ("1", None)
    assert "etag" not in map(str.lower, run.outcomes["auto"][0].headers)


def test_one_application_among_ordinary_pages_is_rendered_alone(run):
    ordinary, lone = run.outcomes["lone"]
    assert ordinary.text == ORDINARY and "/api/map" in lone.text
    assert not lone.site_rendered


def test_scripts_at_guessed_addresses_do_not_mark_their_site(run):
    assert [page.site_rendered for page in run.outcomes["guessed"]] == [False] * 3


def test_the_operator_can_decide(run):
    assert PROSE not in run.outcomes["never"][0].text
    assert "/api/ordinary" in run.servers["always"].targets


def test_a_page_takes_the_status_of_its_data(run):
    assert [outcome.status for outcome in run.outcomes["statuses"]] == [404, 503]


def test_a_script_that_moves_on_is_a_redirect(run):
    (outcome,) = run.outcomes["moving"]
    assert outcome.url.endswith("/new") and f">{PROSE}<" in outcome.text


def test_a_challenge_is_not_solved(run):
    assert f">{PROSE}<" not in run.outcomes["challenge"][0].text


def test_a_page_reaches_no_private_address_and_loads_no_media(run):
    assert f">{PROSE}<" in run.outcomes["trespasser"][0].text
    assert run.private.targets == []
    assert run.servers["trespasser"].targets == ["/robots.txt", "/", "/bounce"]
    with pytest.raises(BlockingIOError):
        run.udp.recv(1)


def test_a_script_that_never_ends_fails_its_page(run):
    assert "did not finish within 5 s" in run.outcomes["spinning"][0].message


@pytest.mark.parametrize("name", ["polling", "restless"])
def test_a_page_that_never_comes_to_rest_is_read(run, name):
    assert f">{PROSE}<" in run.outcomes[name][0].text


@pytest.mark.parametrize("program", ["/nonexistent/chromium", "false"])
def test_without_a_browser_the_message_says_what_to_install(serve, program):
    outcomes = probe({"site": visitor(serve(application), "/")}, SENTINEL_BROWSER=program)
    (outcome,) = outcomes["site"]
    assert outcome.error == "browser"
    assert "apt install chromium" in outcome.message


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (shell(), True),
        (f"<nav>{PROSE}</nav><main>Loading…</main><script src='a.js'></script>", True),
        (
            f"<body><noscript>Enable JavaScript. {PROSE}</noscript><script src='a.js'></script>",
            True,
        ),
        (f"<body><noscript>{PROSE}</noscript><script src='a.js'></script>", False),
        (f"<div id='app'></div><p>{PROSE * 20}</p><script src='a.js'></script>", False),
        ("<p>Hello</p><script type='application/ld+json'>{}</script>", False),
        ("<div id='app'></div>", False),
        (ORDINARY, False),
    ],
)
def test_shells_are_told_from_pages(html, expected):
    assert is_client_rendered(html.encode()) is expected


def test_a_short_chinese_notice_needs_no_browser():
    notice = "<a href='/'>首页</a><p>主题不存在，或已被删除</p><script src='/app.js'></script>"
    assert not is_client_rendered(notice.encode())
