"""Signing in, and the secrets that stand for a person afterwards. Only their hashes are stored."""

from datetime import timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Literal

from sentinel.errors import InputError
from sentinel.model.accounts import Account, Credential, Guess, Person
from sentinel.model.record import digest, utc_now
from sentinel.services.accounts.people import account_id, is_password
from sentinel.services.history.log import record, timed_id
from sentinel.store import Store

SESSION_LIFE = timedelta(hours=12)
TOKEN_LIFE = timedelta(days=365)
MOST_GUESSES, GUESS_MINUTES = 10, 15
LONGEST_LABEL = 100


class TooManyGuesses(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"Too many wrong passwords. Wait {GUESS_MINUTES} minutes, or have an administrator "
            "set a new one."
        )


def verify(store: Store, name: str, password: str) -> Account:
    """The account, if this is its password. A name that has none is refused in the same way."""
    key, now = account_id(name), utc_now()
    account = store.get(Account, key)
    # People type passwords into the wrong field.
    guess = Guess(id=timed_id(), account=key if account else digest(key), at=now)
    store.delete(Guess, {"at": {"$lt": now - timedelta(minutes=GUESS_MINUTES)}})
    # Counted before it is checked, so that guesses sent at once are limited too.
    store.add([guess])
    if store.count(Guess, {"account": guess.account}) > MOST_GUESSES:
        store.delete(Guess, {"id": guess.id})
        raise TooManyGuesses
    if not is_password(account, password) or account is None:
        raise InputError("The name or the password is wrong.")
    store.delete(Guess, {"account": guess.account})
    return account


def open_session(store: Store, account: Account) -> str:
    store.delete(Credential, {"account": account.id, "expires_at": {"$lt": utc_now()}})
    return _issue(store, account, "session", SESSION_LIFE)


def close_session(store: Store, secret: str) -> None:
    store.delete(Credential, {"id": _key(secret), "kind": "session"})


def issue_token(store: Store, account: Account, label: str) -> str:
    """A secret for a script, which then acts as the account."""
    if not (label.strip() and label.isprintable() and len(label) <= LONGEST_LABEL):
        raise InputError(f"Label the token with what it is for, in {LONGEST_LABEL} characters.")
    if store.count(Credential, {"account": account.id, "label": label}):
        raise InputError(f"{account.id} has a token {label!r} already. Revoke it first.")
    record(store, "account", account.id, "token issued", label)
    return _issue(store, account, "token", TOKEN_LIFE, label)


def tokens_of(store: Store, name: str) -> list[Credential]:
    return store.find(Credential, {"account": name, "kind": "token"}, order=["issued_at"])


def revoke_token(store: Store, account: Account, label: str) -> None:
    if not store.delete(Credential, {"account": account.id, "kind": "token", "label": label}):
        raise InputError(f"{account.id} has no token {label!r}.")
    record(store, "account", account.id, "token revoked", label)


def holder_of(store: Store, secret: str) -> Person | None:
    """Whom a session or token stands for, in the role that they have now."""
    credential = store.get(Credential, _key(secret))
    if credential is None or credential.expires_at <= utc_now():
        return None
    account = store.get(Account, credential.account)
    return Person(account.id, account.role) if account else None


def _issue(
    store: Store,
    account: Account,
    kind: Literal["session", "token"],
    life: timedelta,
    label: str = "",
) -> str:
    secret, now = token_urlsafe(), utc_now()
    credential = Credential(
        id=_key(secret),
        account=account.id,
        kind=kind,
        label=label,
        issued_at=now,
        expires_at=now + life,
    )
    store.add([credential])
    return secret


def _key(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
