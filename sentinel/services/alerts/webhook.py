"""A JSON webhook that also gets its alerts as data, signed as Standard Webhooks lays down."""

from collections.abc import Sequence
from typing import Any, cast
from uuid import uuid4

from apprise.plugins.custom_json import NotifyJSON
from requests import PreparedRequest
from standardwebhooks import Webhook as Signer

from sentinel.model.alerts import Channel, Message
from sentinel.model.record import digest, utc_now


class Webhook(NotifyJSON):  # type: ignore[no-untyped-call]
    def load(self, channel: Channel, messages: Sequence[Message]) -> None:
        """Say what the next request is about."""
        self.payload_extras["alerts"] = [message.data for message in messages if message.data]
        self._secret = channel.secret
        # The same on a retry, so that the receiver can drop a repeat.
        self._id = digest(*(message.id for message in messages)) if messages else uuid4().hex

    @property
    def request_auth(self) -> Any:
        """`requests` calls this with the finished request, and so with the bytes to sign."""
        return self._authorise

    def _authorise(self, request: PreparedRequest) -> PreparedRequest:
        if login := super().request_auth:
            request.prepare_auth(login)
        if self._secret:
            now = utc_now()
            request.headers["webhook-id"] = self._id
            request.headers["webhook-timestamp"] = str(int(now.timestamp()))
            signature = Signer(self._secret).sign(self._id, now, cast("str", request.body))
            request.headers["webhook-signature"] = signature
        return request
