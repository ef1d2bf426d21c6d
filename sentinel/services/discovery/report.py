"""What was learnt of a forum, for an operator to judge before a crawl."""

from typing import Any

import msgspec

from sentinel.extract.posts.read import thread_title
from sentinel.services.discovery.learner import StructureLearner

EXAMPLE_THREADS = 3
EXAMPLES_PER_THREAD = 2


def describe(learner: StructureLearner) -> dict[str, Any]:
    site, layout = learner.site, learner.layout
    examples = [
        {"url": url, "title": thread_title(doc)} | msgspec.to_builtins(post)
        for url, doc in list(learner.threads.pages.items())[:EXAMPLE_THREADS]
        for post in learner.threads.posts(doc)[:EXAMPLES_PER_THREAD]
    ]
    return {
        "site": site.id,
        "summary": str(layout),
        **msgspec.to_builtins(layout),
        "rendered": site.rendered,
        "requests": len(learner.sample.responses),
        "examples": examples,
    }
