"""What a webhook on loopback has been sent."""

import json
from datetime import timedelta

from sentinel.model.record import utc_now
from sentinel.services.alerts.outbox import claim_due, send, settle


def payloads(server):
    return [json.loads(hit.body) for hit in server.hits]


def titles(server):
    return [payload["title"] for payload in payloads(server)]


def deliver_after(store, **delay):
    now = utc_now() + timedelta(**delay)
    while deliveries := claim_due(store, now):
        for delivery in deliveries:
            send(delivery)
            settle(store, delivery, now)
