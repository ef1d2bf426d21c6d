"""`sentinel user`"""

import sys

import click

from sentinel.cli.output import print_rows, tell
from sentinel.model.accounts import ROLES, Account, Role
from sentinel.services.accounts import credentials, people
from sentinel.store import open_store

NAME = click.argument("name")


@click.group("user")
def command() -> None:
    """Manage the console's accounts and tokens.

    A password is asked for on a terminal, and else read from standard input.
    """


@command.command()
@NAME
@click.option(
    "--role", type=click.Choice(ROLES), help="[default: analyst; the first is an administrator]"
)
def add(name: str, role: Role | None) -> None:
    """Add an account."""
    with open_store() as store:
        role = role or ("analyst" if people.has_accounts(store) else "administrator")
        account = people.add_account(store, name, role, _password())
    tell(f"Added {account.id}, as {role}.")


@command.command("list")
def list_() -> None:
    """List the accounts, with the labels of their tokens."""
    with open_store() as store:
        rows = [
            {"name": account.id, "role": account.role, "added_at": account.added_at}
            | {"tokens": [token.label for token in credentials.tokens_of(store, account.id)]}
            for account in store.find(Account, order=["id"])
        ]
    print_rows(rows, ["name", "role", "added_at", "tokens"], empty="There is no account yet.")


@command.command()
@NAME
@click.argument("role", type=click.Choice(ROLES))
def role(name: str, role: Role) -> None:
    """Give an account another role."""
    with open_store() as store:
        people.set_role(store, people.find_account(store, name), role)


@command.command()
@NAME
def password(name: str) -> None:
    """Set an account's password, and end its sessions."""
    with open_store() as store:
        people.set_password(store, people.find_account(store, name), _password())


@command.command()
@NAME
def remove(name: str) -> None:
    """Remove an account, with its sessions and tokens."""
    with open_store() as store:
        people.remove_account(store, people.find_account(store, name))


@command.command()
@NAME
@click.argument("label")
@click.option("--revoke", is_flag=True, help="End the token that has this label.")
def token(name: str, label: str, revoke: bool) -> None:
    """Print a new token, with which a script acts as the account for a year."""
    with open_store() as store:
        account = people.find_account(store, name)
        if revoke:
            credentials.revoke_token(store, account, label)
        else:
            click.echo(credentials.issue_token(store, account, label))


def _password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
