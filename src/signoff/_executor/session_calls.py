"""Calls and questions that a session makes. Each gets a key by which a replay finds it again."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from signoff._core import clock, values
from signoff._core.calls import ASK_TOOL, CHANGING_VALUE_HINT, Call, Proposal, ToolSpec
from signoff._core.errors import Invalid, Paused, ToolFailed
from signoff._core.schema import Schema, check_schema
from signoff._core.values import Args
from signoff._executor.in_flight import InFlight
from signoff._executor.invocation import Invocation
from signoff._executor.modes import Mode
from signoff._executor.scope import Scope
from signoff._executor.session import Session, is_stopping
from signoff._executor.transcript import Transcript
from signoff._tools import results, signature
from signoff._tools.tool import Tool


async def call_tool(
    session: Session,
    mode: Mode,
    tool: Tool,
    passed: Args,
    *,
    key: str | None = None,
    transcript: Transcript | None = None,
    is_last: bool = False,
    **fields: Any,
) -> Any:
    """Return the tool's result, or raise `Paused` or the error that the call ended with.

    `transcript` and `is_last` are those of `Invocation`. With a transcript, the result is stored
    and returned as JSON that a model can read. `fields` go to `Proposer.propose`.
    """
    mode.check(tool.name, tool.is_async, "run.acall")
    tool.check_callable()
    scope = session.scope
    owner = scope.in_session()
    # The key is made before anything is awaited, so identical calls are counted in written order.
    fingerprint = tool.identify(passed)
    next_key = partial(session.replay.reach, owner, fingerprint, key)

    async def work(in_flight: InFlight) -> Any:
        replayed = session.replay.knows(step_key)
        could_repeat = key is None and not replayed and not tool.spec.idempotent
        proposal = await mode.do(
            session.executor.proposer.propose,
            tool,
            passed,
            step_key,
            fingerprint=fingerprint,
            replayed=replayed,
            within=owner.key,
            **fields,
            **(_unreached_steps(session, tool) if could_repeat else {}),
        )
        invocation = _invocation(session, scope, tool, proposal, transcript, is_last)
        if transcript:
            invocation.encode = partial(results.for_model, limits=session.backend.limits)
        return await _outcome(session, mode, invocation, in_flight, typed=not transcript)

    with nullcontext(next_key()) if key else owner.counts.call(fingerprint, next_key) as step_key:
        return await session.track(mode, work)


async def ask(
    session: Session,
    mode: Mode,
    question: str,
    options: Sequence[Any] | None,
    schema: Schema | type | None,
    reviewers: str | None,
    timeout: clock.Duration | None,
    *,
    key: str | None = None,
    transcript: Transcript | None = None,
    is_last: bool = False,
) -> Any:
    """Return a person's answer. A question is stored as a call of the tool `ask_person`."""
    if not isinstance(question, str) or not question.strip():
        raise Invalid("A question needs its text, as in `run.ask('Which order?')`.")
    if options is not None and (isinstance(options, str) or not options):
        raise Invalid("`options` must be a list with at least one choice in it.")
    asked = {"question": question} | ({} if options is None else {"options": list(options)})
    args = values.plain(asked, "the question", session.backend.limits)
    adapter = None if schema is None or isinstance(schema, dict) else TypeAdapter[Any](schema)
    shape: Any = signature.json_schema(adapter) if adapter else schema
    if options is not None:
        shape = (shape or {}) | {"enum": args["options"]}
    spec = ToolSpec(
        name=ASK_TOOL,
        question=True,
        idempotent=True,
        parameters=shape and check_schema(shape, "The question's `schema`"),
        reviewers=None if reviewers is None else values.name(reviewers, "`reviewers`, a group,"),
        timeout=None if timeout is None else clock.duration(timeout, "The question's `timeout`"),
    )
    scope, fingerprint = session.scope, values.fingerprint(ASK_TOOL, args)
    owner = scope.in_session()
    key = session.replay.reach(owner, fingerprint, key)
    proposal = Proposal(tool=spec, args=args, key=key, fingerprint=fingerprint, within=owner.key)
    invocation = _invocation(session, scope, None, proposal, transcript, is_last)
    answer = await session.track(mode, partial(_outcome, session, mode, invocation, typed=False))
    return signature.restore(adapter, answer) if adapter else answer


def typed_result(invocation: Invocation, call: Call) -> Any:
    """A call's result as the type that its function returned, for the code that called it."""
    tool, scope = invocation.tool, invocation.scope
    assert tool
    assert scope
    if call.unstored and not tool.spec.idempotent:
        scope.unstored_tool = tool.name
    return results.unpack(tool, call)


def _invocation(
    session: Session,
    scope: Scope,
    tool: Tool | None,
    proposal: Proposal,
    transcript: Transcript | None,
    is_last: bool,
) -> Invocation:
    return Invocation(
        run=session.run,
        tool=tool,
        proposal=proposal,
        reraise=False,  # `ToolFailed` is raised instead, as it will be on a replay.
        find_tool=session.tools.get,
        wait=session.wait,
        scope=scope,
        session=session,
        transcript=transcript,
        is_last=is_last,
    )


async def _outcome(
    session: Session, mode: Mode, invocation: Invocation, in_flight: InFlight, typed: bool
) -> Any:
    proposal = invocation.proposal
    if is_stopping() and invocation.scope and invocation.scope.can_be_left:
        raise session.paused.setdefault(proposal.key, Paused("busy", session.run.id))
    call = await session.executor.execute(mode, invocation, in_flight)
    session.paused.pop(proposal.key, None)
    if invocation.transcript and session.on_call:
        session.on_call(call)
    try:
        return typed_result(invocation, call) if typed else call.outcome()
    except Paused as pause:
        session.paused[proposal.key] = pause
        if proposal.unreached and not (call.review and CHANGING_VALUE_HINT in call.review.reason):
            pause._hint = (
                f"An earlier call of {call.tool} had other arguments. {CHANGING_VALUE_HINT}"
            )
        raise pause from invocation.error
    except ToolFailed as failure:
        raise failure from invocation.error


def _unreached_steps(session: Session, tool: Tool) -> dict[str, Any]:
    """Earlier steps that a new call might be repeating, with other arguments or another name."""
    unreached, defined = session.replay.unreached, session.executor.tools
    return {
        "unreached": [] if tool.spec.key else unreached(lambda name: name == tool.name),
        "undefined": unreached(lambda name: name != tool.name and name not in defined),
        "passed_over": unreached(lambda name: name != tool.name and name in defined),
    }
