"""The HTML of one response. Counters, tokens and adverts move with every request."""

from datetime import timedelta
from email.utils import format_datetime
from html import escape
from math import ceil
from random import Random

SITE_NAME = "Potting Shed"
MENU = {
    "info/house-rules": "Please read the house rules",
    "info/privacy": "Privacy and cookies",
    "auth/reset-password": "Forgotten your password?",
    "auth/register": "Join us",
    "who-is-online": "Who is online?",
}


def page_count(items, size):
    return max(ceil(len(items) / size), 1)


class Pages:
    def __init__(self, links, tick, session_id, member):
        self.links, self.form, self.content = links, links.form, links.content
        self.layout, self.words = self.form.layout, self.form.language.words()
        self.tick, self.session_id, self.member = tick, session_id, member
        self.now = self.content.now

    def front(self):
        rows = ""
        for board, name in enumerate(self.content.boards, 1):
            threads = self.content.listing(board)
            latest = max(threads[:5], key=lambda thread: thread.last_post, default=None)
            rows += (
                f"<tr><td><h3>{self._link(self.links.board(board), name)}</h3></td>"
                f'<td>{len(threads)}</td><td class="lastpost">{self._latest(latest)}</td></tr>'
            )
        members = enumerate(self.content.members if self.form.clutter else [])
        online = ", ".join(self._link(self.links.member(user), name) for user, name in members)
        return self.frame(SITE_NAME, f'<table class="boards">{rows}</table><p>{online}</p>')

    def board(self, board, page):
        threads, size = self.content.listing(board), self.form.threads_per_page
        rows = "".join(map(self._row, threads[(page - 1) * size : page * size]))
        pager = self._pager(page, page_count(threads, size), lambda n: self.links.board(board, n))
        return self.frame(self.content.boards[board - 1], self.layout.rows.format(rows) + pager)

    def thread(self, thread, page):
        links, size, posts = self.links, self.form.posts_per_page, thread.visible_posts
        numbered = list(enumerate(posts, 1))[:: -1 if self.form.newest_first else 1]
        shown = numbered[(page - 1) * size : page * size]
        pager = self._pager(page, page_count(posts, size), lambda n: links.thread(thread, n))
        tools = [self._link(links.board(thread.board), self.content.boards[thread.board - 1])]
        tools += [self._link(links.write(links.scheme.actions[0], thread), self.words["reply"])]
        tools += [self._link(links.write(alias, thread), "⎙") for alias in links.scheme.aliases]
        body = f'<div class="tools">{" ".join(tools)}</div>{pager}'
        if self.layout.opening and shown and shown[0][1] is thread.posts[0]:
            body += self._post(self.layout.opening, thread, page, *shown.pop(0))
        body += self.layout.posts.format(self._posts(thread, page, shown)) + pager
        if self.form.related:
            body += (
                f"<aside><h4>{self.words['similar']}</h4>{self._some_threads(self.tick)}</aside>"
            )
        return self.frame(thread.title, body)

    def profile(self, user):
        facts = f"<p>{self.words['joined']}: {self._joined(user)}</p>"
        return self.frame(self.content.members[user], facts + self._some_threads(user))

    def calendar(self, month):
        days = "".join(f"<li>{day}</li>" for day in range(1, 29))
        around = [self._month(max(month - 1, 0), "previous"), self._month(month + 1, "next")]
        return self.frame(f"{month // 12}-{month % 12 + 1}", f"<ol>{days}</ol>{' '.join(around)}")

    def information(self, title):
        text = self.form.language.paragraph(Random(title))
        return self.frame(
            title, f'<div class="content"><p>{text}</p><p>{self._joined(1)}</p></div>'
        )

    def notice(self, label):
        return self.frame(SITE_NAME, f'<div class="notice"><p>{self.words[label]}</p></div>')

    def login(self, token):
        return self.frame(
            self.words["login"],
            f'<p>{self.words["forbidden"]}</p><form method="post" action="{self.form.base}login">'
            f'<input type="hidden" name="token" value="{token}"><input name="username">'
            '<input type="password" name="password">'
            f'<input type="submit" value="{self.words["login"]}"></form>',
        )

    def feed(self, origin):
        items = "".join(
            f"<item><title>{escape(thread.title)}</title>"
            f"<link>{escape(origin + self.links.thread(thread))}</link>"
            f"<pubDate>{format_datetime(thread.last_post)}</pubDate></item>"
            for thread in self.content.listing()[:15]
        )
        return f'<rss version="2.0"><channel><title>{SITE_NAME}</title>{items}</channel></rss>'

    def sitemap(self, origin):
        entries = "".join(
            f"<url><loc>{escape(origin + self.links.thread(thread))}</loc>"
            f"<lastmod>{thread.last_post:%Y-%m-%dT%H:%M:%SZ}</lastmod></url>"
            for thread in self.content.listing()[:50_000]
        )
        return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'

    def frame(self, title, body):
        form, words = self.form, self.words
        account = ("logout", "Log out") if self.member else ("login", words["login"])
        menu = [
            self._link(form.base, words["home"]),
            self._link(form.base + account[0], account[1]),
        ]
        if form.clutter:
            menu += [self._link(form.base + path, text) for path, text in MENU.items()]
        if form.calendar:
            menu.append(self._month(self.now.year * 12, "calendar"))
        feed = f'<link rel="alternate" type="application/rss+xml" href="{form.base}feed.xml">'
        return (
            f'<!DOCTYPE html><html lang="{form.language.code}"><head>'
            f'<meta charset="{form.encoding}"><title>{escape(title)} - {SITE_NAME}</title>'
            f'<meta name="csrf-token" content="{self.tick * 7919:x}">{feed * form.feed}</head>'
            f'<body><div id="top"><b>{SITE_NAME}</b><ul><li>{"</li><li>".join(menu)}</li></ul>'
            f'</div><div id="main"><h1>{escape(title)}</h1>{body}</div><div id="bottom">'
            f"© {SITE_NAME} · {self.now:%Y-%m-%d %H:%M} UTC · 0.0{self.tick % 97} s</div>"
            "</body></html>"
        )

    def _latest(self, thread):
        if thread is None or self.form.latest == "none":
            return ""
        link = self._link_to(thread)
        if self.form.latest == "permalink":
            posts = thread.visible_posts or thread.posts
            url = self.links.post(thread, posts[-1], page_count(posts, self.form.posts_per_page))
            link = self._link(url, f"{thread.title[:11]}...")
        return f"<div>{link} {self._date(thread.last_post)}</div>"

    def _posts(self, thread, page, shown):
        done, children = [], ""
        for number, post in reversed(shown):
            inner = self.layout.children.format(children) if children else ""
            children = self._post(self.layout.post, thread, page, number, post, inner)
            if not (self.layout.children and post.nested and post is not shown[0][1]):
                done.insert(0, children)
                children = ""
        if self.form.adverts and done:
            advert = self.layout.advert.format(f"{self.form.language.advert} {self.tick}")
            done.insert(1 + self.tick % 3, advert)
        return "".join(done)

    def _post(self, template, thread, page, number, post, children=""):
        layout, links, names = self.layout, self.links, self.content.members
        signatures = self.form.language.signatures.split("|")
        quote = signature = edited = ""
        if post.quote:
            wrote = self.words["wrote"].format(names[post.quote[0]])
            quote = layout.quote.format(wrote=wrote, text=escape(post.quote[1]))
        if post.author % 3 == 0:
            signature = layout.signature.format(signatures[post.author % len(signatures)])
        if post.edited:
            edited = layout.edited.format(self.words["edited"].format(names[post.author]))
        return template.format(
            w=self.words,
            id=post.id,
            number=number,
            parity=("even", "odd")[number % 2],
            title=("Re: " if number > 1 else "") + escape(thread.title),
            author=names[post.author],
            member=self._href(links.member(post.author)),
            joined=self._joined(post.author),
            count=post.author * 31 + self.tick,
            date=self._date(post.at),
            permalink=self._href(links.post(thread, post, page)),
            action=self._href(links.write(links.scheme.actions[1], thread, post=post.id)),
            text="".join(layout.paragraph.format(escape(line)) for line in post.text.split("\n")),
            quote=quote,
            signature=signature,
            edited=edited,
            children=children,
        )

    def _row(self, thread):
        links, names, posts = self.links, self.content.members, thread.visible_posts or thread.posts
        pages = page_count(posts, self.form.posts_per_page)
        numbers = range(2, min(pages, 4) + 1) if self.form.page_numbers else ()
        return self.layout.row.format(
            w=self.words,
            id=thread.id,
            url=self._href(links.thread(thread)),
            title=escape(thread.title),
            sticky=self.words["sticky"] * thread.sticky,
            pages=" ".join(self._link(links.thread(thread, n), n) for n in numbers),
            author=names[posts[0].author],
            member=self._href(links.member(posts[0].author)),
            last_author=names[posts[-1].author],
            last_member=self._href(links.member(posts[-1].author)),
            last_url=self._href(links.post(thread, posts[-1], pages)),
            date=self._date(posts[-1].at),
            replies=len(posts) - 1,
            views=len(posts) * 17 + self.tick,
        )

    def _pager(self, page, last, address):
        numbers = sorted({1, last, *range(max(page - 2, 1), min(page + 2, last) + 1)})
        parts = [f"<b>{n}</b>" if n == page else self._link(address(n), n) for n in numbers]
        parts *= self.form.page_numbers
        if 1 < page <= last:
            parts.insert(0, self._link(address(page - 1), self.words["previous"]))
        if page < last:
            parts.append(self._link(address(page + 1), self.words["next"]))
        return f'<div class="pages">{" ".join(parts)}</div>' if last > 1 else ""

    def _some_threads(self, choice):
        threads = self.content.listing()
        start = choice % max(len(threads) - 3, 1)
        chosen = threads[start : start + 4]
        return f"<ul>{''.join(f'<li>{self._link_to(thread)}</li>' for thread in chosen)}</ul>"

    def _month(self, month, label):
        url = self.links.write(self.links.scheme.calendar, month=month)
        return self._link(url, self.words[label])

    def _joined(self, user):
        return f"{self.content.founded - timedelta(days=user * 53):%Y-%m-%d}"

    def _date(self, at):
        return self.form.dates.write(at, self.now)

    def _link_to(self, thread):
        return self._link(self.links.thread(thread), thread.title)

    def _link(self, url, text):
        return f'<a href="{self._href(url)}">{escape(str(text))}</a>'

    def _href(self, url):
        if self.session_id:
            url, mark, fragment = url.partition("#")
            url += f"{'&' if '?' in url else '?'}{self.form.session}={self.session_id}"
            url += mark + fragment
        return escape(url)
