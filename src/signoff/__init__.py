"""Human-in-the-loop control for AI agents: stop a risky call, ask a person, and go on."""

from signoff._agent.agent import Agent
from signoff._agent.workflow import Workflow
from signoff._client.signoff import Signoff
from signoff._core.calls import Call
from signoff._core.errors import (
    Cancelled,
    Conflict,
    Denied,
    Expired,
    Forbidden,
    Invalid,
    NotFound,
    Paused,
    Rejected,
    SignoffError,
    ToolFailed,
    Unavailable,
    Unconfirmed,
)
from signoff._core.policy import Grant
from signoff._core.records import Decision, Event, Review, Run, Step
from signoff._core.streams import StreamEvent
from signoff._core.values import Limits
from signoff._executor.context import RunContext

__all__ = [
    "Agent",
    "Call",
    "Cancelled",
    "Conflict",
    "Decision",
    "Denied",
    "Event",
    "Expired",
    "Forbidden",
    "Grant",
    "Invalid",
    "Limits",
    "NotFound",
    "Paused",
    "Rejected",
    "Review",
    "Run",
    "RunContext",
    "Signoff",
    "SignoffError",
    "Step",
    "StreamEvent",
    "ToolFailed",
    "Unavailable",
    "Unconfirmed",
    "Workflow",
]
