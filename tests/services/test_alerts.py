import email
import email.policy
import io
import logging
import signal
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from sentinel.config import store_location
from sentinel.model.alerts import Message
from sentinel.model.record import utc_now
from sentinel.services.alerts.channels import add_channel
from sentinel.services.alerts.outbox import (
    claim_due,
    deliver,
    failing_channels,
    queue_alert,
    send,
)
from sentinel.store import open_store
from tests.support.alerts import deliver_after, payloads, titles
from tests.support.findings import flag, make_post
from tests.support.processes import free_port, start_sentinel, wait_until
from tests.support.server import Reply

HOSTILE = (
    "<b>a</b> <!channel> @everyone <at>all</at> [x](http://evil.example) **b** __c__ `d`"
    "\r\nBcc: victim@example.org\n# head &#64;here \u202e 软件"
)


@pytest.fixture
def hook(serve):
    return serve(lambda hit: "ok")


@pytest.fixture
def mailbox():
    """A loopback SMTP server: its port, and the messages that it has taken."""
    received = []

    class Session(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    data = b"".join(iter(self.rfile.readline, b".\r\n"))
                    received.append(email.message_from_bytes(data, policy=email.policy.default))
                self.wfile.write(b"250 ok\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Session) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1], received
        server.shutdown()


def test_each_key_is_sent_once_to_the_channels_that_want_it(any_store, hook):
    add_channel(any_store, f"json://{hook.host}/all")
    add_channel(any_store, f"json://{hook.host}/grave", min_severity=0.9)
    for _ in range(2):
        queue_alert(any_store, "a", "mild", "text", severity=0.5)
        queue_alert(any_store, "b", "grave", "text")
        list(deliver(any_store))
    sent = sorted(zip(hook.targets, titles(hook), strict=True))
    assert sent == [("/all", "grave"), ("/all", "mild"), ("/grave", "grave")]


def test_a_digest_waits_for_its_period_and_holds_every_alert(store, hook):
    add_channel(store, f"json://{hook.host}/", digest_period=timedelta(hours=1))
    posts = [make_post(number) for number in range(100, 160)]
    flag(store, *posts)
    deliver_after(store, minutes=59)
    assert not hook.hits
    deliver_after(store, minutes=61)
    assert titles(hook) == ["Sentinel: 50 alerts", "Sentinel: 10 alerts"]
    text = "".join(payload["message"] for payload in payloads(hook))
    assert all(text.count(post.url) == 1 for post in posts)


def test_a_long_digest_goes_in_whole_messages_and_a_failure_repeats_none(store, hook, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 1000)
    hook.handler = lambda hit: Reply("", 503 if len(hook.hits) == 3 else 200)
    add_channel(store, f"json://{hook.host}/", digest_period=timedelta(hours=1))
    for number in range(30):
        queue_alert(store, str(number), f"alert {number}.", "word " * 40)
    store.update(Message, {"title": "alert 0."}, {"queued_at": utc_now() - timedelta(hours=2)})
    deliver_after(store, seconds=0)
    deliver_after(store, minutes=1)
    taken = [hit.body.decode() for hit in hook.hits if hit.status == 200]
    assert ["".join(taken).count(f"alert {number}.") for number in range(30)] == [1] * 30
    assert len(taken) == 10
    queue_alert(store, "later", "for the next digest", "text")
    assert claim_due(store, utc_now() + timedelta(minutes=5)) == []


def test_an_alert_in_many_slow_parts_has_the_time_that_they_take(store, hook, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 160)
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.request_rate_per_sec", 0.1)
    monkeypatch.setattr("sentinel.services.alerts.channels.SEND_TIMEOUT", timedelta(seconds=0.2))
    add_channel(store, f"json://{hook.host}/")
    queue_alert(store, "a", "title", "word " * 300)
    [delivery] = claim_due(store, utc_now())
    assert claim_due(store, utc_now() + timedelta(seconds=70)) == []
    send(delivery)
    assert delivery.sent and len(hook.hits) >= 10


def test_a_failing_channel_backs_off_shows_and_recovers(any_store, hook):
    hook.handler = lambda hit: Reply("down", 503)
    add_channel(any_store, f"json://{hook.host}/", name="team")
    queue_alert(any_store, "a", "title", "text")
    for seconds, attempts in [(0, 1), (20, 1), (40, 2), (90, 2)]:
        deliver_after(any_store, seconds=seconds)
        assert len(hook.hits) == attempts
    [problem] = failing_channels(any_store)
    assert all(part in problem for part in ("team", "1 waiting", "503"))
    hook.handler = lambda hit: "ok"
    deliver_after(any_store, seconds=110)
    assert (len(hook.hits), failing_channels(any_store)) == (3, [])


def test_a_refused_message_blocks_no_other(store, hook):
    hook.handler = lambda hit: Reply("", 400 if b"bad" in hit.body else 200)
    add_channel(store, f"json://{hook.host}/")
    queue_alert(store, "a", "bad", "text")
    deliver_after(store, seconds=0)
    queue_alert(store, "b", "good", "text")
    deliver_after(store, minutes=1)
    assert titles(hook) == ["bad", "good", "bad"]


def test_rival_senders_share_the_outbox_without_repeats(any_store, hook):
    add_channel(any_store, f"json://{hook.host}/")
    for key in "abcdefgh":
        queue_alert(any_store, key, key, "text")

    def work(_):
        with open_store(store_location()) as own:
            wait_until(lambda: list(deliver(own)) is not None and len(hook.hits) >= 8)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert sorted(titles(hook)) == list("abcdefgh")


def test_a_killed_sender_loses_nothing(store, hook):
    killed = threading.Event()
    hook.handler = lambda hit: "ok" if len(hook.hits) != 2 or killed.wait(60) else None
    add_channel(store, f"json://{hook.host}/")
    for key in "abc":
        queue_alert(store, key, key, "text")
    with start_sentinel("alert", "send") as sender:
        wait_until(lambda: len(hook.hits) == 2)
        sender.stop(signal.SIGKILL)
    killed.set()
    assert claim_due(store, utc_now()) == []
    deliver_after(store, minutes=2)
    assert titles(hook) == ["a", "b", "b", "c"]


@pytest.mark.parametrize("body_format", ["text", "markdown", "html"])
def test_crawled_text_brings_no_markup_mention_or_link(store, hook, body_format):
    add_channel(store, f"json://{hook.host}/?format={body_format}")
    flag(store, make_post(1, HOSTILE, url="http://forum.example/t?a=<@1>[x](y)__z__"))
    list(deliver(store))
    [text] = [payload["message"].replace("<br/>", "\n") for payload in payloads(hook)]
    assert "软件" in text
    assert len(text.split("\n")) == 4
    for sign in ("<", "@", "[", "*", "__", "`", "&#", "evil.example", "\u202e"):
        assert sign not in text


def test_mail_gains_no_header_from_crawled_text(store, mailbox):
    port, received = mailbox
    add_channel(store, f"mailto://127.0.0.1:{port}?from=a@example.org&to=b@example.org")
    queue_alert(store, "a", HOSTILE, HOSTILE, url="javascript:alert(1)")
    assert [delivery.error for delivery in deliver(store)] == [None]
    [mail] = received
    assert (mail["To"], mail["Bcc"], mail.get_content_type()) == (
        "b@example.org",
        None,
        "text/plain",
    )
    assert "软件" in mail["Subject"]
    assert "javascript" not in mail.get_content()


@pytest.mark.parametrize("listening", [True, False])
def test_no_log_or_error_holds_the_url(store, hook, caplog, monkeypatch, listening):
    caplog.set_level(logging.DEBUG)
    # Where a crawl logs. Unlike caplog, it sees only what reaches the root logger.
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    hook.handler = lambda hit: Reply(f"no such path: {hit.target}", 404)
    host = hook.host if listening else f"127.0.0.1:{free_port()}"
    add_channel(store, f"json://user:hush1@{host}/hush2?-key=hush3")
    queue_alert(store, "a", "title", "text")
    [delivery] = deliver(store)
    assert delivery.error
    assert "hush" not in f"{delivery} {failing_channels(store)} {log.getvalue()}"
