"""Finds a page's login form, or the link to it, and fills it in."""

from lxml.html import FormElement
from scrapy import FormRequest
from scrapy.http import HtmlResponse

from sentinel.extract.barriers import LOGIN_NAME, is_login_address
from sentinel.model.access import Login

USERNAME_TYPES = {"text", "email", "tel"}
PASSWORD = "input[translate(@type, 'PASWORD', 'pasword') = 'password']"


def asks_for_password(page: HtmlResponse) -> bool:
    return bool(page.xpath(f"//{PASSWORD}"))


def login_form(page: HtmlResponse) -> FormElement | None:
    # A form with two password fields registers a member or changes a password.
    forms = page.xpath(f"//form[count(.//{PASSWORD}) = 1]")
    return forms[0].root if forms else None


def login_link(page: HtmlResponse) -> str | None:
    for link in page.xpath("//a[@href]"):
        try:
            url = page.urljoin(link.attrib["href"].strip())
        except ValueError:
            continue
        name = link.xpath("normalize-space()").get("").lower()
        if url.startswith("http") and (LOGIN_NAME.fullmatch(name) or is_login_address(url)):
            return url
    return None


def fill_in(page: HtmlResponse, form: FormElement, login: Login) -> FormRequest:
    """Always a POST, whatever the form says, so that no password stands in an address."""
    values = dict(form.form_values())
    username = None
    for field in form.xpath(".//input[@name]"):
        if field.type == "password":
            values[field.name] = login.password
            break
        if field.type in USERNAME_TYPES and field.name not in login.fields:
            username = field.name
    if username:
        values[username] = login.username
    for button in form.xpath(".//*[@type='submit' or self::button[not(@type)]]")[:1]:
        if button.get("name"):
            values[button.get("name")] = button.get("value", "")
    return FormRequest(
        page.urljoin(form.get("action", "").strip()),
        formdata=values | login.fields,
        encoding=page.encoding,
        headers={"Referer": page.url},
    )
