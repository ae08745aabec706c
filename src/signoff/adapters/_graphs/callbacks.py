"""Changes a node's config so that ungated calls are noticed, and drafts are not streamed."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import BaseTracer

from signoff.adapters._graphs.internals import RUNTIME, STREAM
from signoff.adapters._graphs.layout import Config, Gate
from signoff.adapters._graphs.visits import uncatchable
from signoff.adapters._helpers import with_value
from signoff.adapters._setup import refuse_ungated
from signoff.adapters._values import Json

claimed_in: ContextVar[str | None] = ContextVar("signoff_claimed_in", default=None)
"""The namespace of the task whose gated call this code runs inside."""

_DEFINES_A_FUNCTION = {
    *("function", "parameters", "input_schema", "properties"),
    *("function_declarations", "functionDeclarations", "toolSpec", "cachePoint"),
}


class UngatedCallCheck(BaseCallbackHandler):
    """Refuses tool calls and hosted tools that have no gate, if a rule could stop them."""

    raise_error = run_inline = True

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def on_tool_start(self, serialized: Json, input_str: str, **about: Any) -> None:
        gate, metadata, name = self._gate, about.get("metadata") or {}, serialized["name"]
        is_gated = claimed_in.get() == metadata.get("langgraph_checkpoint_ns")
        if about.get("tool_call_id") is None or is_gated or name in gate.so._tools:
            return
        why = (
            f"A model's call of {name} is about to run in a node or a sub-agent with no gate. "
            "Give that agent `SignoffMiddleware`, or run the call in a `tool_node`."
        )
        with uncatchable():
            for agent in {gate.name({"metadata": metadata}), gate.agent}:
                refuse_ungated(gate.so, gate.options, agent, name, why)

    def on_chat_model_start(self, serialized: Json, messages: Any, **about: Any) -> None:
        tools = (about.get("invocation_params") or {}).get("tools") or ()
        refuse_hosted(self._gate, self._gate.agent, tools)


class _NoTokens:
    """Wraps an application's callback handler so that it gets no streamed tokens."""

    def __init__(self, handler: Any) -> None:
        self._handler = handler

    def __getattr__(self, name: str) -> Any:
        is_token = name in ("on_llm_new_token", "on_stream_event")
        return (lambda *_, **__: None) if is_token else getattr(self._handler, name)


def refuse_hosted(gate: Gate, agent: str | None, tools: Iterable[Any]) -> None:
    for tool in tools:
        given = (
            {k: v for k, v in tool.items() if v is not None} if isinstance(tool, Mapping) else {}
        )
        name = str(given.get("name") or given.get("type") or next(iter(given), ""))
        is_local = given.keys() & _DEFINES_A_FUNCTION or given.get("type") in ("function", "custom")
        if name and not is_local and name not in gate.tools and not name.startswith("tool_search"):
            why = f"The model's provider runs {name}. Use a tool that runs in your own process."
            with uncatchable():
                refuse_ungated(gate.so, gate.options, agent, name, why)


def with_ungated_check(config: Config, gate: Gate) -> Json:
    watch = UngatedCallCheck(gate)

    def change(handlers: list[Any]) -> list[Any]:
        return [*(each for each in handlers if not isinstance(each, UngatedCallCheck)), watch]

    return _with_handlers(config, change)


def muted(config: Config, written: list[Any]) -> Json:
    """A config that streams nothing, and collects custom stream writes in `written`.

    Tracing is unaffected.
    """

    def change(handlers: list[Any]) -> list[Any]:
        return [
            _NoTokens(each) if _takes_tokens(each) else each
            for each in handlers
            if not hasattr(each, "tap_output_iter")
        ]

    configurable = {name: each for name, each in config["configurable"].items() if name != STREAM}
    configurable[RUNTIME] = configurable[RUNTIME].override(stream_writer=written.append)
    return _with_handlers(config, change) | {"configurable": configurable}


def using(config: Any) -> AbstractContextManager[None]:
    """Make this the config that LangChain passes on to whatever runs in the block."""
    return with_value(var_child_runnable_config, config)


def _takes_tokens(handler: Any) -> bool:
    if isinstance(handler, BaseTracer | _NoTokens):
        return False
    return type(handler).on_llm_new_token is not BaseCallbackHandler.on_llm_new_token


def _with_handlers(config: Config, change: Any) -> Json:
    callbacks = config.get("callbacks")
    if not isinstance(callbacks, BaseCallbackManager):
        return {**config, "callbacks": change(callbacks or [])}
    manager = callbacks.copy()
    manager.handlers = change(manager.handlers)
    manager.inheritable_handlers = change(manager.inheritable_handlers)
    return {**config, "callbacks": manager}
