"""A small ordinary site whose pages can be edited, removed and shuffled."""

from random import Random

from tests.support.forums.languages import ENGLISH
from tests.support.server import Reply

NOT_FOUND = {
    "404": lambda site: Reply("<h1>Not found</h1>", 404),
    "403": lambda site: Reply("<Error><Code>AccessDenied</Code></Error>", 403),
    "200": lambda site: site.frame("Oh dear", "<p>We looked high and low, to no avail.</p>"),
}


class Notebook:
    def __init__(self, pages=12, not_found="404", seed=0):
        self.random = Random(seed)
        self.not_found = NOT_FOUND[not_found]
        self.titles = {f"/note-{n}": ENGLISH.title(self.random) for n in range(pages)}
        self.pages = {path: self.paragraphs() for path in self.titles}
        self.shuffles = False

    def paragraphs(self):
        return [ENGLISH.paragraph(self.random) for _ in range(3)]

    def frame(self, title, body):
        menu = '<nav><a href="/">Home</a></nav>'
        return f"<title>{title}</title>{menu}<main><h1>{title}</h1>{body}</main>"

    def __call__(self, hit):
        if hit.path == "/":
            links = (f'<li><a href="{path}">{title}</a>' for path, title in self.titles.items())
            return self.frame("Notebook", "<p>Notes from the allotment.</p>") + "".join(links)
        if (texts := self.pages.get(hit.path)) is None:
            return self.not_found(self)
        texts = self.random.sample(texts, len(texts)) if self.shuffles else texts
        return self.frame(self.titles[hit.path], "".join(f"<p>{text}</p>" for text in texts))
