"""What commands do before they show or export actors."""

from sentinel.cli.output import tell, working
from sentinel.errors import StoreError
from sentinel.services.actors.upkeep import catch_up
from sentinel.store import Store


def bring_up_to_date(store: Store) -> None:
    """An analyst may hold a store that can only be read, and still gets what it has."""
    try:
        with working("Grouping"):
            catch_up(store)
    except StoreError as error:
        tell(f"Warning: contacts and campaigns may be behind the posts. {error}")
