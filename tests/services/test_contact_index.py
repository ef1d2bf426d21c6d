from contextlib import closing
from dataclasses import replace

import apsw

from sentinel.model.campaigns import Mention
from sentinel.model.posts import Post
from sentinel.services.contacts import index
from sentinel.services.findings.removal import remove_posts
from sentinel.services.ingest.steps import Ingest
from tests.reliability.make_format_1 import DUMP
from tests.support.commands import rows
from tests.support.findings import make_post


def test_harmless_posts_are_indexed_under_one_identity(any_store):
    texts = ["电话 13812345678", "微信13812345678 wa.me/8613812345678", "Nothing here"]
    posts = [make_post(n, text) for n, text in enumerate(texts)]
    posts.append(make_post(3, signature="WhatsApp +86 138 1234 5678", author="ann"))
    assert not Ingest(any_store, ["piracy"]).save(posts)
    assert index.count_mentions(any_store, "wechat:13812345678") == 3

    Ingest(any_store, ["piracy"]).save([replace(posts[0], text="Sold, thank you")])
    remove_posts(any_store, [posts[1].id])
    [left] = index.mentions_of(any_store, "phone:13812345678")
    assert (left.author, left.contact) == ("ann", "whatsapp:13812345678")


def test_posts_of_an_older_store_are_indexed_in_steps(any_store, monkeypatch):
    monkeypatch.setattr(index, "BACKFILL_POSTS", 2)
    any_store.put([make_post(n, f"see https://shop.example.com/{n}") for n in range(5)])
    assert [index.index_older_posts(any_store) for _ in range(4)] == [True, True, False, False]
    found = {one for mention in any_store.find(Mention) for one in mention.addresses}
    assert found == {f"https://shop.example.com/{n}" for n in range(any_store.count(Post))}


def test_a_frequent_contact_crowds_no_other_out_of_a_sample(store):
    Ingest(store).save([make_post(n, f"QQ {1000001 + (n > 8)}") for n in range(10)])
    sample = index.sample_mentions(store, ["qq:1000001", "qq:1000002", "qq:5"], each=2)
    assert [len(mentions) for mentions in sample.values()] == [2, 1, 0]


def test_a_store_of_format_1_gains_its_actors(store_path):
    with closing(apsw.Connection(str(store_path))) as connection:
        connection.execute(DUMP.read_text(encoding="utf-8"))
        before = {contact for (contact,) in connection.execute("SELECT contact FROM mentions")}
    exported = {one for row in rows("export", "contacts") for one in row["spellings"]}
    assert before and before <= exported
    flagged = {row["campaign"] for row in rows("export", "findings")}
    assert {row["id"] for row in rows("actor", "list")} == flagged
