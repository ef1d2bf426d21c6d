"""What a forum holds, whatever it looks like. Posts are made only when someone reads them."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count
from random import Random

from tests.support.forums.languages import Language

HISTORY = timedelta(days=700)
MEMBERS = 24


@dataclass
class Post:
    id: int
    author: int
    at: datetime
    text: str
    # The author and the text of a quoted post.
    quote: tuple[int, str] | None = None
    # Whether a threaded layout shows it inside the post before it.
    nested: bool = False
    edited: bool = False
    deleted: bool = False


@dataclass(eq=False)
class Thread:
    id: int
    board: int
    created: datetime
    last_post: datetime
    post_ids: range
    language: Language
    seed: int
    listed: bool = True
    members_only: bool = False
    sticky: bool = False
    deleted: bool = False

    @cached_property
    def title(self):
        return self.language.title(Random(f"title {self.seed} {self.id}"))

    @cached_property
    def posts(self):
        random = Random(f"posts {self.seed} {self.id}")
        gap = (self.last_post - self.created) / max(len(self.post_ids) - 1, 1)
        posts = []
        for index, number in enumerate(self.post_ids):
            at = (self.created + gap * index).replace(second=0, microsecond=0)
            post = Post(number, random.randrange(MEMBERS), at, _write(self.language, random))
            if posts and random.random() < 0.08:
                post.text = self.language.pick("short", random)
            if posts and random.random() < 0.15:
                quoted = random.choice(posts)
                post.quote = quoted.author, quoted.text.partition("\n")[0]
            post.nested = index > 1 and random.random() < 0.4
            posts.append(post)
        return posts

    @property
    def visible_posts(self):
        return [post for post in self.posts if not post.deleted]


def _write(language, random):
    return "\n".join(language.paragraph(random) for _ in range(random.choice([1, 1, 1, 2, 3])))


class Content:
    """Threads from oldest to newest. Change them through the methods, which keep listings right."""

    def __init__(self, language, *, threads, boards, first_id, id_step, seed):
        self.language = language
        self.boards = language.boards.split("|")[:boards]
        names = language.names.split("|")
        self.members = [
            f"{names[n % len(names)]}{n if n >= len(names) else ''}" for n in range(MEMBERS)
        ]
        self.threads = []
        self._seed, self._id_step, self._random = seed, id_step, Random(seed)
        self._clock_shift = timedelta()
        self._next_id, self._post_ids = first_id, count(first_id * 7)
        self._listings, self._later_posts = {}, {}
        self.founded = self.now - HISTORY
        self._fill(threads)

    @property
    def now(self):
        return datetime.now(UTC).replace(microsecond=0) + self._clock_shift

    def advance(self, **duration):
        """Move the forum's clock, and so its Date header, as in `advance(days=1)`."""
        self._clock_shift += timedelta(**duration)

    def add_thread(self, text=None, *, title=None, board=1, **flags):
        """Flags are `listed`, `members_only` and `sticky`."""
        thread = self._open(board, self.now, self.now, posts=1, **flags)
        thread.title = title or thread.title
        thread.posts[0].text = text or thread.posts[0].text
        self._changed()
        return thread

    def reply(self, thread, text=None):
        text = text or _write(self.language, self._random)
        post = Post(next(self._post_ids), self._random.randrange(MEMBERS), self.now, text)
        thread.posts.append(post)
        thread.last_post = post.at
        self._later_posts[post.id] = thread
        self._changed()
        return post

    def edit(self, post, text=None, *, notice=True):
        post.text, post.edited = text or _write(self.language, self._random), notice

    def delete(self, thread_or_post):
        thread_or_post.deleted = True
        self._changed()

    def restore(self, thread_or_post):
        thread_or_post.deleted = False
        self._changed()

    def listing(self, board=None):
        """The listed threads of a board, sticky ones first, or of all boards; latest first."""
        listings = self._listings
        if board not in listings:
            listings[board] = sorted(
                (
                    t
                    for t in self.threads
                    if t.listed and not t.deleted and board in (None, t.board)
                ),
                key=lambda t: (bool(board and t.sticky), t.last_post, t.id),
                reverse=True,
            )
        return listings[board]

    def thread_of(self, post_id):
        index = bisect_right(self.threads, post_id, key=lambda thread: thread.post_ids.start)
        if index and post_id in self.threads[index - 1].post_ids:
            return self.threads[index - 1]
        return self._later_posts.get(post_id)

    def _changed(self):
        self._listings = {}

    def _fill(self, total):
        random, end = self._random, self.now.replace(second=0) - timedelta(minutes=30)
        for index in range(total):
            # Squared, so that even a small forum has threads from the last few days.
            created = end - HISTORY * ((total - index) / total) ** 2
            posts = 27 if index % 10 == 4 else random.choice([1, 1, 2, 3, 4, 5, 7, 10, 12])
            active = min(timedelta(hours=random.uniform(1, 9) * (posts - 1)), end - created)
            self._next_id += 40 if index == total // 2 else random.choice([0, 0, 0, 0, 0, 1, 2])
            self._open(
                random.randint(1, len(self.boards)),
                created,
                created + active,
                posts,
                listed=index % 17 != 11,
                members_only=index % 19 == 7,
                sticky=index in (1, 2),
            )

    def _open(self, board, created, last_post, posts, **flags):
        first = next(self._post_ids)
        self._post_ids = count(first + posts)
        post_ids = range(first, first + posts)
        thread = Thread(
            self._next_id, board, created, last_post, post_ids, self.language, self._seed, **flags
        )
        self._next_id += self._random.randint(1, self._id_step)
        self.threads.append(thread)
        return thread
