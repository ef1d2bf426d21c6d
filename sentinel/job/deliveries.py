"""Sends the outbox's alerts from a running crawl."""

import asyncio

from sentinel.job.store_thread import StoreThread
from sentinel.model.alerts import Delivery
from sentinel.model.record import utc_now
from sentinel.services.alerts import outbox


class AlertSender:
    def __init__(self, store: StoreThread) -> None:
        self._store = store
        self._sending = asyncio.Lock()

    async def send_due(self) -> None:
        # Cancelled between sending and recording, an alert would be sent twice.
        while await asyncio.shield(self._send_some()):
            pass

    async def _send_some(self) -> bool:
        async with self._sending:
            deliveries = await self._store.run(outbox.claim_due, utc_now())
            await asyncio.gather(*map(self._send, deliveries))
        return bool(deliveries)

    async def _send(self, delivery: Delivery) -> None:
        await asyncio.to_thread(outbox.send, delivery)
        await self._store.run(outbox.settle, delivery, utc_now())
