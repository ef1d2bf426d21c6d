"""Accounts, sessions, tokens, and each role's limits on every route."""

import re
from datetime import timedelta

import pytest

from sentinel.model.accounts import ROLES, Account, Credential, Guess
from sentinel.model.history import Event
from sentinel.model.record import utc_now
from sentinel.services.accounts.credentials import MOST_GUESSES
from tests.console.people import PASSWORD, START_SECRET, enrol, signed_in, stranger

OPEN = {"/sign-in", "/static/<name>"}
OWN_AFFAIRS = {"/account", "/sign-out"}


def status(client, path="/counts?format=json", **options):
    return client.get(path, **options).status_code


def sign_in(client, name="a", password=PASSWORD, **query):
    return client.post("/sign-in", data={"name": name, "password": password}, query_string=query)


def test_every_route_keeps_each_role_within_its_limits(any_store, console):
    app = console()
    clients = {role: signed_in(app, any_store, role, role) for role in ROLES}
    rules = sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule == "/sign-out")
    for rule in (rule for rule in rules if rule.rule not in OPEN):
        path = re.sub("<.*?>", "x", rule.rule) + "?format=json"
        method = "POST" if "POST" in rule.methods else "GET"
        needed = app.view_functions[rule.endpoint].role
        if rule.rule.startswith("/people"):
            assert needed == "administrator"
        elif method == "POST" and rule.rule not in OWN_AFFAIRS:
            assert needed != "reader", rule
        assert stranger(app).open(path, method=method).status_code == 401, rule
        for role, client in clients.items():
            answer = client.open(path, method=method).status_code
            assert answer != 401, (rule, role)
            assert (answer == 403) == (ROLES.index(role) < ROLES.index(needed)), (rule, role)


def test_a_route_that_names_no_role_is_closed(console):
    app = console()
    app.add_url_rule("/forgotten", "forgotten", lambda: "secret")
    assert status(app.test_client(), "/forgotten") == 403


def test_the_token_from_the_start_serves_until_the_first_account(store, console):
    app = console()
    owner, other = stranger(app), stranger(app)
    assert owner.get("/sites?token=wrong").location == "/sign-in?next=/sites"
    assert owner.get(f"/sites?token={START_SECRET}").location == "/sites"
    assert sign_in(other, "", START_SECRET).status_code == 303
    assert status(owner) == status(stranger(app), auth=("any", START_SECRET)) == 200
    form = {"name": "A", "password": PASSWORD}
    assert "must be an administrator" in owner.post("/people", data=form | {"role": "reader"}).text
    owner.post("/people", data=form | {"role": "administrator"})
    assert (status(owner), status(other), status(app.test_client())) == (200, 401, 401)
    assert PASSWORD not in str(store.find(Account))


def test_guesses_are_limited_alike_for_real_and_unknown_names(any_store, console):
    enrol(any_store, "a")
    client = stranger(console())
    for name in ("a", "nobody"):
        answers = [sign_in(client, name, "wrong").status_code for _ in range(MOST_GUESSES + 1)]
        assert answers == [401] * MOST_GUESSES + [429]
    assert sign_in(client).status_code == 429
    any_store.update(Guess, {}, {"at": utc_now() - timedelta(minutes=16)})
    assert sign_in(client, " Ａ ").status_code == 303


def test_guesses_at_a_chosen_start_password_are_limited_in_headers_too(store, console):
    client = stranger(console())

    def ask(secret):
        return client.get(
            "/", headers={"Authorization": f"Bearer {secret}", "Sec-Fetch-Mode": "cors"}
        ).status_code

    assert [ask("stale") for _ in range(MOST_GUESSES)] + [ask(START_SECRET)] == [
        401
    ] * MOST_GUESSES + [200]
    assert [ask(f"guess {number}") for number in range(MOST_GUESSES)][-2:] == [401, 429]
    assert ask(START_SECRET) == 429


@pytest.mark.parametrize("wanted", ["//other.example", "/\\other.example", "/\t/x", "http://x/"])
def test_signing_in_leads_to_no_other_site(store, console, wanted):
    enrol(store, "a")
    assert sign_in(stranger(console()), next=wanted).location == "/"
    assert sign_in(stranger(console()), next="/sites?skip=5").location == "/sites?skip=5"


def test_sessions_end(any_store, console):
    app = console()
    first, second = signed_in(app, any_store, "a"), stranger(app)
    cookie = sign_in(second).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    first.post("/account", data={"current": PASSWORD, "password": PASSWORD * 2})
    assert (status(first), status(second)) == (200, 401)
    any_store.update(Credential, {}, {"expires_at": utc_now()})
    assert status(first) == 401
    secret = sign_in(first, password=PASSWORD * 2).headers["Set-Cookie"].split(";")[0].split("=")[1]
    first.post("/sign-out")
    assert status(stranger(app), auth=("", secret)) == 401


def test_a_token_acts_as_its_account_until_either_ends(store, console):
    app = console()
    analyst = signed_in(app, store, "a")
    administrator = signed_in(app, store, "b", "administrator")
    token = analyst.post("/account?format=json", data={"label": "nightly"}).json["token"]
    script, headers = stranger(app), {"Authorization": f"Bearer {token}"}
    assert token not in str(store.find(Credential))
    script.post("/sites", data={"url": "http://new.example/"}, headers=headers)
    assert store.values(Event, ["who", "action"], {"area": "site"}) == [("a", "watched")]
    administrator.post("/people/a", data={"role": "reader"})
    assert script.post("/sites", headers=headers).status_code == 403
    analyst.post("/account", data={"revoke": "nightly"})
    assert status(script, headers=headers) == 401
    administrator.post("/people/a", data={"remove": ""})
    assert status(analyst) == 401
    administrator.post("/people/root", data={"remove": ""})
    assert "only administrator" in administrator.post("/people/b", data={"role": "reader"}).text
