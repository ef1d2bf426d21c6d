"""The one thread that uses the store, and that owns the state of every crawl."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate

from sentinel.errors import StoreError
from sentinel.store import Store, open_store


class StoreThread:
    def __init__(self, location: str | None) -> None:
        self._location = location
        self._executor = ThreadPoolExecutor(1, "store")
        self._store: Store | None = None
        self._error: StoreError | None = None

    async def run[**P, T](
        self, work: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(store, ...)`."""
        return await asyncio.get_running_loop().run_in_executor(
            self._executor, self._use, lambda store: work(store, *args, **kwargs)
        )

    def post[**P](self, note: Callable[P, None], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """Have a change made to a crawl's state in memory, in its turn, without waiting for it."""
        self._executor.submit(note, *args, **kwargs)

    def close(self) -> None:
        self._executor.shutdown()
        if self._store:
            self._store.close()

    def _use[T](self, work: Callable[[Store], T]) -> T:
        """After one failure nothing is tried: it would wait as long, or build on a lost write."""
        if self._error:
            raise self._error
        try:
            self._store = self._store or open_store(self._location)
            return work(self._store)
        except StoreError as error:
            self._error = error
            raise
