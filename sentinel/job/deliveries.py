"""Sends the outbox's alerts from a running crawl."""

import asyncio
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

from sentinel.job.store_thread import StoreThread
from sentinel.model.alerts import Delivery
from sentinel.model.record import utc_now
from sentinel.services.alerts import outbox

SECONDS_TO_STOP = 3


class AlertSender:
    def __init__(self, store: StoreThread) -> None:
        self._store = store
        self._sending = asyncio.Lock()
        self._stopped = False

    async def send_due(self) -> None:
        # Cancelled between sending and recording, an alert would be sent twice.
        while await asyncio.shield(self._send_some()):
            pass

    async def stop(self) -> None:
        """Wait a little for what is being sent. The rest stays in the outbox, for the next job."""
        self._stopped = True
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_STOP), self._sending:
                pass

    async def _send_some(self) -> bool:
        async with self._sending:
            deliveries = [] if self._stopped else await self._store.run(outbox.claim_due, utc_now())
            await asyncio.gather(*map(self._send, deliveries))
        return bool(deliveries)

    async def _send(self, delivery: Delivery) -> None:
        sent: Future[None] = Future()
        sent.set_running_or_notify_cancel()
        # A pool's threads are joined at exit, which a service that hangs would then hold up.
        Thread(target=_send, args=(delivery, sent), daemon=True).start()
        await asyncio.wrap_future(sent)
        await self._store.run(outbox.settle, delivery, utc_now())


def _send(delivery: Delivery, sent: Future[None]) -> None:
    try:
        outbox.send(delivery)
    except Exception as error:  # noqa: BLE001
        sent.set_exception(error)
    else:
        sent.set_result(None)
