"""A call of an agent, which takes along what the loop would do just before and after it.

Most of a step's cost is its transactions, and this saves up to three.
"""

from typing import Any

from signoff._client.passage import Pass
from signoff._model.calls import Call, Lease, Proposal
from signoff._model.history import Recall
from signoff._model.records import Message
from signoff._service import errands


class Errand:
    def __init__(self, passage: Pass, step: int, unsent: tuple[Message, list[str]] | None) -> None:
        """`step` is the reply's that asks for the call. `unsent` is that reply and its secrets."""
        self._pass, self._step, self._write = passage, step, passage.parts.service.write
        self.unsent = unsent
        self.recall: Recall | None = None
        """The history from the reply on, once the call is done."""

    def request(self, proposal: Proposal, previews: bool, claim: Lease) -> Call:
        passage = self._pass
        if self.unsent is None:
            return passage.parts.calls._request(passage.origin, proposal, claim, passage.lease)
        leaves = passage.top.can_be_left and not previews
        call, passage.at_rest = self._write(
            errands.reply_and_request,
            passage.origin,
            passage.lease,
            self._step - 1,
            *self.unsent,
            proposal,
            claim,
            leaves,
        )
        self.unsent = None
        return call

    def complete(
        self, run_id: str, number: int | None, token: str | None, result: Any, lost: str | None
    ) -> Call:
        call, self.recall = self._write(
            errands.complete_and_recall,
            run_id,
            number,
            token,
            result,
            lost,
            self._pass.lease,
            self._step,
        )
        return call
