"""Gates a call of a Hermes tool. The gate is the last of its middleware."""

import copy
import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any

from hermes_cli.middleware import apply_tool_request_middleware, run_tool_execution_middleware
from hermes_cli.plugins import resolve_pre_tool_block
from tools.registry import registry

from signoff import Call
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL
from signoff.adapters._calls import Outcome, Refused, ResultCodec, ToolCall, ToolError
from signoff.adapters._helpers import with_value
from signoff.adapters._hermes.turn import HermesTurn, script
from signoff.adapters._values import NOTE, Args, as_json, as_text, from_text
from signoff.adapters._waiting import WaitingTurn

_IDS = ("task_id", "session_id", "tool_call_id", "turn_id", "api_request_id")
_NOT_RUN = json.dumps({"error": "The arguments were only checked."})

_gated_call: ContextVar[tuple[object, Args | None] | None] = ContextVar(
    "signoff_passed", default=None
)
"""The call that is running, and its arguments. They are None while an edit is being checked."""


class ToolRaised(Exception):
    """Wraps a tool's own error, which is its cause, so that Hermes can report that to the model."""


def describe(name: str, args: Args) -> ToolCall:
    from model_tools import coerce_tool_args  # Imported late, since that module loads the plugins.

    schema = registry.get_schema(name) or {}
    about = schema.get("description"), schema.get("parameters")
    return ToolCall(name, coerce_tool_args(name, copy.deepcopy(args)), None, *about)


def is_already_gated(name: str, args: Args, about: Mapping[str, Any]) -> bool:
    """Whether this call has just been gated.

    Hermes sends each call of a concurrent batch through the middleware twice.
    """
    which, passed = _which(name, about), _gated_call.get()
    return passed == (which, None) or (bool(about.get("tool_call_id")) and passed == (which, args))


def call(
    turn: WaitingTurn,
    tool_call: ToolCall,
    next_call: Callable[[Args], Any],
    about: Mapping[str, Any],
) -> Any:
    ids = {name: about.get(name) or "" for name in _IDS}
    raised: list[Exception] = []

    def execute(args: Args) -> Any:
        if args is not tool_call.args:
            _check(tool_call.name, args, ids)
        token = _gated_call.set((_which(tool_call.name, ids), copy.deepcopy(args)))
        try:
            with script() if tool_call.name == "execute_code" else nullcontext():
                return next_call(copy.deepcopy(args))
        except Exception as error:  # Only a tool that is not in the registry raises.
            raised.append(error)
            raise ToolError(str(error), getattr(error, "original", error)) from error
        finally:
            _gated_call.reset(token)

    outcome = turn.gate(tool_call, execute, _CODEC)
    if raised and not outcome.notice:
        raise ToolRaised from raised[0]
    # A call with no id comes from an `execute_code` script, which parses its results, so add no
    # text.
    return _given(outcome, turn.new_directions() if ids["tool_call_id"] else None)


def run_decided_calls(turn: HermesTurn, task_id: str) -> list[str]:
    """Run the calls of earlier turns that have been approved since. Returns notes for the model.

    The notes leave out the results, which the model gets only by making the same call again.
    """
    told = []
    for left in turn.pending_calls():
        stored = turn.find(left)
        if stored is None or _is_undecided(stored):
            told.append(f"Your earlier call of {left.name} is still pending a person's decision.")
            continue
        if not _is_plain(left.name):
            told.append(f"Your earlier call of {left.name} is decided. Make the same call now.")
            continue
        ids = {"task_id": task_id, "session_id": turn.agent.session_id}
        run = partial(registry.dispatch, left.name, **ids)
        call(turn, describe(left.name, left.args), run, ids)
        if (ended := turn.find(left)) and ended.status not in ("waiting", "held", "busy", "ready"):
            turn.release(left)
            outcome = ended.problem.message if ended.problem else "It has been done."
            told.append(
                f"Your earlier call of {left.name} is no longer pending. {outcome} "
                "Making the same call again only gives you its result."
            )
    return [f"{NOTE}{each}" for each in told]


def _is_undecided(call: Call) -> bool:
    return call.status in ("held", "busy") or bool(call.review and call.review.status == "pending")


def _which(name: str, about: Mapping[str, Any]) -> object:
    return name, about.get("session_id") or "", about.get("tool_call_id") or ""


def _is_plain(name: str) -> bool:
    """Whether the registry can run this tool without the agent."""
    from model_tools import _AGENT_LOOP_TOOLS

    own = {*_AGENT_LOOP_TOOLS, "clarify", "read_terminal", "execute_code"}
    return name not in own and registry.get_entry(name) is not None


def _check(name: str, edit: Args, ids: dict[str, Any]) -> None:
    """Put a person's arguments through the other plugins, as the model's were."""
    args = apply_tool_request_middleware(name, describe(name, edit).args, **ids).payload
    if blocked := resolve_pre_tool_block(name, args, **ids):
        raise Refused(blocked)
    reached: list[Args] = []

    def stop_short(last: Args) -> str:
        reached.append(last)
        return _NOT_RUN

    with with_value(_gated_call, (_which(name, ids), None)):
        said = run_tool_execution_middleware(name, args, stop_short, **ids)
    if not reached:
        raise Refused(f"{name} did not run: a plugin stopped the edited call. {as_text(said)}")
    if reached != [edit]:
        raise Refused(CHANGED_AFTER_APPROVAL)


def _given(outcome: Outcome[Any], news: str | None) -> Any:
    native = outcome.native
    # A multimodal result, with text and images.
    if outcome.use_native and isinstance(native, dict):
        if not (outcome.notice or news):
            return native
        before, after = ([{"type": "text", "text": e}] if e else [] for e in (outcome.notice, news))
        summary = filter(None, [outcome.notice, native.get("text_summary"), news])
        content = [*before, *native["content"], *after]
        return native | {"content": content, "text_summary": "\n".join(summary)}
    if outcome.use_native and not outcome.notice:
        text = str(native)
    elif outcome.is_error:
        text = json.dumps({"error": outcome.text}, ensure_ascii=False)
    else:
        text = outcome.text
    return f"{text}\n\n{news}" if news else text


def _read(result: Any) -> Any:
    value = from_text(result) if isinstance(result, str) else as_json(result)
    if isinstance(value, dict) and value.get("error"):
        raise ToolError(as_text(value["error"]))
    return value


def _dump(result: Any) -> Any:
    """The result's own text, if serializing its JSON again would give different text."""
    return result if isinstance(result, str) and as_text(from_text(result)) != result else None


def _load(text: Any, result: Any) -> Any:
    is_multimodal = isinstance(result, dict) and result.get("_multimodal") is True
    return text or (result if is_multimodal else as_text(result))


_CODEC = ResultCodec(_read, _dump, _load)
