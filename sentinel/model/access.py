"""The secrets that let Sentinel into a site. They are kept apart from what analysts read."""

from dataclasses import dataclass, field

from sentinel.model.record import Record


@dataclass(slots=True, kw_only=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    # With a leading dot if subdomains get the cookie too.
    domain: str
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    # Unix time; None for a session cookie.
    expires: int | None = None


@dataclass(slots=True, kw_only=True)
class Login:
    username: str = field(repr=False)
    password: str = field(repr=False)
    # The page with the login form; by default it is looked for from the site's start address.
    url: str | None = None
    # Values for further fields of the form, by name.
    fields: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(slots=True, kw_only=True)
class Access(Record):
    """Its `id` is its site's."""

    collection = "access"

    cookies: list[Cookie] = field(default_factory=list)
    login: Login | None = None
    proxy: str | None = field(default=None, repr=False)

    @property
    def has_login(self) -> bool:
        return bool(self.cookies or self.login)
