"""Adding, changing and removing accounts."""

import re
from unicodedata import normalize

from werkzeug.security import check_password_hash, generate_password_hash

from sentinel.errors import InputError
from sentinel.model.accounts import ROLES, Account, Credential, Guess, Role
from sentinel.model.record import utc_now
from sentinel.services.history.log import record
from sentinel.store import Store

NAME = re.compile(r"\w[\w.@-]{0,63}")
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 1000
# One of the settings that OWASP recommends: 32 MB, and about a quarter of a second.
HASH_METHOD = "scrypt:32768:8:3"


def account_id(name: str) -> str:
    return normalize("NFKC", name).strip().casefold()


def has_accounts(store: Store) -> bool:
    return bool(store.values(Account, ["id"], limit=1))


def find_account(store: Store, name: str) -> Account:
    if (account := store.get(Account, account_id(name))) is None:
        raise InputError(f"There is no account {name!r}.")
    return account


def add_account(store: Store, name: str, role: Role, password: str) -> Account:
    if not NAME.fullmatch(key := account_id(name)):
        raise InputError(f"{name!r} cannot name an account: use up to 64 letters, digits and .@-_")
    _check_role(role)
    if role != "administrator" and not has_accounts(store):
        raise InputError("The first account must be an administrator, who can then add others.")
    account = Account(id=key, role=role, password_hash=_hashed(password), added_at=utc_now())
    if not store.add([account]):
        raise InputError(f"There is an account {key} already.")
    record(store, "account", key, "added", role)
    return account


def set_role(store: Store, account: Account, role: Role) -> None:
    _check_role(role)
    if role != account.role:
        _keep_an_administrator(store, account)
        store.update(Account, {"id": account.id}, {"role": role})
        record(store, "account", account.id, "changed", role)


def set_password(store: Store, account: Account, password: str) -> None:
    """It ends the account's sessions, and lifts a lock after wrong guesses."""
    store.update(Account, {"id": account.id}, {"password_hash": _hashed(password)})
    store.delete(Credential, {"account": account.id, "kind": "session"})
    store.delete(Guess, {"account": account.id})
    record(store, "account", account.id, "changed", "password")


def remove_account(store: Store, account: Account) -> None:
    """What it did stays in the history."""
    _keep_an_administrator(store, account)
    store.delete(Credential, {"account": account.id})
    store.delete(Account, {"id": account.id})
    record(store, "account", account.id, "removed")


def is_password(account: Account | None, password: str) -> bool:
    """It takes as long without an account, so that the time gives no name away."""
    stored = account.password_hash if account else f"{HASH_METHOD}$no$account"
    return check_password_hash(stored, normalize("NFKC", password[:LONGEST_PASSWORD]))


def check_password(password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password has {SHORTEST_PASSWORD} characters or more, up to 1,000.")


def _hashed(password: str) -> str:
    check_password(password)
    # Input methods give the same password in different widths and compositions.
    return generate_password_hash(normalize("NFKC", password), HASH_METHOD)


def _check_role(role: str) -> None:
    if role not in ROLES:
        raise InputError(f"{role!r} is none of {', '.join(ROLES)}.")


def _keep_an_administrator(store: Store, account: Account) -> None:
    if not store.count(Account, {"role": "administrator", "id": {"$ne": account.id}}):
        raise InputError(f"{account.id} is the only administrator. Appoint another one first.")
