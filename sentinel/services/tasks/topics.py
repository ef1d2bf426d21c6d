"""Tasks about topics. Trials and learning make a draft, which a person may then save."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import msgspec

from sentinel.model.posts import Post
from sentinel.model.record import utc_now
from sentinel.model.tasks import Task
from sentinel.model.topics import CurvePoint, Topic, Training, format_topic
from sentinel.services.ingest import renaming
from sentinel.services.ingest.encoding import encode_posts
from sentinel.services.ingest.rescore import rescore
from sentinel.services.ingest.trials import Trial, run_trial
from sentinel.services.posts.batches import BATCH
from sentinel.services.tasks import board
from sentinel.services.tasks.actors import group
from sentinel.services.tasks.run import Run
from sentinel.services.topics import catalog
from sentinel.services.topics.editing import as_saved
from sentinel.services.training import drafts, examples, feedback
from sentinel.services.training.example_tables import Labelling
from sentinel.store import Store

# Uploads cannot have these names, as theirs never hold a colon.
DRAFT, LESSON = "task:draft", "task:lesson"
POSITIVES, NEGATIVES = "task:positives", "task:negatives"
IMPROVING_PAUSE = timedelta(minutes=10)


@dataclass(slots=True, kw_only=True)
class Lesson:
    """What is saved with a learnt draft, beside its file."""

    curve: list[CurvePoint]
    training: Training
    examples: dict[str, bool] | None


def draft_source(store: Store, task_id: str) -> str:
    return board.read_whole(store, task_id, DRAFT).decode()


def save_draft(store: Store, name: str, source: str, based_on: int, learnt_by: str) -> Topic:
    """`learnt_by` is the task that the draft comes from, if any."""
    if not (stored := learnt_by and board.read_whole(store, learnt_by, LESSON)):
        return catalog.save_topic(store, name, source, based_on=based_on)
    lesson = msgspec.json.decode(stored, type=Lesson)
    topic = catalog.save_topic(
        store,
        name,
        source,
        lesson.curve,
        training=lesson.training,
        note="learnt",
        based_on=based_on,
    )
    if lesson.examples is not None:
        examples.keep_examples(store, name, lesson.examples)
    return topic


def improve_if_due(store: Store) -> None:
    """Have learnt topics learn from new verdicts, though not after every one."""
    lately = {"kind": "improve", "asked_at": {"$gt": utc_now() - IMPROVING_PAUSE}}
    if not store.count(Task, lately) and (names := feedback.topics_due(store)):
        board.submit(store, "improve", f"Learn {', '.join(names)} again, from new verdicts")


def trial(run: Run) -> Trial:
    topic = as_saved(draft_source(run.store, run.task.id), run.arguments["name"])
    return run_trial(run.store, topic, run.arguments["site"] or None, run.counting)


def apply(run: Run) -> dict[str, int]:
    topic = catalog.load_topic(run.store, run.arguments["name"])
    earlier = run.task.result if run.task.result.get("version") == topic.version else {}
    counts: Counter[str] = Counter(earlier.get("counts", {}))

    def posts() -> Iterator[Post]:
        total, after = run.store.count(Post), earlier.get("after", "")
        for batch in run.store.scan(Post, after=after, size=BATCH):
            # The batch before this one has been recorded by now.
            reached = {"version": topic.version, "after": after, "counts": dict(counts)}
            run.report(step="Scoring", done=counts["posts"], total=total, result=reached)
            yield from batch
            after = batch[-1].id
            counts["posts"] += len(batch)

    for one in rescore(run.store, posts(), [topic], dry_run=False):
        counts[one.change] += 1
    group(run)
    return {name: counts[name] for name in ("posts", "gained", "lost")}


def describe(run: Run) -> dict[str, Any]:
    run.report(step="Choosing terms")
    description = board.read_whole(run.store, run.task.id, POSITIVES).decode()
    return _keep_draft(run, drafts.draft_description(run.store, run.arguments["name"], description))


def learn(run: Run) -> dict[str, Any]:
    """From the given examples or else the last ones, and from the verdicts."""
    name = run.arguments["name"]
    run.report(step="Reading the examples")
    names = board.file_names(run.store, run.task.id)
    files = [str(run.file(one)) for one in names if not one.startswith("task:")]
    given = examples.read_examples(files, Labelling(topic=name, note=run.note))
    for pasted, label in ((POSITIVES, True), (NEGATIVES, False)):
        lines = board.read_whole(run.store, run.task.id, pasted).decode().splitlines()
        given |= {line.strip(): label for line in lines if line.strip()}
    if given and "replace" not in run.arguments and name in catalog.topic_names(run.store):
        given = examples.stored_examples(run.store, name) | given
    learnt = drafts.draft_topic(
        run.store,
        name,
        given or None,
        replace_shipped=True,
        progress=lambda folds: run.counting(folds, "Cross-validating"),
    )
    run.note(f"Learnt from {learnt.positives:,} positive and {learnt.negatives:,} negative texts.")
    if learnt.outlook:
        run.note(str(learnt.outlook))
    lesson = Lesson(curve=learnt.curve, training=learnt.training, examples=learnt.examples)
    board.write_whole(run.store, run.task.id, LESSON, msgspec.json.encode(lesson))
    return _keep_draft(run, learnt.topic)


def improve(run: Run) -> dict[str, Any]:
    run.report(step="Learning")
    for learnt in feedback.improve_topics(run.store):
        run.note(f"{learnt.topic.name} is at version {learnt.topic.version}.")
    return {}


def encode(run: Run) -> dict[str, Any]:
    posts = (None for size, _ in encode_posts(run.store) for _ in range(size))
    run.note(f"Posts that were encoded: {sum(1 for _ in run.counting(posts, 'Encoding')):,}.")
    return group(run)


def rename(run: Run) -> dict[str, Any]:
    renaming.rename_topic(run.store, run.arguments["name"], run.arguments["to"], run.counting)
    return {}


def delete(run: Run) -> dict[str, Any]:
    removed = renaming.remove_open_findings(run.store, run.arguments["name"], run.counting)
    run.note(f"Findings without a verdict or a note that went with it: {removed:,}.")
    return group(run)


def _keep_draft(run: Run, topic: Topic) -> dict[str, Any]:
    board.write_whole(run.store, run.task.id, DRAFT, format_topic(topic).encode())
    return {"terms": topic.size}
