import json
from http import cookiejar

import pytest
from scrapy import Request

from sentinel.errors import InputError
from sentinel.middlewares.session import Session
from sentinel.model.access import Access, Cookie, Login
from sentinel.services.sites.access import forget_access, has_login, load_access, save_access

SITE = "example.org/forum"
COOKIES = """# Netscape HTTP Cookie File

#HttpOnly_.example.org\tTRUE\t/\tTRUE\t4000000000\tsession\ts3cret
www.example.org  FALSE  /forum  FALSE  0  theme  dark blue
example.org\tFALSE\t/\tFALSE\t0\tempty\t
example.org\tFALSE\t/\tFALSE\t1000\texpired\ts3cret
.bank.example\tTRUE\t/\tTRUE\t0\tsession\ts3cret
notexample.org\tFALSE\t/\tTRUE\t0\tsession\ts3cret
"""
LOGIN = "username = '观察员'\npassword = 's3cret\\'\n[fields]\nremember = 'on'"


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "secret").write_text(text, encoding=encoding, newline="\r\n")
        return str(tmp_path / "secret")

    return write


def test_only_the_sites_live_cookies_are_kept(any_store, write):
    save_access(any_store, SITE, cookies=write(COOKIES, "utf-16"))
    session, theme, empty = load_access(any_store, SITE).cookies
    assert (session.domain, session.secure, session.http_only) == (".example.org", True, True)
    assert theme == Cookie(name="theme", value="dark blue", domain="www.example.org", path="/forum")
    assert empty.value == ""


def test_each_secret_is_set_and_removed_on_its_own(store, write):
    save_access(store, SITE, proxy="http://agent:s3cret@proxy.example:3128/")
    assert not has_login(store, SITE)
    save_access(store, SITE, login=write(LOGIN, "utf-8-sig"))
    access = load_access(store, SITE)
    assert access.login == Login(username="观察员", password="s3cret\\", fields={"remember": "on"})
    assert access.proxy == "http://agent:s3cret@proxy.example:3128"
    assert has_login(store, SITE) and "s3cret" not in repr(access)
    save_access(store, SITE, login="")
    assert not has_login(store, SITE) and load_access(store, SITE).proxy
    forget_access(store, SITE)
    assert load_access(store, SITE).proxy is None


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("cookies", "username = 'a'\npassword = 's3cret'", "line 1: not a cookie"),
        ("cookies", '[{"name": "a", "value": "s3cret"}]', "not a cookie"),
        ("cookies", '[{"name": "a", "value": "s3cret\\nX: y", "domain": "a"}]', "not a cookie"),
        ("cookies", "example.org\tFALSE\t/\tFALSE\t1500000000000\ta\ts3cret", "have expired"),
        ("cookies", "example.org\t0\t/\t0\t13100000000000000\ta\ts3cret", "have expired"),
        ("cookies", "example.org\tFALSE\t/\tFALSE\tinf\tsession\ts3cret", "line 1: not a cookie"),
        (
            "cookies",
            "bank.example\tFALSE\t/\tFALSE\t0\tsession\ts3cret",
            "no cookie for example.org",
        ),
        ("cookies", "example.org\tFALSE\t/\tFALSE\t9\tsession\ts3cret", "have expired"),
        ("login", "username = 'anna'\npassword = s3cret", "not valid TOML, at line 2"),
        ("login", "user = 'anna'\npassword = 's3cret'", "must hold username and password"),
        ("login", "username = ''\npassword = 's3cret'", "must hold username and password"),
        ("login", "username = 7\npassword = 's3cret'", "username in quotes"),
        ("proxy", "socks4://agent:s3cret@proxy.example", "socks5://"),
        ("proxy", "http://agent:s3cret/x@proxy.example", "percent-encoded"),
    ],
)
def test_bad_input_is_explained_without_quoting_secrets(store, write, kind, text, message):
    with pytest.raises(InputError, match=message) as caught:
        save_access(store, SITE, **{kind: text if kind == "proxy" else write(text)})
    assert "s3cret" not in str(caught.value)


def sent(store, url, site=SITE):
    request = Request(url)
    Session(load_access(store, site)).jar.add_cookie_header(request)
    return request.headers.get("Cookie", b"").decode()


EXPORTED = {"name": "sid", "value": "a=b", "domain": ".example.org", "path": "/", "secure": True}


@pytest.mark.parametrize(
    "text",
    [
        ".example.org\tTRUE\t/\tTRUE\t\tsid\ta=b",
        ".example.org\tfalse\t/\ttrue\t4000000000.25\tsid\ta=b\t",
        "example.org:443\t1\t/\t1\t4000000000000\tsid\ta=b",
        ".example.org\tTRUE\t/\tTRUE\tSession\tsid\ta=b\n.other.example\tTRUE\t/\tTRUE\t0\t\tx",
        ".example.org\tTRUE\t\tTRUE\t2099-01-01T00:00:00.000Z\tsid\ta=b",
        "```\n#HttpOnly_.example.org TRUE / TRUE -1 sid a=b\n```",
        json.dumps([EXPORTED | {"expirationDate": 4e9, "hostOnly": False}], indent=2),
        json.dumps({"cookies": [EXPORTED | {"expires": -1}], "origins": []}),
        "Cookie: sid=a=b",
        "sid=a=b;",
    ],
)
def test_cookies_are_sent_whichever_tool_exported_them(store, write, text):
    save_access(store, SITE, cookies=write(text))
    assert sent(store, "https://www.example.org/forum/") == "sid=a=b"
    assert sent(store, "http://www.example.org/forum/") == ""


@pytest.mark.parametrize("kind", [cookiejar.MozillaCookieJar, cookiejar.LWPCookieJar])
@pytest.mark.parametrize("host", ["example.org", "localhost", "127.0.0.1"])
def test_pythons_own_jars_are_read(store, tmp_path, kind, host):
    cookie = Cookie(name="sid", value="a/b", domain=host, http_only=True)
    jar = kind(tmp_path / "jar")
    for each in Session(Access(id=host, cookies=[cookie])).jar:
        jar.set_cookie(each)
    jar.save(ignore_discard=True)
    save_access(store, host, cookies=jar.filename)
    assert sent(store, f"http://{host}/", host) == "sid=a/b"


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "bbs.example.org"])
def test_a_cookie_header_reaches_any_kind_of_host(store, write, host):
    save_access(store, host, cookies=write("a=1; b=2"), scheme="http")
    assert sent(store, f"http://{host}/", host) == "a=1; b=2"
