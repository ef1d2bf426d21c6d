"""Accounts, and the history that commands leave."""

from sentinel.services.accounts.credentials import holder_of, verify
from tests.support.commands import invoke, rows
from tests.support.findings import flag, make_post


def test_an_account_from_adding_to_removing(store, monkeypatch):
    monkeypatch.setattr("sentinel.services.accounts.people.HASH_METHOD", "scrypt:256:8:1")
    assert "12 characters" in invoke("user", "add", "a", stdin="short\n", status=1).output
    for name in ("a", "B"):
        invoke("user", "add", name, stdin="a long password\r\n")
    invoke("user", "password", "b", stdin="another long password\n")
    invoke("user", "role", "b", "reader")
    token = invoke("user", "token", "b", "nightly").stdout.strip()
    listed = [(row["name"], row["role"], row["tokens"]) for row in rows("user", "list")]
    assert listed == [("a", "administrator", []), ("b", "reader", ["nightly"])]
    assert holder_of(store, token).name == verify(store, "b", "another long password").id
    invoke("user", "remove", "b")
    assert holder_of(store, token) is None


def test_commands_record_who_changed_what(store, monkeypatch):
    [finding] = flag(store, make_post(1))
    monkeypatch.setenv("SENTINEL_USER", "a")
    invoke(
        "site", "add", "example.org", "-a", "budget=100", "-a", "proxy=http://u:hush@127.0.0.1:9"
    )
    invoke("topic", "accept", "fraud", "zorblat")
    invoke("review", "confirm", finding.key)
    monkeypatch.setenv("SENTINEL_USER", "b")
    assert "a has confirmed it" in invoke("review", "reject", finding.key, status=1).output
    invoke("review", "reject", finding.key, "--state", "confirmed")
    invoke("review", "undo")
    history = rows("history")
    assert [(row["who"], row["action"]) for row in reversed(history)] == [
        *(("a", action) for action in ("changed", "watched", "saved", "confirmed")),
        *(("b", action) for action in ("rejected", "undone")),
    ]
    assert history[-1]["text"] == "budget = 100\nproxy"
    assert rows("review", "show", finding.key)[0]["state"] == "confirmed"
