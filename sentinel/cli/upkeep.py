"""What commands do after they have changed findings, or before they show actors."""

from sentinel.cli.output import tell, working
from sentinel.errors import StoreError
from sentinel.store import Store


def bring_up_to_date(store: Store) -> None:
    """An analyst may hold a store that can only be read, and still gets what it has."""
    # It loads the analysis of texts, which other exports do without.
    from sentinel.services.actors.upkeep import catch_up

    try:
        with working("Grouping"):
            catch_up(store)
    except StoreError as error:
        tell(f"Warning: contacts and campaigns may be behind the posts. {error}")


def tell_of_wanted_evidence(store: Store) -> None:
    from sentinel.services.findings.late_evidence import pages_wanted

    for site, pages in pages_wanted(store):
        crawl = f"sentinel crawl {site.kind} -a url={site.url}"
        who = "The monitor fetches them" if site.watch == "on" else f"Fetch them soon: {crawl}"
        tell(f"Pages of {site.id} that are wanted as evidence: {pages:,}. {who}")
