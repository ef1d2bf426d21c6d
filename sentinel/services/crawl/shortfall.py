"""What a finished crawl knows that it lacks."""

from sentinel.model.audit import Survey
from sentinel.model.pages import Page
from sentinel.model.posts import Post
from sentinel.model.sites import Site
from sentinel.services.parsing.outcomes import STILL_LISTED, WALL
from sentinel.store import Store

MOST_COUNTED = 1000
# One or two are a listing that lags behind.
FEWEST_STILL_LISTED = 3
NO_POSTS = {
    "forum": "no page of this forum shows posts that Sentinel can read. If it has any, give "
    "post_selector and body_selector, or store its pages whole with the site spider",
    "site": "no page of this site has text that Sentinel can read",
}


def find_shortfall(store: Store, site: Site) -> str | None:
    """The evidence and the remedy, if the site's health is `incomplete`."""
    kinds = {"$in": ["thread", "page", "listing"]}
    where: dict[str, object] = {"site": site.id, "kind": kinds, "status": "failed"}
    if site.health != "incomplete":
        # After other trouble, pages are judged once they have been tried again.
        where["priority"] = None
    failed = store.values(Page, ["detail", "url"], where, limit=MOST_COUNTED)
    if walled := [(detail, url) for detail, url in failed if (detail or "").startswith(WALL)]:
        detail, url = walled[0]
        return (
            f"{len(walled)} pages, such as {url}, show {detail}. The next crawl tries them again; "
            "if the notice stays, slow down or give a login"
        )
    if (
        len(listed := [url for detail, url in failed if detail == STILL_LISTED])
        >= FEWEST_STILL_LISTED
    ):
        return (
            f"{len(listed)} threads, such as {listed[0]}, are listed but answer as missing. Their "
            "posts are kept; the threads may need a login"
        )
    has_posts = store.values(Post, ["id"], {"site": site.id}, limit=1)
    if not (has_posts or site.options.max_age):
        return NO_POSTS[site.kind]
    survey = store.get(Survey, site.id) if site.layout and site.layout.pattern else None
    return ". ".join(survey.problems) if survey and survey.problems else None
