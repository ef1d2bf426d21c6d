"""MongoDB as docs/fleet.md sets it up: `python -m benchmarks.deployment`. Needs `openssl`.

Checks TLS and the two users, and then measures what a crawl stores and asks for each page,
and what a monitor of 500 sites costs.
"""

import subprocess
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from pymongo import MongoClient
from pymongo.errors import OperationFailure

from sentinel.model.posts import Post
from sentinel.services.sites.config import add_site
from sentinel.store import open_store
from tests.reliability.mongod import Mongod, analyst_collections
from tests.reliability.trials import forum_with_offers, notes
from tests.support.processes import crawl, sentinel, start_crawl, wait_until
from tests.support.server import Server

THREADS = 300
SITES, HOSTS = 500, 10
COMMANDS = ["export posts", "export findings", "search photoshop", "review list", "status"]


def check_users(folder: Path) -> None:
    key, certificate, both = (folder / name for name in ("key.pem", "ca.pem", "server.pem"))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=db"
    request += f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {certificate}"
    subprocess.run(request.split(), check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    options = (
        f"--auth --tlsMode requireTLS --tlsCertificateKeyFile {both} --tlsCAFile {certificate}"
    )
    options += " --tlsAllowConnectionsWithoutCertificates"
    with Mongod(folder / "secured", *options.split()) as mongod:

        def uri(user: str, password: str = "a-password") -> str:
            tls = f"tls=true&tlsCAFile={certificate}"
            return f"mongodb://{user}:{password}@{mongod.host}/sentinel?{tls}"

        with mongod.client(tls=True, tlsCAFile=str(certificate)) as client:
            client.admin.command("createUser", "root", pwd="a-password", roles=["root"])
        with MongoClient(uri("root"), authSource="admin") as client:
            privileges = [
                {"resource": {"db": "sentinel", "collection": name}, "actions": ["find"]}
                for name in analyst_collections()
            ]
            client.sentinel.command("createRole", "analyst", privileges=privileges, roles=[])
            for user, role in {"crawler": "readWrite", "analyst": "analyst"}.items():
                client.sentinel.command("createUser", user, pwd="a-password", roles=[role])
        with Server(forum_with_offers(12)) as server:
            log = crawl("forum", url=server.url(), env={"SENTINEL_STORE": uri("crawler")}).stderr
        print(f"crawler: {log.splitlines()[-1].partition('INFO: ')[2]}")
        for command in COMMANDS:
            done = sentinel(*command.split(), env={"SENTINEL_STORE": uri("analyst")}, check=False)
            print(f"analyst, {command}: {len(done.rows)} rows {done.stderr[:90].strip()}")
        with MongoClient(uri("analyst")) as client:
            for name in ("access", "channels"):
                print(f"analyst reads {name}: {is_allowed(client.sentinel[name].find_one)}")
            print(f"analyst writes: {is_allowed(lambda: client.sentinel.posts.insert_one({}))}")
        wrong = sentinel("status", env={"SENTINEL_STORE": uri("crawler", "guess")}, check=False)
        print(f"wrong password: {wrong.stderr.strip()}", flush=True)


def is_allowed(operation: Callable[[], object]) -> bool:
    with suppress(OperationFailure):
        operation()
        return True
    return False


def profile_crawl(uri: str, server: Server) -> tuple[int, dict[str, Counter[str]]]:
    """The operations of a crawl, and the documents and index keys that each kind examined."""
    with MongoClient(uri) as client:
        database = client.get_default_database()
        database.create_collection("system.profile", capped=True, size=200 * 2**20)
        database.command("profile", 2)
        commands = client.admin.command("serverStatus")["network"]["numRequests"]
        crawl("forum", url=server.url(), env={"SENTINEL_STORE": uri}, timeout=1800)
        trips = client.admin.command("serverStatus")["network"]["numRequests"] - commands
        database.command("profile", 0)
        costs = {name: Counter() for name in ("operations", "docsExamined", "keysExamined")}
        for entry in database["system.profile"].find({"appName": "sentinel"}):
            command = entry.get("command", {})
            kind = f"{entry['op']} {entry['ns'].partition('.')[2]} {entry.get('planSummary', '')}"
            kind += f" {sorted(command.get('filter') or command.get('q') or ())}"
            for name, counter in costs.items():
                counter[kind] += entry.get(name, name == "operations")
        return trips, costs


def measure_costs(folder: Path) -> None:
    forum = forum_with_offers(THREADS)
    with Mongod(folder / "plain") as mongod, Server(forum) as server, mongod.client() as client:
        trips, costs = profile_crawl(f"mongodb://{mongod.host}/sentinel", server)
        database, pages = client.sentinel, len(server.hits)
        posts = [post["text"] for post in database.posts.find({}, ["text"])]
        text = sum(len(post.encode()) for post in posts) / len(posts)
        print(f"{pages} requests, {len(posts)} posts with {text:.0f} bytes of text each")
        each = ", ".join(f"{count.total() / pages:.1f} {name}" for name, count in costs.items())
        print(f"for each request: {trips / pages:.1f} round trips, {each}")
        for kind, count in costs["keysExamined"].most_common(6):
            print(f"  {count / pages:.1f} keys in {costs['operations'][kind] / pages:.2f} x {kind}")
        client.admin.command("fsync")
        for name in ("posts", "search_entries", "pages", "findings", "evidence"):
            stats = database.command("collStats", name)
            parts = ("size", "storageSize", "totalIndexSize")
            sizes = ", ".join(f"{stats[part] / stats['count']:.0f} {part}" for part in parts)
            print(f"{name}: {stats['count']} documents; bytes each: {sizes}")


def measure_monitor(folder: Path) -> None:
    location = str(folder / "monitor.db")
    with ExitStack() as stack:
        store = stack.enter_context(open_store(location))
        servers = [stack.enter_context(Server(notes)) for _ in range(HOSTS)]
        for number in range(SITES):
            add_site(store, servers[number % HOSTS].url(f"/{number}/"), "site", {})
        monitor = stack.enter_context(start_crawl("monitor", env={"SENTINEL_STORE": location}))
        wait_until(lambda: store.count(Post) >= SITES * 13, 1800)
        process = psutil.Process(monitor.popen.pid)
        requests, cpu = sum(len(server.hits) for server in servers), sum(process.cpu_times()[:2])
        print(
            f"a monitor of {SITES} sites: {process.memory_info().rss / 2**20:.0f} MB; "
            f"{1000 * cpu / requests:.1f} CPU ms for each of {requests} requests"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        check_users(Path(scratch))
        measure_costs(Path(scratch))
        measure_monitor(Path(scratch))
