"""The state that LlamaIndex keeps between steps and turns, as JSON.

`Context.to_dict` drops the memory and fails on a value such as a connection, so each part is stored
separately.
"""

import copy
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from llama_index.core.agent.workflow import AgentOutput, ToolCallResult
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import ToolOutput
from pydantic import BaseModel
from workflows import Context
from workflows.context.serializers import JsonSerializer

from signoff import Invalid
from signoff.adapters._serialization import Unstorable, pack, unpack
from signoff.adapters._values import Args, Message

_MADE_ANEW = {
    *("memory", "max_iterations", "early_stopping_method"),
    *("agents", "can_handoff_to", "handoff_output_prompt"),
}
"""The framework sets these from the agent and the run's options."""


@dataclass
class State:
    messages: list[ChatMessage] = field(default_factory=list)
    """All that the memory has, or would have if nothing were held back."""
    unsent: list[ChatMessage] = field(default_factory=list)
    """The end of `messages`, which the application's own memory has yet to be given."""
    drafts: list[tuple[int, str]] = field(default_factory=list)
    """For each held answer, its last index in `unsent`, and its text."""
    store: dict[str, Any] = field(default_factory=dict)
    """`ctx.store`, dumped. Each entry of its `state` is under a path of its own."""
    output: AgentOutput | None = None
    """The reply whose calls are being made."""
    announced: list[str] = field(default_factory=list)
    """Hashes of the events of those calls that the application has been given."""
    said: list[Message] = field(default_factory=list)
    run: str | None = None
    """The id of the turn that `said` belongs to. None in a state from the first release."""
    lost: list[str] = field(default_factory=list)
    """The paths of the values in `ctx.store` that cannot be saved."""

    @classmethod
    def load(cls, stored: Any) -> Self:
        if stored is None:
            return cls()
        if isinstance(stored, str):
            old = JsonSerializer().deserialize(stored)
            values = old.get("store", {}) | {"state": old["state"]}
            values["formatted_input_with_state"] = True
            return cls(old["messages"], store=_dump_store(values)[0], output=old.get("output"))
        made = {name: _load(stored[name]) for name in ("messages", "unsent", "output")}
        return cls(**stored | made)

    def dump(self) -> dict[str, Any]:
        made = {name: _dump(getattr(self, name)) for name in ("messages", "unsent", "output")}
        return vars(self) | made

    def get(self, key: str, default: Any = None) -> Any:
        return _load(self.store[key]) if key in self.store else default

    def set(self, key: str, value: Any) -> None:
        self.store[key] = _dump(value)

    async def read_store(self, ctx: Context, initial: dict[str, Any]) -> None:
        values = dict((await ctx.store.get_state()).items())
        self.store, lost = _dump_store(values)
        self.lost = [path for path in lost if path.removeprefix("state.") not in initial]

    async def write_store(self, ctx: Context, initial: dict[str, Any]) -> None:
        values = {path: _load(value) for path, value in self.store.items() if path[:6] != "state."}
        if isinstance(names := values.get("state"), tuple):
            values["state"] = {
                name: self.get(path) if path in self.store else copy.deepcopy(initial[name])
                for name in names
                if (path := f"state.{name}") in self.store or name in initial
            }
        for key, value in values.items():
            await ctx.store.set(key, value)


def dump_output(output: ToolOutput) -> dict[str, Any]:
    """A tool's output as JSON, without `raw_input`, which may include an API key."""
    dumped = {"message": as_stored(ChatMessage(blocks=output.blocks)), "is_error": output.is_error}
    with suppress(Unstorable):
        dumped["raw"] = pack(output.raw_output)
    return dumped


def load_output(dumped: dict[str, Any], name: str, args: Args) -> ToolOutput:
    message = ChatMessage.model_validate(dumped["message"])
    raw = message.content
    with suppress(KeyError, Unstorable):
        raw = unpack(dumped["raw"])
    given = {"args": (), "kwargs": args}
    return ToolOutput(name, None, message.blocks, given, raw, dumped["is_error"])


def as_stored(model: BaseModel, **options: Any) -> dict[str, Any]:
    return model.model_dump(mode="json", fallback=str, **options)


def _dump_store(values: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    paths = {key: value for key, value in values.items() if key not in _MADE_ANEW}
    if type(state := paths.get("state")) is dict and all(type(name) is str for name in state):
        paths |= {f"state.{name}": value for name, value in state.items()} | {"state": (*state,)}
    dumped = {}
    for path, value in paths.items():
        with suppress(Unstorable):
            dumped[path] = _dump(value)
    return dumped, [path for path in paths if path not in dumped]


def _dump(value: Any) -> dict[str, Any]:
    if type(value) is list and any(isinstance(e, ChatMessage | ToolCallResult) for e in value):
        return {"list": [_dump(each) for each in value]}
    if isinstance(value, ChatMessage):
        return {"message": as_stored(value)}
    if isinstance(value, AgentOutput):
        return {"reply": as_stored(value)}
    if isinstance(value, ToolCallResult):
        call = as_stored(value, exclude={"tool_output"})
        return {"call": call, "output": dump_output(value.tool_output)}
    return {"value": pack(value)}


def _load(dumped: dict[str, Any]) -> Any:
    match dumped:
        case {"list": items}:
            return [_load(each) for each in items]
        case {"message": message}:
            return ChatMessage.model_validate(message)
        case {"reply": reply}:
            return AgentOutput.model_validate(reply)
        case {"call": call, "output": output}:
            made = load_output(output, call["tool_name"], call["tool_kwargs"])
            return ToolCallResult(**call, tool_output=made)
    try:
        return unpack(dumped["value"])
    except Unstorable as why:
        raise Invalid(f"The agent's state cannot be restored: {why}. Import it first.") from None
