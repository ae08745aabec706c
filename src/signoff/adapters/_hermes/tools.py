"""A call of a Hermes tool at the gate, which is the last of its middleware."""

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
from signoff.adapters._arguments import CHANGED
from signoff.adapters._calls import Form, Outcome, Refused, ToolCall, ToolError
from signoff.adapters._helpers import with_value
from signoff.adapters._hermes.turn import HermesTurn, script
from signoff.adapters._values import NOTE, Args, as_json, as_text, from_text
from signoff.adapters._waiting import Stay

_IDS = ("task_id", "session_id", "tool_call_id", "turn_id", "api_request_id")
_NOT_RUN = json.dumps({"error": "The arguments were only checked."})

_passed: ContextVar[tuple[object, Args | None] | None] = ContextVar("signoff_passed", default=None)
"""The call that is running, and its arguments. They are None while an edit is being checked."""


class ToolRaised(Exception):
    """Its cause is the tool's own error, which is for Hermes to word."""


def describe(name: str, args: Args) -> ToolCall:
    from model_tools import coerce_tool_args  # That module loads the plugins.

    schema = registry.get_schema(name) or {}
    about = schema.get("description"), schema.get("parameters")
    return ToolCall(name, coerce_tool_args(name, copy.deepcopy(args)), None, *about)


def has_passed(name: str, args: Args, about: Mapping[str, Any]) -> bool:
    """Hermes takes each call of a concurrent batch through the middleware twice."""
    which, passed = _which(name, about), _passed.get()
    return passed == (which, None) or (bool(about.get("tool_call_id")) and passed == (which, args))


def call(
    turn: Stay, asked: ToolCall, next_call: Callable[[Args], Any], about: Mapping[str, Any]
) -> Any:
    ids = {name: about.get(name) or "" for name in _IDS}
    raised: list[Exception] = []

    def execute(args: Args) -> Any:
        if args is not asked.args:
            _check(asked.name, args, ids)
        token = _passed.set((_which(asked.name, ids), copy.deepcopy(args)))
        try:
            with script() if asked.name == "execute_code" else nullcontext():
                return next_call(copy.deepcopy(args))
        except Exception as error:  # Only from a tool that is not in the registry.
            raised.append(error)
            raise ToolError(str(error), getattr(error, "original", error)) from error
        finally:
            _passed.reset(token)

    outcome = turn.gate(asked, execute, _FORM)
    if raised and not outcome.notice:
        raise ToolRaised from raised[0]
    # A script of `execute_code` parses its results, and no model reads them.
    return _given(outcome, turn.news() if ids["tool_call_id"] else None)


def catch_up(turn: HermesTurn, task_id: str) -> list[str]:
    """Run the calls of earlier turns that have been approved since. Returns what the model is told.

    Their results reach it only as results, if it asks again.
    """
    told = []
    for left in turn.left_pending():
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
            fate = ended.problem.message if ended.problem else "It has been done."
            told.append(
                f"Your earlier call of {left.name} is no longer pending. {fate} "
                "Making the same call again only gives you its result."
            )
    return [f"{NOTE}{each}" for each in told]


def _is_undecided(call: Call) -> bool:
    return call.status in ("held", "busy") or bool(call.review and call.review.status == "pending")


def _which(name: str, about: Mapping[str, Any]) -> object:
    return name, about.get("session_id") or "", about.get("tool_call_id") or ""


def _is_plain(name: str) -> bool:
    """Whether the registry runs it with nothing of the agent's."""
    from model_tools import _AGENT_LOOP_TOOLS

    own = {*_AGENT_LOOP_TOOLS, "clarify", "read_terminal", "execute_code"}
    return name not in own and registry.get_entry(name) is not None


def _check(name: str, edit: Args, ids: dict[str, Any]) -> None:
    """A person's arguments pass the other plugins, as the model's did."""
    args = apply_tool_request_middleware(name, describe(name, edit).args, **ids).payload
    if blocked := resolve_pre_tool_block(name, args, **ids):
        raise Refused(blocked)
    reached: list[Args] = []

    def stop_short(last: Args) -> str:
        reached.append(last)
        return _NOT_RUN

    with with_value(_passed, (_which(name, ids), None)):
        said = run_tool_execution_middleware(name, args, stop_short, **ids)
    if not reached:
        raise Refused(f"{name} did not run: a plugin stopped the edited call. {as_text(said)}")
    if reached != [edit]:
        raise Refused(CHANGED)


def _given(outcome: Outcome[Any], news: str | None) -> Any:
    native = outcome.native
    if outcome.stands and isinstance(native, dict):  # Text and images.
        if not (outcome.notice or news):
            return native
        before, after = ([{"type": "text", "text": e}] if e else [] for e in (outcome.notice, news))
        summary = filter(None, [outcome.notice, native.get("text_summary"), news])
        content = [*before, *native["content"], *after]
        return native | {"content": content, "text_summary": "\n".join(summary)}
    if outcome.stands and not outcome.notice:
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
    """The text itself, where writing its JSON again would give another."""
    return result if isinstance(result, str) and as_text(from_text(result)) != result else None


def _load(text: Any, result: Any) -> Any:
    is_multimodal = isinstance(result, dict) and result.get("_multimodal") is True
    return text or (result if is_multimodal else as_text(result))


_FORM = Form(_read, _dump, _load)
