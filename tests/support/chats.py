"""A customer who goes on writing while a refund waits for the staff."""

import itertools

from signoff.testing import ScriptedModel

_numbers = itertools.count(1)


class Customer:
    """`review` is that of the refund, as it was when it opened."""

    def __init__(self, so, **options):
        def refund(order: str, amount: float) -> str:
            return "refunded"

        def model(messages, tools):
            return ScriptedModel(self._reply)([], tools)

        self._agent = so.agent("support", model=model, tools=[so.tool(refund, **options)])
        self._chat = {"conversation": f"chat-{next(_numbers)}", "requested_by": "u-19"}
        run = self.writes("Please refund order A1", ("refund", {"order": "A1", "amount": 250}))
        [self.review] = so.reviews.list(run=run.id)

    def writes(self, text, reply="It is with our staff."):
        self._reply = reply
        return self._agent.start(text, **self._chat)

    def hears(self, run_id, reply):
        self._reply = reply
        return self._agent.resume(run_id)
