"""Clients that are signed in."""

from flask.testing import FlaskClient

from sentinel.services.accounts.people import add_account, has_accounts

START_SECRET = "the-secret-from-the-start"
PASSWORD = "正确 horse battery"


class OwnersClient(FlaskClient):
    """Has the secret that a console without accounts admits."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {START_SECRET}"


def stranger(app):
    return FlaskClient(app, app.response_class)


def enrol(store, name, role="analyst"):
    if not has_accounts(store):
        add_account(store, "root", "administrator", PASSWORD)
    add_account(store, name, role, PASSWORD)


def signed_in(app, store, name, role="analyst"):
    enrol(store, name, role)
    client = stranger(app)
    assert client.post("/sign-in", data={"name": name, "password": PASSWORD}).status_code == 303
    return client
