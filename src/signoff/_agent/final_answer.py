"""An agent's answer. It passes the gate as a call of the tool `final_answer`."""

import json
import re
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import from_json

from signoff._core import schema
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property
from signoff._core.values import Args, Limits
from signoff._tools import signature
from signoff._tools.tool import Tool

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class FinalAnswer:
    def __init__(self, kind: Any, options: Any, limits: Limits, store: str) -> None:
        """`kind` is the answer's type, and `options` are a tool's."""

        def final_answer(answer: Any) -> Any:
            """The agent's answer, before whoever asked receives it."""
            return answer

        final_answer.__annotations__ = {"answer": kind, "return": kind}
        self._kind, self.is_typed = kind, kind is not str
        self.instructions = self._ask_for_json() if self.is_typed else None
        options = options | {"name": FINAL_ANSWER, "idempotent": True}
        # A person may put anything in the place of text, but a typed answer must keep its type.
        options |= {} if self.is_typed else {"returns": {}}
        self.tool = Tool(final_answer, options, limits, store)

    def arguments(self, written: str) -> Args:
        """The call for what the model wrote. Raises `Invalid` if that is not of the type."""
        if not self.is_typed:
            return {"answer": written}
        text = fenced[1] if (fenced := _FENCED.fullmatch(written.strip())) else written
        try:
            typed = self._adapter.validate_json(text)
        except ValidationError as error:
            fields = {".".join(map(str, e["loc"])) or "answer": e["msg"] for e in error.errors()}
            raise schema.mismatch("It does not fit the JSON Schema", fields) from None
        # A replay finds the call by what was written, since a default may be new each time.
        try:
            self.tool.encode(args := {"answer": from_json(text)})
        except Invalid:
            self.tool.encode(args := {"answer": typed})  # A strict type takes no plain data.
        return args

    def restore(self, stored: Any) -> Any:
        return signature.restore(self._adapter, stored) if self.is_typed else stored

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self._kind)

    def _ask_for_json(self) -> str:
        try:
            shape = self._adapter.json_schema()
        except (PydanticUserError, TypeError, NameError, SyntaxError):
            raise Invalid(
                f"`output_type` is {self._kind!r}, which has no JSON form. Give a type such as a "
                "Pydantic model, a dataclass or `list[str]`."
            ) from None
        return (
            "A program reads your final answer. Write it as one JSON value, with no other text, "
            f"that fits this JSON Schema:\n{json.dumps(shape, ensure_ascii=False)}"
        )
