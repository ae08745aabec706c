"""Routes that are made of other operations. Each takes the caller's service, not a transaction."""

import secrets
import threading
from datetime import timedelta
from typing import Any, Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from signoff._backends.local import Service
from signoff._backends.route import AGENT, DECIDERS, EVERYONE, Route
from signoff._core import values
from signoff._core.batches import BatchAction, Item, Outcome
from signoff._core.calls import Call, Lease
from signoff._core.errors import Conflict, Invalid
from signoff._core.people import Caller, Role
from signoff._core.records import Record
from signoff._core.reviewing import Actor
from signoff._core.values import Args
from signoff._executor.calls import Calls
from signoff._executor.heartbeat import Heartbeat
from signoff._reviews import batches, exchanges
from signoff._runs import calls, leases
from signoff._server.refusals import TooMany

_LEASE = timedelta(seconds=30)
_MOST_ASKERS = 16
_askers = threading.Semaphore(_MOST_ASKERS)


class Answer(Record):
    """The agent's own words."""

    answer: str


class Me(Record):
    """Whom a token stands for."""

    name: str
    role: Role | Literal["agent"]
    groups: list[str]
    agents: list[str]


@with_config(ConfigDict(extra="forbid"))
class Options(TypedDict, total=False):
    """A tool's options, as for `so.tool`. Conditions are CEL."""

    review: bool | str
    verify: bool | str
    sample: float
    reviewers: str
    timeout: float | str
    idempotent: bool
    key: str
    title: str
    description: str
    parameters: dict[str, Any]


def me(_: Service, caller: Caller) -> Me:
    return Me(
        name=caller.name, role=caller.role, groups=sorted(caller.groups), agents=[*caller.agents]
    )


def batch(
    service: Service, by: Actor, action: BatchAction, reviews: list[Item], comment: str | None
) -> list[Outcome]:
    return batches.decide(service, action, reviews, by, comment)


def ask_agent(service: Service, id: str, by: Actor, question: str) -> Answer:
    # Each waits in a thread, and the gate must never run out of those.
    if not _askers.acquire(blocking=False):
        raise TooMany(f"{_MOST_ASKERS} questions are waiting for answers. Try again in 5 s.", 5)
    try:
        place = service.write(exchanges.ask, id, question, by)
        return Answer(answer=exchanges.wait(service, id, place))
    finally:
        _askers.release()


def request(
    service: Service,
    tool: str,
    args: Args,
    run: str,
    key: str | None,
    options: Options | None,
    reason: str | None,
    confidence: float | None,
    preview: str | None,
    goal: str | None,
    agent: str | None,
    conversation: str | None,
    parent: str | None,
    requested_by: str | None,
    context: dict[str, Any] | None,
) -> Call:
    chosen: Any = {**(options or {}), **({"preview": lambda _: preview} if preview else {})}
    gate = Calls(service, Heartbeat(service, _LEASE), {})
    return gate.request(
        tool,
        args,
        run=run,
        key=key,
        options=chosen,
        reason=reason,
        confidence=confidence,
        goal=goal,
        agent=agent,
        conversation=conversation,
        parent=parent,
        requested_by=requested_by,
        context=context,
    )


def claim(
    service: Service, run_id: str, step: int, token: str | None, lease: timedelta = _LEASE
) -> Call:
    """Anything but a claim is an error, so that a script that checks the status fails closed."""
    mine = Lease(token=token or secrets.token_urlsafe(12), length=lease)
    call = service.write(calls.claim, run_id, step, mine, None)
    if call.status != "claimed":
        call.outcome()
        raise Conflict(f"{call.tool} already has its result. Request it again to read that.")
    return call


def renew(service: Service, run_id: str, step: int, token: str, lease: timedelta = _LEASE) -> None:
    service.write(leases.renew, run_id, [(step, Lease(token=token, length=lease))])


def complete(service: Service, run_id: str, step: int, token: str, result: Any = None) -> Call:
    try:
        stored, lost = values.plain(result, "the result", service.limits, "result"), None
    except Invalid as error:
        stored, lost = None, str(error)  # The call ran all the same.
    return service.write(calls.complete, run_id, step, token, stored, lost)


def fail(
    service: Service, run_id: str, step: int, token: str, error: str, unknown: bool = False
) -> Call:
    return service.write(calls.fail, run_id, step, token, values.shorten(error, 4000), unknown)


ROUTES = [
    Route("GET /me", me, EVERYONE, "Say whom this token stands for"),
    Route("POST /calls/request", request, AGENT, "Record a call, or find it again by `key`"),
    Route("POST /calls/claim", claim, AGENT, "Take the sole right to run a call, or get an error"),
    Route("POST /calls/renew", renew, AGENT, "Keep the claim of a slow call"),
    Route("POST /calls/complete", complete, AGENT, "Record the result of a claimed call"),
    Route("POST /calls/fail", fail, AGENT, "Record that a claimed call failed"),
    Route("POST /reviews/{id}/ask-agent", ask_agent, DECIDERS, "Have the agent explain itself"),
    Route("POST /reviews/batch", batch, DECIDERS, "Approve or reject many reviews"),
]
