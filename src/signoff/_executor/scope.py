"""Where the running code is: in which session, and inside which call."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from signoff._core.calls import Call, Lease
from signoff._executor.call_counts import CallCounts

if TYPE_CHECKING:
    from signoff._executor.executor import Executor
    from signoff._executor.invocation import Invocation
    from signoff._executor.session import Session

current: ContextVar[Scope | None] = ContextVar("signoff_scope", default=None)
"""The innermost scope, or None outside any run."""


@dataclass(eq=False, kw_only=True)
class Scope:
    """The top level of a session, or the inside of one running call."""

    executor: Executor
    parent: Scope | None
    session: Session | None
    """The innermost session. None if a framework makes its call outside any."""
    waits_in_place: bool
    """True if this scope or one around it has `wait=True`."""
    invocation: Invocation | None = None
    call: Call | None = None
    """With `invocation`, the call that is running. Both are None at the top of a session."""
    awaited: bool = False
    """True if the call was made from an event loop."""
    unstored_tool: str | None = None
    """A tool whose result this code has received, but which the store could not keep."""
    function_entered: bool = False
    """True once the call's own function has started, so any later use of it is another call."""
    counts: CallCounts = field(default_factory=CallCounts)
    """Numbers the identical calls that are made in this scope."""

    @property
    def key(self) -> str | None:
        """The key of the running call."""
        return self.invocation.proposal.key if self.invocation else None

    @property
    def can_be_left(self) -> bool:
        """Whether the run can pause here, which requires that a replay would get back here."""
        tool = self.invocation.tool if self.invocation else None
        if self.unstored_tool or (tool and not tool.spec.idempotent):
            return False
        return self.parent is None or self.parent.can_be_left

    @property
    def is_external(self) -> bool:
        """Whether this is the inside of a call that no session replays, such as an adapter's."""
        return self.invocation is not None and self.invocation.session is None

    def in_session(self) -> Scope:
        """The nearest scope that belongs to a session, from which a call's key is made."""
        return self.parent.in_session() if self.parent and self.is_external else self

    def find_unstored_tool(self) -> str | None:
        return self.unstored_tool or (self.parent.find_unstored_tool() if self.parent else None)


def current_session() -> Session | None:
    scope = current.get()
    return scope.session if scope else None


def session_on(run_id: str) -> Session | None:
    """The session around this code, if it is a session of that run."""
    session = current_session()
    return session if session and session.run.id == run_id else None


def lease_on(run_id: str) -> Lease | None:
    """The lease to send with a write. A rewind revokes it, which stops outdated work."""
    session = session_on(run_id)
    return session.lease if session else None
