"""Events for a program, in the Standard Webhooks format."""

from typing import Any

from signoff._channels.channel import Feed
from signoff._channels.failures import Failure
from signoff._channels.options import HIDDEN, Url
from signoff._channels.transport import signing


class Webhook(Feed):
    url: Url = HIDDEN
    secret: signing.Keys = HIDDEN

    def post(self, id: str, payload: dict[str, Any]) -> None:
        try:
            signing.post(self.http, self.url, self.secret, f"msg_{id}", payload)
        except Failure as failure:
            # An application may answer anything during a deploy, so only 410 Gone is permanent.
            failure.retryable = failure.code != 410
            raise
