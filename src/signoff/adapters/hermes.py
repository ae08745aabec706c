"""Hermes Agent: a plugin, which `hermes plugins enable signoff` turns on. Or, in code:

gate(so, agent)
agent.run_conversation("Refund order A1")  # Waits at a call that needs a person.

Hermes runs a tool whose middleware has raised, and sends an answer whose hook has, so neither does.
"""

import functools
import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager
from tools.registry import registry

from signoff import Paused, Signoff, Unconfirmed
from signoff.adapters._base import (
    Args,
    Options,
    Rewrite,
    ToolCall,
    ToolError,
    as_json,
    as_text,
    declare,
    enclosing,
    from_text,
)
from signoff.adapters._waiting import Stay

__all__ = ["gate", "register"]

log = logging.getLogger("signoff")


@dataclass(frozen=True)
class _Setting:
    so: Callable[[], Signoff]
    about: Mapping[str, Any]
    options: Options


_named: WeakKeyDictionary[Any, _Setting] = WeakKeyDictionary()
# The store is opened at the first turn: Hermes goes on without a plugin that fails to load.
_default = _Setting(functools.cache(Signoff), {"agent": "hermes"}, {})
_turns: dict[str, tuple[Stay, _Setting]] = {}
"""The turns under way, by their session and by their own id: compression renames a session."""
_children: dict[str, tuple[Stay, _Setting]] = {}
"""The turn that started each sub-agent's session."""


def gate(
    so: Signoff,
    agent: Any,
    name: str = "hermes",
    *,
    about: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> None:
    """Gate every tool of an `AIAgent`. `about` are the options of `so.run`.

    Hermes's hooks are the whole process's, so other agents in it are gated like the last one given.
    """
    global _default
    declare(so, options, name, getattr(agent, "valid_tool_names", None))
    _named[agent] = _Setting(lambda: so, {**(about or {}), "agent": name}, options)
    _default = _Setting(lambda: so, {"agent": name}, options)
    manager = get_plugin_manager()
    if _call not in manager._middleware.get("tool_execution", ()):
        register(PluginContext(PluginManifest(name="signoff"), manager))


def register(ctx: Any) -> None:
    """What Hermes calls to load the plugin. The store is `SIGNOFF_URL`'s."""
    ctx.register_middleware("tool_execution", _call)
    ctx.register_hook("pre_llm_call", _begin)
    ctx.register_hook("pre_api_request", _thinks)
    ctx.register_hook("subagent_start", _note_child)
    ctx.register_hook("transform_llm_output", _answer)
    ctx.register_hook("on_session_end", _end)


def _begin(*, session_id: str, turn_id: str, user_message: Any, **_: Any) -> None:
    _turns.pop(session_id, None)
    _turns[session_id] = _turns[turn_id] = _new_turn(session_id, as_text(user_message))


def _new_turn(session: str, prompt: str = "") -> tuple[Stay, _Setting]:
    setting = next((s for agent, s in [*_named.items()] if agent.session_id == session), _default)
    about = {"conversation": session or None, **setting.about}
    if session in _children:
        parent, setting = _children[session]
        about = {"agent": f"{parent.about['agent']}-subagent", "parent": parent.id}
    return Stay(setting.so(), prompt, about, **setting.options), setting


def _thinks(*, session_id: str, turn_id: str, **_: Any) -> None:
    if known := _turns.get(turn_id) or _turns.get(session_id):
        known[0].note_reply()


def _note_child(*, parent_session_id: str, child_session_id: str, **_: Any) -> None:
    if parent := _turns.get(parent_session_id):
        _children[child_session_id] = parent


def _call(*, tool_name: str, args: Args, next_call: Callable[[Args], Any], **about: Any) -> Any:
    try:
        session = about.get("session_id") or ""
        known = _turns.get(about.get("turn_id") or "") or _turns.get(session)
        if not known and (outer := enclosing.get()):  # A script of `execute_code` is calling.
            known = next((e for e in [*_turns.values()] if e[0].id == outer.run_id), None)
        turn, schema = (known or _new_turn(session))[0], registry.get_schema(tool_name) or {}
        asked = ToolCall(tool_name, args, None, schema.get("description"), schema.get("parameters"))
        outcome = turn.gate(asked, next_call, _read)
        if not known:
            turn.finish()
    except (Paused, Exception) as error:
        log.exception("%s has no result.", tool_name)
        return json.dumps({"error": f"{tool_name} has no result, so do not repeat it: {error}"})
    if outcome.native is not None:
        return outcome.native
    return (
        json.dumps({"error": outcome.text}, ensure_ascii=False)
        if outcome.is_error
        else outcome.text
    )


def _read(result: Any) -> Any:
    value = from_text(result) if isinstance(result, str) else as_json(result)
    if isinstance(value, dict) and value.get("error"):
        raise ToolError(as_text(value["error"]))
    return value


def _answer(*, response_text: str, session_id: str, **_: Any) -> str | None:
    """The turn is over by now, so an answer can be replaced but not written again."""
    try:
        turn = (_turns.get(session_id) or _new_turn(session_id))[0]
        try:
            released = turn.conclude(response_text)
        except Rewrite:
            turn.finish()
            raise
    except (Rewrite, Unconfirmed):
        return "A person held this answer back."
    except (Paused, Exception) as error:
        return f"The answer is withheld: {error}"
    return None if released == response_text else as_text(released) or "(No answer.)"


def _end(*, session_id: str, turn_id: str, **_: Any) -> None:
    _children.pop(session_id, None)
    if ended := _turns.get(turn_id):
        for key in [key for key, each in [*_turns.items()] if each is ended]:
            del _turns[key]
        if not ended[0].has_ended:  # It was interrupted, so nobody should be asked about it.
            ended[0].so.calls.abandon(ended[0].id)
