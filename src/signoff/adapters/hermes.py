"""Hermes Agent: a plugin, which `hermes plugins enable signoff` turns on. Or, in code:

gate(so, agent)
agent.run_conversation("Refund order A1")  # Waits at a call that needs a person.

Hermes runs a tool whose middleware has raised, and sends an answer whose hook has, so neither does.
No hook is given the agent, or told of a turn that ends in an error, so its loop is wrapped too.
"""

import functools
import json
import logging
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from signoff._core import extras

with extras.of_adapter("hermes"):
    from agent import conversation_loop
    from hermes_cli.plugins import get_plugin_manager

from signoff import Paused, Signoff
from signoff.adapters._hermes import tools
from signoff.adapters._hermes.turn import WITHHELD, HermesTurn, refuse_remote
from signoff.adapters._setup import Options, declare
from signoff.adapters._values import Args, as_text
from signoff.adapters._waiting import WaitingTurn

__all__ = ["gate", "register"]

log = logging.getLogger("signoff")


@dataclass(frozen=True)
class _Settings:
    so: Callable[[], Signoff]
    about: Mapping[str, Any]
    options: Options


_named: WeakKeyDictionary[Any, _Settings] = WeakKeyDictionary()
# The store is opened only at the first turn, since Hermes runs without a plugin that fails to load.
_default = _Settings(functools.cache(Signoff), {"agent": "hermes"}, {})
_children: dict[str, _Settings] = {}
"""The settings of each sub-agent that has not begun yet, by its session id."""
_current: ContextVar[HermesTurn | None] = ContextVar("signoff_hermes", default=None)
_turns: dict[str, HermesTurn] = {}
"""The running turns by Hermes's turn id, for threads that do not inherit the context variable."""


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
    refuse_remote(so, options, name, agent)
    _named[agent] = _Settings(lambda: so, {**(about or {}), "agent": name}, options)
    _default = _Settings(lambda: so, {"agent": name}, options)
    register(None)


def register(ctx: Any) -> None:
    """What Hermes calls to load the plugin. The store is `SIGNOFF_URL`'s."""
    loop = conversation_loop.run_conversation
    plain = getattr(loop, "__signoff_plain__", loop)
    gated: Any = functools.wraps(plain)(functools.partial(_run, plain))
    gated.__signoff_plain__, conversation_loop.run_conversation = plain, gated
    _register_hooks()


def _register_hooks(**_: Any) -> None:
    """Register our hooks so that nothing can change a call, a request or an answer after the gate.

    This is repeated often, since Hermes calls hooks in the order of registration, and forgets them
    all when it reloads its plugins.
    """
    manager = get_plugin_manager()
    for kind, last in {"tool_execution": _call, "llm_execution": _request}.items():
        manager._middleware[kind] = [*_others(manager._middleware.get(kind, ())), last]
    hooks = {
        "pre_llm_call": _begin,
        "pre_api_request": _register_hooks,
        "post_api_request": _replied,
        "pre_tool_call": _register_hooks,
        "subagent_start": _note_child,
    }
    for kind, first in hooks.items():
        manager._hooks[kind] = [first, *_others(manager._hooks.get(kind, ()))]
    # Hermes gives each of these the same text, and takes the first change.
    listed = manager._hooks.get("transform_llm_output", ())
    others = [each for hook in listed for each in getattr(hook, "transforms", [hook])]
    manager._hooks["transform_llm_output"] = [_Answer(others)]


def _others(callbacks: Any) -> list[Any]:
    return [each for each in callbacks if getattr(each, "__module__", None) != __name__]


def _run(
    plain: Callable[..., Any],
    agent: Any,
    user_message: Any,
    system_message: str | None = None,
    conversation_history: list[Any] | None = None,
    task_id: str | None = None,
    stream_callback: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    _register_hooks()
    try:
        turn = _new_turn(agent, as_text(user_message))
    except Exception as error:
        log.exception("The turn cannot be gated, so it does not begin.")
        ended = {"completed": False, "failed": True, "error": str(error), "api_calls": 0}
        history = [*(conversation_history or ())]
        return ended | {"final_response": f"{WITHHELD}{error}", "messages": history}
    token = _current.set(turn)
    try:
        with turn.running(stream_callback) as stream:
            given = system_message, conversation_history, task_id, stream
            result = turn.close(plain(agent, user_message, *given, *args, **kwargs))
            while feedback := turn.feedback():
                given = system_message, result["messages"], task_id, stream
                result = turn.close(plain(agent, feedback, *given))
            return result
    finally:
        _current.reset(token)
        for key in [key for key, each in [*_turns.items()] if each is turn]:
            del _turns[key]


def _new_turn(agent: Any, prompt: str) -> HermesTurn:
    settings = _children.pop(agent.session_id, None) or _named.get(agent, _default)
    # Compression gives a conversation a new session id, so the root id names the conversation.
    # Hermes's background review shares the user's session, but is no part of it.
    is_aside = "parent" in settings.about or agent._parent_session_id == agent.session_id
    about = {"conversation": None if is_aside else agent._conversation_root_id(), **settings.about}
    refuse_remote(settings.so(), settings.options, about["agent"], agent)
    return HermesTurn(settings.so(), agent, prompt, about, settings.options)


def _turn_of(about: Mapping[str, Any]) -> HermesTurn | None:
    return _turns.get(about.get("turn_id") or "") or _current.get()


def _begin(*, turn_id: str, conversation_history: list[Any], task_id: str, **_: Any) -> Any:
    if (turn := _current.get()) is None:
        return None
    _turns[turn_id] = turn
    turn.begin(conversation_history)
    told = "\n".join([*turn.sub_agent_notes(), *tools.run_decided_calls(turn, task_id)])
    return {"context": told} if told else None


def _request(*, request: Any, next_call: Callable[[Any], Any], **about: Any) -> Any:
    turn = _turn_of(about)
    return turn.request(request, next_call) if turn else next_call(request)


def _replied(*, assistant_message: Any, finish_reason: Any, **about: Any) -> None:
    if turn := _turn_of(about):
        turn.replied(assistant_message, finish_reason)


def _note_child(*, child_session_id: str, parent_turn_id: str, **_: Any) -> None:
    if parent := _turn_of({"turn_id": parent_turn_id}):
        about = {"agent": f"{parent.about['agent']}-subagent", "parent": parent.id}
        _children[child_session_id] = _Settings(lambda: parent.so, about, parent.options)


def _call(*, tool_name: str, args: Args, next_call: Callable[[Args], Any], **about: Any) -> Any:
    if tools.is_already_gated(tool_name, args, about):
        return next_call(args)
    if not about.get("tool_call_id"):  # A script's stubs give None for an option that is left out.
        args = {name: value for name, value in args.items() if value is not None}
    try:
        tool_call = tools.describe(tool_name, args)
        if turn := _turn_of(about):
            tool_call = replace(tool_call, ending=turn.ending, reason=turn.reason)
            return tools.call(turn, tool_call, next_call, about)
        whose = {"conversation": about.get("session_id") or None, **_default.about}
        alone = WaitingTurn(_default.so(), "", whose, **_default.options)
        with alone.fail_on_error():
            result = tools.call(alone, tool_call, next_call, about)
        alone.end()
    except tools.ToolRaised as error:
        raise (error.__cause__ or error) from None
    except (Paused, Exception) as error:
        log.exception("%s has no result.", tool_name)
        return json.dumps({"error": f"{tool_name} has no result, so do not repeat it: {error}"})
    return result


@dataclass(frozen=True)
class _Answer:
    """Applies the other plugins' transforms to the answer, and then verifies it."""

    transforms: list[Callable[..., Any]]

    def __call__(self, *, response_text: str, **about: Any) -> str | None:
        if (turn := _current.get()) is None:
            return f"{WITHHELD}Signoff was loaded after this turn began."
        changes = []
        for transform in self.transforms:
            try:
                changes.append(transform(response_text=response_text, **about))
            except Exception:
                log.exception("A plugin failed to transform the answer.")
        changed = next((each for each in changes if each and isinstance(each, str)), None)
        released = turn.answer_with(changed or response_text)
        return released if changed or released != response_text else None
