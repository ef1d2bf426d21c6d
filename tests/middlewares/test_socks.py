"""Onion forums through a SOCKS proxy. Every name here leads to a server on loopback."""

from tests.middlewares.probing import probe, visitor
from tests.middlewares.test_transport import tls_context
from tests.support.forums import Forum
from tests.support.processes import crawl, sentinel
from tests.support.socks import SocksServer

ONION = "abcdefg2" * 7 + ".onion"


def port(server):
    return server.server_address[1]


def test_an_onion_forum_is_crawled_through_the_sites_proxy(serve):
    forum = Forum(threads=4)
    site = serve(forum)
    with SocksServer({ONION: port(site)}) as proxy:
        crawl("forum", url=f"http://{ONION}/", proxy=f"socks5://ann:p%40ss@{proxy.host}")
    assert (set(proxy.names), proxy.logins) == ({ONION}, {("ann", "p@ss")})
    assert len(proxy.names) < len(site.hits)
    assert not any("Proxy-Authorization" in hit.headers for hit in site.hits)
    posts = sentinel("export", "posts").rows
    assert len(posts) == sum(len(thread.posts) for thread in forum.readable())


def test_names_are_the_proxys_to_resolve(serve, tmp_path):
    """Here they would resolve to a private address, which the guard would refuse."""
    site = serve({"/": "Plain"})
    secure = serve({"/": "Secure"}, tls=tls_context(tmp_path, "site", "127.0.0.1"))
    ports = {ONION: port(site), "linked.test": port(site), "127.0.0.1": port(secure)}
    with SocksServer(ports | {"wrong.test": port(secure)}) as proxy:
        through = {"proxy": f"socks5h://{proxy.host}"}
        addresses = [f"http://{ONION}/", "http://linked.test/", secure.url()]
        addresses += ["https://wrong.test/", "http://gone.test/", "http://127.0.0.2/"]
        outcomes = probe(
            {
                "proxied": visitor(None, *addresses, meta=through),
                "direct": visitor(None, f"http://{ONION}:{port(site)}/direct"),
            },
            names={name: ["127.0.0.1"] for name in (ONION, "linked.test")},
            env={"SSL_CERT_FILE": tmp_path / "site.pem"},
            ROBOTSTXT_OBEY=False,
            RETRY_ENABLED=False,
        )
    *reached, misnamed, gone, private = outcomes["proxied"]
    assert [outcome.text for outcome in reached] == ["Plain", "Plain", "Secure"]
    assert "for another name" in misnamed.message
    assert "The proxy refused to connect" in gone.message
    assert "private address" in private.message and "127.0.0.2" not in proxy.names
    assert "needs Tor's proxy" in outcomes["direct"][0].message and "/direct" not in site.targets
