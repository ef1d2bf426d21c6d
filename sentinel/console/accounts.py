"""Signing in and out, one's own account, and the administrators' list of people."""

import re
from typing import Any, cast

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug import Response as Redirect

from sentinel.console.access import (
    allow,
    current_person,
    is_start_secret,
    session_secret,
    with_session,
)
from sentinel.console.pages import show
from sentinel.console.stores import current_store
from sentinel.errors import InputError
from sentinel.model.accounts import ROLES, Account, Role
from sentinel.services.accounts import credentials, people

pages = Blueprint("accounts", __name__)

# Browsers read "//host" and "/\host" as another site, also with a tab between the two.
OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


@pages.get("/sign-in")
@allow("anyone")
def sign_in_form(problem: str | None = None, status: int = 200) -> Response:
    has_accounts = people.has_accounts(current_store())
    return show("sign_in.html", {"problem": problem}, status=status, has_accounts=has_accounts)


@pages.post("/sign-in")
@allow("anyone")
def sign_in() -> Redirect:
    store, secret = current_store(), request.form["password"]
    try:
        if not is_start_secret(secret):
            account = credentials.verify(store, request.form.get("name", ""), secret)
            secret = credentials.open_session(store, account)
    except InputError as error:
        is_locked = isinstance(error, credentials.TooManyGuesses)
        return sign_in_form(str(error), 429 if is_locked else 401)
    wanted = request.args.get("next", "")
    return with_session(redirect(wanted if OWN_ADDRESS.fullmatch(wanted) else "/", 303), secret)


@pages.post("/sign-out")
@allow("reader")
def sign_out() -> Redirect:
    credentials.close_session(current_store(), session_secret())
    return with_session(redirect(url_for(".sign_in_form"), 303), "")


@pages.get("/account")
@allow("reader")
def own(**outcome: Any) -> Redirect:
    store = current_store()
    if not people.has_accounts(store):
        return redirect(url_for(".listing"))
    tokens = [
        {"label": token.label, "expires_at": token.expires_at}
        for token in credentials.tokens_of(store, current_person().name)
    ]
    data = {"tokens": tokens, "problem": None, "token": None, "done": None} | outcome
    return show("account.html", data, status=400 if data["problem"] else 200)


@pages.post("/account")
@allow("reader")
def change_own() -> Redirect:
    store, form = current_store(), request.form
    try:
        account = people.find_account(store, current_person().name)
        if "revoke" in form:
            credentials.revoke_token(store, account, form["revoke"])
            return own(done="The token is revoked.")
        if "label" in form:
            return own(token=credentials.issue_token(store, account, form["label"]))
        credentials.verify(store, account.id, form["current"])
        people.set_password(store, account, form["password"])
    except InputError as error:
        return own(problem=str(error))
    changed = own(done="Your password is changed, and your other sessions have ended.")
    return with_session(changed, credentials.open_session(store, account))


@pages.get("/people")
@allow("administrator")
def listing(problem: str | None = None) -> Response:
    fields = ["id", "role", "added_at"]
    rows = current_store().values(Account, fields, order=["id"])
    data = {"people": [dict(zip(fields, row, strict=True)) for row in rows], "problem": problem}
    return show("people.html", data, status=400 if problem else 200, roles=ROLES)


@pages.post("/people")
@allow("administrator")
def add() -> Redirect:
    store, form = current_store(), request.form
    is_first = not people.has_accounts(store)
    try:
        account = people.add_account(store, form["name"], _role(), form["password"])
    except InputError as error:
        return listing(str(error))
    response = redirect(url_for(".listing"), 303)
    # The secret from the start has just ended.
    if is_first:
        return with_session(response, credentials.open_session(store, account))
    return response


@pages.post("/people/<name>")
@allow("administrator")
def change(name: str) -> Redirect:
    store, form = current_store(), request.form
    try:
        account = people.find_account(store, name)
        if "remove" in form:
            people.remove_account(store, account)
        else:
            if form.get("password"):
                people.set_password(store, account, form["password"])
            people.set_role(store, account, _role())
    except InputError as error:
        return listing(str(error))
    return redirect(url_for(".listing"), 303)


def _role() -> Role:
    return cast("Role", request.form["role"])
