"""A generated forum as a handler for the loopback server."""

import json
import threading
from collections import Counter
from dataclasses import replace
from email.utils import format_datetime
from hashlib import md5

from tests.support.forums.content import Content
from tests.support.forums.form import Form
from tests.support.forums.links import Links
from tests.support.forums.pages import MENU, Pages, page_count
from tests.support.forums.schemes import slugify
from tests.support.server import Reply, redirect

USERNAME, PASSWORD, TOKEN = "watcher", "correct horse", "f0rm-t0ken"
CHALLENGE = """<title>Just a moment...</title><p>Checking your browser. Verify you are human.</p>
<form id="challenge-form"><div class="captcha"></div></form>"""
TROUBLES = {
    "outage": (503, "<h1>Service unavailable</h1>"),
    "maintenance": (200, "<h1>Closed for maintenance</h1><p>We will be back soon.</p>"),
    "ban": (403, "<h1>Forbidden</h1><p>Your address has been banned.</p>"),
    "challenge": (200, CHALLENGE),
}
SHELL = """<!DOCTYPE html><title>Loading</title><body><div id="app"></div>
<noscript>This forum needs JavaScript.</noscript><script src="{base}app.js"></script></body>"""
SCRIPT = """fetch(location.href, {headers: {"X-View": "1"}}).then(r => r.json()).then(view => {
  const page = new DOMParser().parseFromString(view.html, "text/html");
  document.title = page.title;
  document.getElementById("app").innerHTML = page.body.innerHTML;
});"""


class Forum(Content):
    """`Forum(form, threads=40, **changes_to_the_form)`; pass it to a Server.

    `served` counts the requests by kind, and `trouble` may be set to a key of TROUBLES.
    """

    def __init__(self, form=None, *, threads=40, boards=3, seed=0, **changes):
        form = replace(form or Form(), **changes)
        super().__init__(
            form.language,
            threads=threads,
            boards=boards,
            first_id=form.first_id,
            id_step=form.id_step,
            seed=seed,
        )
        self.links = Links(form, self)
        self.served = Counter()
        self.trouble = None
        self.logins = set()
        self._former_links = None
        self._tick = 0
        self._lock = threading.Lock()

    @property
    def form(self):
        return self.links.form

    def redesign(self, *, redirects=False, **changes):
        """Change the layout, scheme or any other form; old thread addresses may redirect."""
        self._former_links = self.links if redirects else None
        self.links = Links(replace(self.form, **changes), self)

    def readable(self, *, unlisted=True, member=False):
        """The threads that a visitor can read."""
        return [
            thread
            for thread in self.threads
            if not thread.deleted
            and (thread.listed or unlisted)
            and (member or not thread.members_only)
        ]

    def thread_pages(self, **access):
        size = self.form.posts_per_page
        return sum(page_count(thread.visible_posts, size) for thread in self.readable(**access))

    def __call__(self, hit):
        with self._lock:
            self._tick += 1
            form, cookies = self.form, hit.cookies
            fresh = form.session and "visit" not in cookies
            session_id = md5(b"%d" % self._tick).hexdigest() if fresh else None
            pages = Pages(self.links, self._tick, session_id, cookies.get("member") in self.logins)
            kind, reply = self._route(hit, pages)
            self.served[kind] += 1
        if fresh:
            reply.headers.setdefault("Set-Cookie", f"visit={session_id}; Path=/")
        if "X-View" in hit.headers:
            reply.body = json.dumps({"html": reply.body})
            reply.headers["Content-Type"] = "application/json"
        reply.headers.setdefault("Content-Type", f"text/html; charset={form.encoding}")
        reply.headers["Date"] = format_datetime(self.now, usegmt=True)
        reply.body = reply.body.encode(form.encoding, "xmlcharrefreplace")
        return reply

    def _route(self, hit, pages):
        form, origin = self.form, f"http://{hit.headers.get('Host')}"
        name = hit.path.removeprefix(form.base)
        if hit.path == "/robots.txt":
            sitemap = f"Sitemap: {origin}{form.base}sitemap.xml\n" * form.sitemap
            return "robots", _typed(f"User-agent: *\nDisallow: /admin/\n{sitemap}", "text/plain")
        if self.trouble:
            status, body = TROUBLES[self.trouble]
            return "trouble", Reply(body, status)
        if hit.path + "/" == form.base:
            return "redirect", redirect(form.base, 301)
        if not hit.path.startswith(form.base):
            return "outside", Reply("<h1>Our company</h1><p>The forum is only a part of it.</p>")
        if name == "login":
            return "login", self._log_in(hit, pages)
        if name == "logout":
            self.logins.discard(hit.cookies.get("member"))
            return "action", redirect(form.base)
        if form.login and not pages.member:
            return "wall", redirect(f"{form.base}login")
        if (name, True) in [("feed.xml", form.feed), ("sitemap.xml", form.sitemap)]:
            kind = name.removesuffix(".xml")
            return kind, _typed(getattr(pages, kind)(origin), f"text/xml; charset={form.encoding}")
        if form.javascript and name == "app.js":
            return "script", _typed(SCRIPT, "text/javascript")
        if form.javascript and "X-View" not in hit.headers:
            return "shell", Reply(SHELL.format(base=form.base))
        if form.clutter and name in MENU:
            kind = "action" if name == "auth/register" else "information"
            return kind, Reply(pages.information(MENU[name]))
        if name in ("", "index.php"):
            return "front", Reply(pages.front())
        return self._show(hit.target, pages)

    def _show(self, target, pages):
        place = self.links.resolve(target)
        if not (place and place.thread) and self._former_links:
            former = self._former_links.resolve(target)
            if former and former.thread:
                return "redirect", redirect(self.links.thread(former.thread, former.page), 301)
        if place is None:
            return "unknown", Reply("<h1>Not Found</h1>", 404)
        match place.kind:
            case "board":
                last = page_count(self.listing(place.number), self.form.threads_per_page)
                if page := self._page_shown(place.page, last):
                    return "board", Reply(pages.board(place.number, page))
            case "member":
                return "member", Reply(pages.profile(place.number))
            case "calendar":
                return "calendar", Reply(pages.calendar(place.number))
            case "action":
                return "action", Reply(pages.login(TOKEN))
            case "thread" | "alias" | "permalink" if not place.thread.deleted:
                return self._show_thread(place, pages)
        return self._refuse("missing", pages)

    def _show_thread(self, place, pages):
        thread, size, rule = place.thread, self.form.posts_per_page, self.form.scheme.wrong_slug
        if thread.members_only and not pages.member:
            return self._refuse("forbidden", pages)
        if place.kind == "permalink":
            place.page = sum(post.id < place.number for post in thread.visible_posts) // size + 1
        if rule != "ignore" and place.slug != slugify(thread.title):
            if rule == "missing":
                return self._refuse("missing", pages)
            page = 1 if rule == "redirect-to-first" else place.page
            return "redirect", redirect(self.links.thread(thread, page), 301)
        if page := self._page_shown(place.page, page_count(thread.visible_posts, size)):
            return place.kind, Reply(pages.thread(thread, page))
        return self._refuse("missing", pages)

    def _page_shown(self, page, last):
        past_end = {"last": last, "first": 1, "empty": page, "missing": None}
        return page if page <= last else past_end[self.form.past_end]

    def _refuse(self, why, pages):
        status = getattr(self.form, why)
        return why, redirect(self.form.base) if status == 302 else Reply(pages.notice(why), status)

    def _log_in(self, hit, pages):
        wanted = {"username": USERNAME, "password": PASSWORD, "token": TOKEN}
        if not wanted.items() <= hit.form.items():
            return Reply(pages.login(TOKEN))
        self.logins.add(login := f"m{self._tick}")
        return redirect(self.form.base, 303, {"Set-Cookie": f"member={login}; Path=/"})


def _typed(body, content_type):
    return Reply(body, headers={"Content-Type": content_type})
