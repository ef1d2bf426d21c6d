from tests.support.commands import invoke, rows
from tests.support.findings import filler, flag, make_post


def test_an_actor_is_shown_split_and_merged(store):
    posts = [make_post(n, f"{filler(n)} QQ 10203040", author=f"seller{n // 2}") for n in range(4)]
    campaign = flag(store, *posts)[0].campaign
    [shown] = rows("actor", "show", "10203040")
    assert (shown["kind"], shown["id"], len(shown["accounts"])) == ("contact", "qq:10203040", 2)
    assert len(rows("actor", "posts", "seller1")) == 2
    assert "No post is by" in invoke("actor", "show", "nobody", status=1).stderr
    assert "all of the posts" in invoke("actor", "split", campaign, "qq:10203040", status=1).stderr

    new = invoke("actor", "split", campaign[:7], "seller1").stdout.split()[-1].rstrip(".")
    assert {row["id"]: row["posts"] for row in rows("actor", "list")} == {campaign: 2, new: 2}
    invoke("actor", "merge", new, campaign)
    assert [(row["id"], row["posts"]) for row in rows("actor", "list")] == [(new, 4)]


def test_a_watchlist_from_a_file_reaches_the_report(store, tmp_path):
    store.put([make_post(1, "Selling the Northwind customer database, $500. DM me")])
    (entries := tmp_path / "brands.csv").write_text(
        "brand\nNorthwind\nnorthwind.example\n", "utf-16"
    )
    [added] = rows("watchlist", "add", "client", "--file", entries)
    assert (added["names"], added["domains"]) == (["Northwind"], ["northwind.example"])
    assert [row["score"] for row in rows("export", "findings", "--topic", "client")] == [0.95]
    assert "<bdi>client</bdi>" in invoke("report").stdout
    invoke("watchlist", "remove", "client")
    assert rows("watchlist", "list") == rows("export", "findings") == []
