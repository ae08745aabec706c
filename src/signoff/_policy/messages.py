"""One message of a log, in OpenAI's, Anthropic's or LangChain's form."""

import re
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from signoff._policy.fields import Keyword

OrNone = BeforeValidator(lambda value: [] if value is None else value)

_ROLES = {"human": "user", "ai": "assistant"}
_CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call"}
_RESULTS = {"tool_result", "mcp_tool_result", "function_call_output"}
_ABOUT_CALLS = re.compile(r"(tool|function)[-_]?(call|use|invocation)|_call$|^tool-", re.I)
_IN_TEXT = re.compile(r"<(tool_call|function_calls|function=\w+)>|\[TOOL_CALLS]")
_Id = str | int | None


class Call(BaseModel):
    id: _Id = Field(None, validation_alias=AliasChoices("call_id", "id"))
    name: str
    arguments: Any = Field(None, validation_alias=AliasChoices("arguments", "args", "input"))

    @model_validator(mode="before")
    @classmethod
    def _flatten(cls, given: Any) -> Any:
        inner = given.get("function") if isinstance(given, dict) else None
        return given | inner if isinstance(inner, dict) else given


class Result(BaseModel):
    id: _Id = Field(None, validation_alias=AliasChoices("tool_call_id", "tool_use_id", "call_id"))
    content: Any = Field(None, validation_alias=AliasChoices("content", "output"))


class Message(BaseModel):
    role: Annotated[
        Literal["system", "developer", "user", "assistant", "tool", "function"], Keyword
    ]
    content: Any = None
    tool_calls: Annotated[list[Call], OrNone] = []
    results: list[Result] = []
    has_other_calls: bool = False
    """It seems to hold a call in a form that is not known here."""

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        said = _unwrapped(given)
        content = said.get("content")
        blocks = [e for e in content if isinstance(e, dict)] if isinstance(content, list) else []
        extra = said.get("additional_kwargs")
        # LangChain repeats the provider's own form of each call, so the first that is there counts.
        forms = (
            said.get("tool_calls"),
            [each for each in blocks if _kind(each) in _CALLS],
            [said["function_call"]] if said.get("function_call") else None,
            extra.get("tool_calls") if isinstance(extra, dict) else None,
        )
        calls = next(filter(None, forms), None)
        results = [each for each in blocks if _kind(each) in _RESULTS]
        if str(said.get("role")).strip().lower() in ("tool", "function"):
            results = results or [said]
        elif said.get("role") == "user" and results and len(results) == len(content or ()):
            said = said | {"role": "tool"}
        found = {"tool_calls": calls, "results": results}
        return said | found | {"has_other_calls": not calls and _mentions_calls(said)}

    @property
    def text(self) -> str:
        return text(self.content)


def text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return "".join(str((p.get("text") if isinstance(p, dict) else p) or "") for p in parts)


def _kind(item: dict[str, Any]) -> str:
    return str(item.get("type"))


def _unwrapped(given: dict[str, Any]) -> dict[str, Any]:
    """A plain message with a `role`, from a LangChain wrapper or an item of the Responses API."""
    if (kind := _kind(given)) in _CALLS | _RESULTS:
        return {"role": "assistant" if kind in _CALLS else "tool", "content": [given]}
    if kind == "reasoning":
        return {"role": "assistant"}
    inner = given.get("kwargs" if kind == "constructor" else "data")
    said = given | inner if isinstance(inner, dict) and "role" not in given else given
    if role := said.get("role") or said.get("type"):
        return said | {"role": _ROLES.get(str(role), role)}
    return said


def _mentions_calls(said: dict[str, Any]) -> bool:
    lists = [value for value in said.values() if isinstance(value, list)]
    parts = [said, *(each for value in lists for each in value if isinstance(each, dict))]
    names = [name for part in parts for name, value in part.items() if value]
    return any(map(_ABOUT_CALLS.search, [*names, *map(_kind, parts)])) or bool(
        _IN_TEXT.search(text(said.get("content")))
    )
