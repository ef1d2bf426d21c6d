import pytest

from sentinel.errors import InputError
from sentinel.model.access import Cookie, Login
from sentinel.services.access import forget_access, has_login, load_access, save_access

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
        ("cookies", "session=s3cret; theme=dark", "line 1: not a cookie"),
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
        ("proxy", "socks5://agent:s3cret@proxy.example", "SOCKS"),
        ("proxy", "http://agent:s3cret/x@proxy.example", "percent-encoded"),
    ],
)
def test_bad_input_is_explained_without_quoting_secrets(store, write, kind, text, message):
    with pytest.raises(InputError, match=message) as caught:
        save_access(store, SITE, **{kind: text if kind == "proxy" else write(text)})
    assert "s3cret" not in str(caught.value)
