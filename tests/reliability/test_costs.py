from pymongo import MongoClient

from tests.reliability.costs import add_history, profile_crawl
from tests.reliability.trials import forum_with_offers

HISTORY = 600


def test_a_crawl_costs_mongodb_no_more_in_a_larger_collection(mongo_uri, serve):
    server = serve(forum_with_offers(12))
    _, small = profile_crawl(mongo_uri, server)
    with MongoClient(mongo_uri) as client:
        client.drop_database(client.get_default_database())
    add_history(mongo_uri, server.host, HISTORY)
    _, large = profile_crawl(mongo_uri, server)
    growth = {name: large[name] - small[name] for name in large}
    assert large["operations"].total() < 1.1 * small["operations"].total(), growth
    assert large["docsExamined"].total() < small["docsExamined"].total() + HISTORY / 2, growth
    # Once in a crawl, a site's pages and posts are counted in an index.
    assert large["keysExamined"].total() < small["keysExamined"].total() + 3 * HISTORY, growth
