"""Hostile and broken servers each meet a limit, and the message says which."""

import gzip
import socket
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from itertools import count, repeat
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.middlewares.probing import probe, visitor
from tests.support.processes import free_port
from tests.support.server import Reply, redirect

SITEMAP = gzip.compress(b"<urlset/>")


def drip():
    while True:
        time.sleep(0.1)
        yield b"."


def typed(kind, body="text", **headers):
    return Reply(body, headers={"Content-Type": kind, **headers})


def hostile(hit):
    if hit.path == "/dropped":
        raise ConnectionError
    if hit.path == "/loop":
        return redirect(f"/loop?{len(hit.target)}{hit.target[6:]}")
    return {
        "/": "fine",
        "/endless": Reply(repeat(b"x" * 65536)),
        "/drip": Reply(drip()),
        "/bomb": Reply(gzip.compress(bytes(20_000_000)), headers={"Content-Encoding": "gzip"})
        if hit.path == "/bomb"
        else None,
        "/garbled": Reply("not brotli at all", headers={"Content-Encoding": "br"}),
        "/short": Reply("cut", headers={"Content-Length": "99", "Connection": "close"}),
        "/malformed": redirect("http://[broken/"),
        "/file": redirect("file:///nonexistent"),
        "/video": typed("video/mp4", repeat(b"x" * 65536), **{"Content-Encoding": "br"}),
        "/setup.exe": typed("application/octet-stream"),
        "/logo.svg": typed("image/svg+xml"),
        "/report": typed("application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        "/feed": typed("application/atom+xml"),
        "/api": typed("application/json"),
        "/notes": typed("text/plain"),
        "/map.xml.gz": typed("application/x-gzip", SITEMAP),
    }.get(hit.path)


def tls_context(folder, name, address):
    """A self-signed certificate for `address`, saved as `name`.pem."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = folder / f"{name}.pem"
    path.write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, form, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def send_endless_headers(listener, sent):
    with listener, listener.accept()[0] as client:
        try:
            client.sendall(b"HTTP/1.1 200 OK\r\n")
            for number in count():
                client.sendall(b"X-%d: %s\r\n" % (number, b"x" * 8000))
                sent.append(8000)
        except OSError:
            return


@pytest.fixture(scope="module")
def run(start_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    addresses = {"trusted": "127.0.0.1", "misnamed": "127.0.0.9", "untrusted": "127.0.0.1"}
    secure = {
        name: start_server({"/": "fine"}, tls=tls_context(folder, name, address))
        for name, address in addresses.items()
    }
    roots = folder / "roots.pem"
    roots.write_text((folder / "trusted.pem").read_text() + (folder / "misnamed.pem").read_text())
    paths = ["/endless", "/drip", "/bomb", "/garbled", "/short", "/malformed", "/file"]
    servers = {path: start_server(hostile) for path in [*paths, "/loop", "/dropped"]}
    media = start_server(hostile)
    listener, header_bytes = socket.create_server(("127.0.0.1", 0)), []
    threading.Thread(
        target=send_endless_headers, args=(listener, header_bytes), daemon=True
    ).start()
    outcomes = probe(
        {
            **{path: visitor(server, path, "/") for path, server in servers.items()},
            **{name: visitor(server, "/") for name, server in secure.items()},
            "media": visitor(media, "/video", "/setup.exe", "/logo.svg", "/report"),
            "text": visitor(media, "/feed", "/api", "/notes", "/map.xml.gz"),
            "closed": visitor(f"http://127.0.0.1:{free_port()}", "/"),
            "unknown": visitor("http://unknown.test", "/"),
            "schemes": visitor(None, "file:///nonexistent", "data:,text"),
            "headers": visitor(
                f"http://127.0.0.1:{listener.getsockname()[1]}",
                "/",
                meta={"dont_obey_robotstxt": True, "dont_retry": True},
            ),
        },
        env={"SSL_CERT_FILE": roots},
        DOWNLOAD_TIMEOUT=4,
    )
    return SimpleNamespace(outcomes=outcomes, servers=servers, header_bytes=header_bytes)


@pytest.mark.parametrize(
    ("path", "error", "message", "tries"),
    [
        ("/endless", "IgnoreRequest", "larger than 8 MB", 1),
        ("/bomb", "IgnoreRequest", "larger than 8 MB", 1),
        ("/loop", "BrokenRedirect", "More than 10 redirects", 11),
        ("/malformed", "BrokenRedirect", "malformed address", 1),
        ("/drip", "FetchError", "within 4 s", 1),
        ("/garbled", "FetchError", "could not be decompressed", 1),
        ("/short", "FetchError", "broke off", 3),
    ],
)
def test_a_hostile_page_meets_a_limit_and_the_site_goes_on(run, path, error, message, tries):
    failed, following = run.outcomes[path]
    assert (failed.error, following.text) == (error, "fine")
    assert message in failed.message
    assert sum(hit.path == path for hit in run.servers[path].hits) == tries


def test_a_dropped_connection_is_explained(run):
    assert "ended without a valid answer" in run.outcomes["/dropped"][0].message


def test_endless_headers_are_cut_off(run):
    assert "ended without a valid answer" in run.outcomes["headers"][0].message
    assert sum(run.header_bytes) < 20_000_000


def test_only_http_is_spoken(run):
    assert [outcome.error for outcome in run.outcomes["schemes"]] == ["IgnoreRequest"] * 2
    assert run.outcomes["/file"][0].status == 302


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("untrusted", "not trusted"),
        ("misnamed", "for another name"),
        ("closed", "was refused"),
        ("unknown", "was not found"),
    ],
)
def test_a_site_out_of_reach_is_an_outage(run, name, message):
    (outcome,) = run.outcomes[name]
    assert outcome.error == "outage"
    assert message in outcome.message


def test_a_trusted_certificate_is_accepted(run):
    assert run.outcomes["trusted"][0].text == "fine"


def test_media_stop_at_their_headers_and_text_passes(run):
    assert [(outcome.status, outcome.text) for outcome in run.outcomes["media"]] == [(200, "")] * 4
    assert all(outcome.text for outcome in run.outcomes["text"])


def test_requests_name_their_sender_and_languages(run):
    headers = run.servers["/drip"].hits[-1].headers
    assert headers["User-Agent"].startswith("Sentinel/")
    assert "zh" in headers["Accept-Language"] and "ja" in headers["Accept-Language"]


def test_ordinary_pages_do_not_load_playwright(run):
    assert not any(each.playwright_loaded for found in run.outcomes.values() for each in found)
