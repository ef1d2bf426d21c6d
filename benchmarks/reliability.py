"""Interrupted crawls: `python -m benchmarks.reliability [TRIAL...]`; the default is all of them.

Each is compared with an undisturbed crawl of the same generated forum. It starts its own MongoDB
servers. The trial `full-disk` mounts a small tmpfs: run it as root, under `unshare --mount`.
"""

import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tests.reliability import trials
from tests.reliability.mongod import Mongod
from tests.reliability.nodes import start_node
from tests.support.processes import FULL_SPEED, crawl, wait_until
from tests.support.server import Server

THREADS = 300
KILLS = 20
STOPS = 5
PATIENCE = "serverSelectionTimeoutMS=180000"


def kills(server: Server, location: str, requests: int) -> str:
    random, env = Random(1), {"SENTINEL_STORE": location}
    steps = (random.randint(3, 2 * requests // KILLS - 3) for _ in range(KILLS))
    landed = sum(trials.kill_at_random(server, step, random, env=env) for step in steps)
    crawl("forum", url=server.url(), env=env, timeout=1800)
    return f"{landed} kills"


def kills_sqlite(server: Server, folder: Path, requests: int, _: ExitStack) -> tuple[str, str]:
    location = str(folder / "killed.db")
    return location, kills(server, location, requests)


def kills_mongo(server: Server, folder: Path, requests: int, stack: ExitStack) -> tuple[str, str]:
    location = f"mongodb://{stack.enter_context(Mongod(folder / 'killed')).host}/sentinel"
    return location, kills(server, location, requests)


def sigterm(server: Server, folder: Path, requests: int, _: ExitStack) -> tuple[str, str]:
    env, statuses = {"SENTINEL_STORE": folder / "terminated.db"}, []
    for _stop in range(STOPS):
        with trials.start_until(server, requests // (STOPS + 1), env=env) as process:
            statuses.append(process.stop(signal.SIGTERM).status)
    crawl("forum", url=server.url(), env=env)
    return str(env["SENTINEL_STORE"]), f"exit statuses {statuses}"


def cancel(server: Server, folder: Path, requests: int, stack: ExitStack) -> tuple[str, str]:
    env, stopped = {"SENTINEL_STORE": folder / "cancelled.db"}, 0
    node = stack.enter_context(start_node(folder / "node", env=env, runs_checkout=True))
    for step in range(1, STOPS + 1):
        job = node.schedule("forum", FULL_SPEED, url=server.url())
        wait_until(lambda goal=step * requests // (STOPS + 2): len(server.hits) > goal)
        node.call("cancel", job=job)
        stopped += "stopped before its end" in node.finish(job)
    node.finish(node.schedule("forum", FULL_SPEED, url=server.url()))
    return str(env["SENTINEL_STORE"]), f"{stopped} of {STOPS} cancelled jobs said that they stopped"


def restart(server: Server, folder: Path, requests: int, stack: ExitStack) -> tuple[str, str]:
    mongod = stack.enter_context(Mongod(folder / "restarted"))
    location = f"mongodb://{mongod.host}/sentinel?{PATIENCE}"
    env = {"SENTINEL_STORE": location}
    with trials.start_until(server, requests // 2, env=env) as process:
        mongod.kill()
        mongod.start()
        result = process.wait(1800, check=False)
    if not result.status:
        return location, "the server was killed and started again, and the job went on"
    crawl("forum", url=server.url(), env=env, timeout=1800)
    return location, f"the job failed, and the next one finished: {trials.only_error(result)}"


def full_disk(server: Server, folder: Path, requests: int, stack: ExitStack) -> tuple[str, str]:
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", disk], check=True)
    stack.callback(subprocess.run, ["umount", disk], check=True)
    env = {"SENTINEL_STORE": disk / "store.db"}
    message = trials.only_error(crawl("forum", url=server.url(), env=env, check=False))
    subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
    crawl("forum", url=server.url(), env=env)
    return str(disk / "store.db"), message.rpartition(": ")[2]


def failover(server: Server, folder: Path, requests: int, stack: ExitStack) -> tuple[str, str]:
    nodes = [stack.enter_context(Mongod(folder / f"rs{n}", "--replSet", "rs")) for n in range(3)]
    members = [{"_id": n, "host": node.host} for n, node in enumerate(nodes)]
    with nodes[0].client() as client:
        client.admin.command("replSetInitiate", {"_id": "rs", "members": members})

    def primary() -> Mongod | None:
        for node in nodes:
            with node.client() as client:
                if client.admin.command("hello")["isWritablePrimary"]:
                    return node
        return None

    wait_until(primary, 300)
    hosts = ",".join(node.host for node in nodes)
    location = f"mongodb://{hosts}/sentinel?replicaSet=rs&{PATIENCE}"
    with trials.start_until(server, requests // 2, env={"SENTINEL_STORE": location}) as process:
        wait_until(primary).kill()
        killed, seen = time.monotonic(), len(server.hits)
        wait_until(lambda: len(server.hits) > seen + 2 or process.popen.poll() is not None, 300)
        pause = time.monotonic() - killed
        process.wait(1800)
    return location, f"the primary was killed, and the job went on after {pause:.0f} s"


Trial = Callable[[Server, Path, int, ExitStack], tuple[str, str]]
TRIALS: dict[str, Trial] = {
    "kills-sqlite": kills_sqlite,
    "kills-mongo": kills_mongo,
    "sigterm": sigterm,
    "cancel": cancel,
    "restart": restart,
    "full-disk": full_disk,
    "failover": failover,
}


def main(names: list[str]) -> None:
    with TemporaryDirectory() as folder, Server(trials.forum_with_offers(THREADS)) as server:
        expected, requests = trials.undisturbed(server, Path(folder, "calm.db"))
        sizes = {name: len(rows) for name, rows in expected.items()}
        print(f"undisturbed: {requests} requests, {sizes}", flush=True)
        for name in names:
            server.hits.clear()
            with ExitStack() as stack:
                location, note = TRIALS[name](server, Path(folder), requests, stack)
                found = trials.outcome(location)
            differing = [part for part in expected if found[part] != expected[part]]
            verdict = f"DIFFERS in {', '.join(differing)}" if differing else "identical"
            ratio = len(server.hits) / requests
            print(f"{name}: {verdict}; {ratio:.2f}x the requests; {note}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(TRIALS))
