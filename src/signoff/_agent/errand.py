"""A call of an agent, which takes along what the loop would do just before and after it.

Most of a step's cost is its transactions, and this saves up to three.
"""

from typing import Any

from signoff._core.calls import Call, Lease, Proposal
from signoff._core.history import History
from signoff._core.records import Message
from signoff._executor.session import Session
from signoff._runs import errands


class Errand:
    def __init__(
        self, session: Session, step: int, unsent: tuple[Message, list[str]] | None
    ) -> None:
        """`step` is the reply's that asks for the call. `unsent` is that reply and its secrets."""
        self._session, self._step, self._write = session, step, session.parts.service.write
        self.unsent = unsent
        self.recall: History | None = None
        """The history from the reply on, once the call is done."""

    def request(self, proposal: Proposal, previews: bool, claim: Lease) -> Call:
        session = self._session
        if self.unsent is None:
            return session.parts.calls._request(session.origin, proposal, claim, session.lease)
        leaves = session.top.can_be_left and not previews
        call, session.at_rest = self._write(
            errands.reply_and_request,
            session.origin,
            session.lease,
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
            self._session.lease,
            self._step,
        )
        return call
