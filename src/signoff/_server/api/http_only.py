"""Routes that only the HTTP API has. Each is built from operations of the caller's back end."""

import secrets
import threading
from datetime import timedelta
from typing import Any, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from signoff._backends.answers import wait_for_answer
from signoff._backends.protocol import Backend
from signoff._backends.route import AGENT, APPLICATION, DECIDERS, EVERYONE, route, routes_of
from signoff._client import batches
from signoff._core import values
from signoff._core.batches import BatchAction, Item, Outcome
from signoff._core.calls import Call, Lease
from signoff._core.errors import Conflict, Invalid
from signoff._core.people import Caller, Me
from signoff._core.records import Record
from signoff._core.reviewing import Actor
from signoff._core.turns import TurnStatus
from signoff._core.values import Args
from signoff._executor.calls import Calls
from signoff._executor.executor import Executor
from signoff._policy.messages import text
from signoff._server.http_errors import TooMany

_LEASE = timedelta(seconds=30)
_MAX_QUESTIONS = 16
_waiting_questions = threading.Semaphore(_MAX_QUESTIONS)


class Answer(Record):
    """The agent's own words."""

    answer: str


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


@with_config(ConfigDict(extra="ignore"))
class ChatMessage(TypedDict):
    """A message as in OpenAI's format. Only its text is kept."""

    role: str
    content: NotRequired[str | list[dict[str, Any]] | None]
    reasoning: NotRequired[str | None]


@route("GET /me", EVERYONE + APPLICATION)
def me(_: Backend, caller: Caller) -> Me:
    """Say whom this token stands for."""
    return Me(
        name=caller.name, role=caller.role, groups=sorted(caller.groups), agents=[*caller.agents]
    )


@route("POST /reviews/batch", DECIDERS)
def batch(
    backend: Backend, by: Actor, action: BatchAction, reviews: list[Item], comment: str | None
) -> list[Outcome]:
    """Approve or reject many reviews."""
    return batches.decide(backend.decide, action, reviews, by, comment)


@route("POST /reviews/{id}/ask-agent", DECIDERS)
def ask_agent(backend: Backend, id: str, by: Actor, question: str) -> Answer:
    """Have the agent explain itself."""
    # Each waiting question holds a thread of the pool, which gated calls need too.
    if not _waiting_questions.acquire(blocking=False):
        raise TooMany(f"{_MAX_QUESTIONS} questions are waiting for answers. Try again in 5 s.", 5)
    try:
        index = backend.ask_agent(id, question, by)
        return Answer(answer=wait_for_answer(backend, id, index))
    finally:
        _waiting_questions.release()


@route("POST /calls/record", AGENT, idempotent=True)
def record(
    backend: Backend,
    run: str,
    messages: list[ChatMessage],
    goal: str | None,
    agent: str | None,
    conversation: str | None,
    parent: str | None,
    requested_by: str | None,
    context: dict[str, Any] | None,
) -> TurnStatus:
    """Show reviewers the conversation so far. Messages that the run has are not added again."""
    said = [{**each, "content": text(each.get("content"))} for each in messages]
    return Calls(Executor(backend, _LEASE, {})).record(
        run,
        [each for each in said if each["content"] or each.get("reasoning")],
        goal=goal,
        agent=agent,
        conversation=conversation,
        parent=parent,
        requested_by=requested_by,
        context=context,
    )


@route("POST /calls/request", AGENT)
def request(
    backend: Backend,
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
    """Record a call, or find it again by `key`."""
    chosen: Any = {**(options or {}), **({"preview": lambda _: preview} if preview else {})}
    gate = Calls(Executor(backend, _LEASE, {}))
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


@route("POST /calls/claim", AGENT)
def claim(
    backend: Backend, run_id: str, step: int, token: str | None, lease: timedelta = _LEASE
) -> Call:
    """Take the sole right to run a call, or get an error.

    Every other outcome is an HTTP error, so a script that checks only the status fails closed.
    """
    held = Lease(token=token or secrets.token_urlsafe(12), length=lease)
    call = backend.claim_call(run_id, step, held, None)
    if call.status != "claimed":
        call.outcome()
        raise Conflict(f"{call.tool} already has its result. Request it again to read that.")
    return call


@route("POST /calls/renew", AGENT)
def renew(backend: Backend, run_id: str, step: int, token: str, lease: timedelta = _LEASE) -> None:
    """Keep the claim of a slow call."""
    backend.renew_leases([run_id], [token], lease)


@route("POST /calls/complete", AGENT)
def complete(backend: Backend, run_id: str, step: int, token: str, result: Any = None) -> Call:
    """Record the result of a claimed call."""
    try:
        stored, lost = values.plain(result, "the result", backend.limits, "result"), None
    except Invalid as error:
        stored, lost = None, str(error)  # The call has run, so it is still recorded.
    return backend.complete_call(run_id, step, token, stored, lost).call


@route("POST /calls/fail", AGENT)
def fail(
    backend: Backend, run_id: str, step: int, token: str, error: str, unknown: bool = False
) -> Call:
    """Record that a claimed call failed."""
    return backend.fail_call(run_id, step, token, values.shorten(error, 4000), unknown)


ROUTES = routes_of([me, record, request, claim, renew, complete, fail, ask_agent, batch])
