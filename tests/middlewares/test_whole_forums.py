"""Forums that need a browser or a login, crawled as an operator would."""

from dataclasses import replace

import pytest

from sentinel.model.evidence import Evidence
from sentinel.services.findings.evidence import is_rendered
from tests.support.findings import OFFER
from tests.support.forums import Forum, compare
from tests.support.forums.forum import PASSWORD, USERNAME
from tests.support.processes import crawl, free_port, sentinel, wait_until


@pytest.fixture
def login_file(tmp_path):
    path = tmp_path / "login.toml"
    path.write_text(f"username = '{USERNAME}'\npassword = '{PASSWORD}'")
    return path


def score(forum, **access):
    found = compare(forum, sentinel("export", "posts").rows, **access)
    return found.recall, found.precision


def test_a_javascript_only_forum_for_members(serve, chromium, login_file, store):
    forum = Forum(threads=6, boards=1, javascript=True, login=True)
    forum.add_thread(OFFER)
    crawl("forum", url=serve(forum).url(), login=login_file, timeout=400)
    assert score(forum, member=True) == (1, 1)
    assert forum.served["script"] <= 2
    [evidence] = store.find(Evidence)
    assert evidence.rendered and is_rendered(store, replace(evidence, rendered=None))


def test_without_a_browser_a_javascript_forum_is_not_reported_as_empty(serve):
    url = serve(Forum(javascript=True)).url()
    result = crawl("forum", url=url, settings={"SENTINEL_BROWSER": "none"}, check=False)
    assert result.status != 0 and "apt install chromium" in result.stderr


def test_a_members_only_forum_whose_session_expires(serve, login_file):
    forum = Forum(threads=30, login=True)

    def handler(hit):
        if len(server.hits) == 35:
            forum.logins.clear()
        return forum(hit)

    server = serve(handler)
    result = crawl("forum", url=server.url(), login=login_file, settings={"LOG_LEVEL": "DEBUG"})
    assert score(forum, member=True) == (1, 1)
    assert sum(hit.method == "POST" for hit in server.hits) == 2
    assert PASSWORD not in result.stderr + sentinel("export", "sites").stdout


def test_a_redirect_to_the_login_that_outlasts_a_new_login_is_repeated(serve, login_file):
    forum = Forum(threads=30, login=True)
    # A listed thread, since counting comes last and leaves too few requests after it.
    late = f"/viewtopic.php?id={forum.readable(unlisted=False)[15].id}"
    expired = []

    def handler(hit):
        if hit.target != late or expired:
            return forum(hit)
        expired.append(len(server.hits))
        forum.logins.clear()
        refusal = forum(hit)
        # Another request renews the login meanwhile, so the login page greets a member.
        wait_until(lambda: forum.logins and len(server.hits) > expired[0] + 25)
        return refusal

    server = serve(handler)
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 4}
    crawl("forum", url=server.url(), login=login_file, settings=settings)
    assert expired and score(forum, member=True) == (1, 1)


def test_without_a_login_a_members_only_forum_says_so(serve):
    result = crawl("forum", url=serve(Forum(login=True)).url(), check=False)
    assert result.status != 0 and "a login is needed" in result.stderr
    assert sentinel("export", "posts").rows == []


def test_a_stores_password_stays_out_of_the_log(serve):
    without_database = f"mongodb://anna:s3cret@127.0.0.1:{free_port()}"
    settings = {"SENTINEL_STORE": without_database, "LOG_LEVEL": "DEBUG", "LOG_LEVELS": "{}"}
    result = crawl("forum", url=serve(Forum()).url(), settings=settings, check=False)
    assert result.status != 0 and "Overridden settings" in result.stderr
    assert "s3cret" not in result.stderr
