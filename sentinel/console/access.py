"""Who is asking, and whether they may. A route that names no role is closed to everybody."""

from collections.abc import Callable
from hmac import compare_digest
from time import monotonic
from typing import Any, Literal

from flask import Flask, abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from sentinel.console.pages import link_here, show, wants_json
from sentinel.console.stores import current_store
from sentinel.model.accounts import Person, Role
from sentinel.services.accounts.credentials import (
    GUESS_MINUTES,
    MOST_GUESSES,
    SESSION_LIFE,
    holder_of,
)
from sentinel.services.accounts.people import has_accounts
from sentinel.services.history.log import ACTOR, actor

# A start secret that is shorter than a generated one was chosen by a person.
UNGUESSABLE = 40


def allow[View: Callable[..., Any]](role: Role | Literal["anyone"]) -> Callable[[View], View]:
    """Open a route to a role and those above it. It goes under the route's own decorator."""

    def declare(view: View) -> View:
        view.role = role  # type: ignore[attr-defined]
        return view

    return declare


def install(app: Flask, start_secret: str) -> None:
    """`start_secret` admits its holder as an administrator, until there is an account."""
    app.config |= {"START_SECRET": start_secret, "WRONG_SECRETS": {}}
    app.before_request(_admit)
    app.teardown_request(_forget_actor)
    app.jinja_env.globals |= {"may": may, "signed_in": signed_in}


def signed_in() -> Person | None:
    person: Person | None = g.get("person")
    return person


def current_person() -> Person:
    return signed_in() or abort(401)


def may(role: Role) -> bool:
    return bool((person := signed_in()) and person.may(role))


def is_start_secret(secret: str) -> bool:
    expected = current_app.config["START_SECRET"].encode(errors="replace")
    given = secret.encode(errors="replace")
    is_right = compare_digest(given, expected)
    if secret and len(expected) < UNGUESSABLE and not has_accounts(current_store()):
        _limit_guesses(None if is_right else secret)
    return is_right and not has_accounts(current_store())


def session_secret() -> str:
    return request.cookies.get(_cookie_name(), "")


def with_session(response: Response, secret: str) -> Response:
    """An empty secret removes the cookie."""
    response.set_cookie(
        _cookie_name(),
        secret,
        max_age=SESSION_LIFE if secret else 0,
        # Behind a proxy, only the browser knows that it speaks TLS.
        secure=(request.origin or "").startswith("https://"),
        httponly=True,
        samesite="Lax",
    )
    return response


def _limit_guesses(wrong: str | None) -> None:
    """A stale cookie comes with every request, so only different secrets count."""
    guesses: dict[int, float] = current_app.config["WRONG_SECRETS"]
    for key, at in list(guesses.items()):
        if monotonic() - at > 60 * GUESS_MINUTES:
            guesses.pop(key, None)
    if len(guesses) >= MOST_GUESSES:
        abort(429, f"Too many wrong passwords. Wait {GUESS_MINUTES} minutes.")
    if wrong:
        guesses.setdefault(hash(wrong), monotonic())


def _admit() -> Response | None:
    role = getattr(current_app.view_functions.get(request.endpoint or ""), "role", None)
    if role == "anyone":
        return None
    if is_start_secret(secret := request.args.get("token", "")) and request.method == "GET":
        return with_session(redirect(link_here(token=None)), secret)
    if (person := _identify()) is None:
        return _ask_to_sign_in()
    g.person = person
    ACTOR.set(person.name)
    if request.routing_exception:
        return None
    if role is None or not person.may(role):
        abort(403, f"This needs the role of {role or 'nobody'}. Yours is {person.role}.")
    return None


def _forget_actor(_error: BaseException | None) -> None:
    ACTOR.set(None)


def _identify() -> Person | None:
    given = request.authorization
    if not (secret := (given and (given.token or given.password)) or session_secret()):
        return None
    if is_start_secret(secret):
        return Person(actor(), "administrator")
    return holder_of(current_store(), secret)


def _ask_to_sign_in() -> Response:
    is_navigation = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
    if request.method == "GET" and is_navigation and not wants_json():
        return redirect(url_for("accounts.sign_in_form", next=link_here(token=None)))
    problem = "You are not signed in. Sign in in another tab and try again; scripts need a token."
    response = show("problem.html", {"problem": problem}, status=401)
    response.headers["WWW-Authenticate"] = 'Bearer realm="Sentinel"'
    return response


def _cookie_name() -> str:
    """Browsers share cookies between the ports of a host, and so between two consoles."""
    return f"sentinel-{request.environ['SERVER_PORT']}"
