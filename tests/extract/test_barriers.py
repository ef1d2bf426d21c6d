from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.extract.barriers import barrier, is_login_address, offers_logout
from sentinel.model.fetched import Fetched

MENU = "".join(f"<a href='/{n}'>Board {n}</a>" for n in range(20))
BOX = "<form><input name='user'><input type='password' name='word'></form>"
CAPTCHA = "<div class='g-recaptcha'></div>"
POST = "<h1>Selling a bicycle</h1><p>Anna, yesterday: hardly used.</p>"


def judge(html, status=200, url="https://example.org/t/1", headers=()):
    now = datetime.now(UTC)
    return barrier(
        Fetched(url=url, status=status, headers=list(headers), text=html, date=now, fetched_at=now)
    )


@pytest.mark.parametrize(
    "html",
    [
        BOX,
        f"<title>Owls - Sign in</title>{MENU}{BOX}",
        f"{MENU}<h2>You must be logged in to read this board.</h2>{BOX}",
        f"{MENU}<p>You are not logged in, or have no permission to view this page.</p>",
        f"{MENU}<p>您尚未登录，没有权限访问该版块</p>",
        "<p>このページを見るにはログインが必要です。</p>",
    ],
)
def test_login_walls(html):
    assert judge(html) == "login"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><script src='check.js'></script>",
        f"{MENU}<p>Please verify that you are human.</p>{CAPTCHA}",
        "<p>请完成安全验证</p>",
    ],
)
def test_challenges(html):
    assert judge(html) == "challenge"


def test_statuses_headers_and_addresses_count():
    assert judge("", 401) == "login"
    assert judge("", 403, headers=[("CF-Mitigated", "challenge")]) == "challenge"
    assert judge(CAPTCHA, 403) == "challenge"
    assert judge(MENU + BOX, url="https://example.org/member.php?action=login") == "login"
    assert judge(BOX, headers=[("Content-Type", "application/json")]) is None


@pytest.mark.parametrize(
    "html",
    [
        f"<header>{BOX}</header>{POST}",
        f"<div>Welcome, guest. Please log in or register.{BOX}</div>{POST}",
        f"{MENU}{POST}<p>You must be logged in to reply.</p>{BOX}",
        f"{MENU}{POST}<p>您需要登录后才可以回帖</p>",
        f"{MENU}{POST}<form><textarea></textarea>{CAPTCHA}</form>",
        f"<title>Login problem</title>{MENU}{BOX}<p>A listing, mostly links.</p>",
        "<div id='post_12'>You must be logged in to view this. Verify you are human?</div>",
        f"<p>{'An article on why you must log in to view this site. ' * 40}</p>{BOX}",
        "<div id='app'></div><form id='hidden-login'><input type='password'></form>",
        "<h1>No such thread</h1>",
        "",
    ],
)
def test_content_is_no_barrier(html):
    assert judge(html) is None


def test_login_and_logout_addresses():
    assert is_login_address("https://example.org/users/sign_in?next=/")
    assert not is_login_address("https://login.example.org/t/login-problem/12")
    assert offers_logout("<a href='ucp.php?mode=logout&sid=1'>Anna</a>")
    assert not offers_logout("<p>How do I log out?</p>")


@given(st.lists(st.sampled_from([BOX, CAPTCHA, "<nav>", "<title>", "<a>", "\ud800"]) | st.text()))
def test_any_markup_gets_a_verdict(pieces):
    assert judge("".join(pieces)) in {None, "login", "challenge"}
