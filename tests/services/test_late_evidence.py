from sentinel.model.evidence import Evidence
from sentinel.model.findings import Finding
from sentinel.model.posts import Post
from sentinel.services.findings.evidence import response_body
from sentinel.services.findings.late_evidence import pages_wanted
from sentinel.services.watchlists.catalog import add_entries, apply_to_stored
from tests.support.forums import Forum
from tests.support.offline import Offline


def test_a_finding_in_a_stored_post_gets_its_page_while_that_shows_it(any_store):
    forum = Forum(threads=8)
    kept, rewritten = (thread.posts[0] for thread in forum.readable(unlisted=False)[:2])
    kept.text, rewritten.text = "My Northwind boots are fine", "Northwind tents leak"
    crawl = Offline(any_store, forum).run()
    watchlist = add_entries(any_store, "client", ["Northwind"])
    assert apply_to_stored(any_store, [watchlist], any_store.find(Post)) == 2
    assert [pages for _, pages in pages_wanted(any_store)] == [2]

    forum.edit(rewritten, "Never mind, it was the rain that came through the door")
    crawl.run()
    evidence = dict(any_store.values(Finding, ["text", "evidence"]))
    assert evidence["Northwind tents leak"] is None
    assert kept.text.encode() in response_body(any_store.get(Evidence, evidence[kept.text]))
    assert not list(pages_wanted(any_store))
