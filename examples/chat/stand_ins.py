"""What your application already has, and Signoff leaves alone: a model and a sign-in."""

import re
from typing import Annotated

from fastapi import Header
from pydantic_ai import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel


def current_user(x_user: Annotated[str, Header()]) -> str:
    """This believes a header, so it is for trying things out. Yours checks a session."""
    return x_user


def respond(messages, info):
    """Asks for a refund on "Refund 250", repeats the result, and says nothing else of note."""
    last = messages[-1].parts[-1]
    if last.part_kind == "tool-return":
        return ModelResponse([TextPart(last.content)])
    if (amount := last.content.removeprefix("Refund ")).isdecimal():
        return ModelResponse([ToolCallPart("refund", {"amount": int(amount)})])
    return ModelResponse([TextPart("I am listening.")])


async def stream(messages, info):
    """The same, a word at a time."""
    [part] = respond(messages, info).parts
    if isinstance(part, ToolCallPart):
        yield {0: DeltaToolCall(part.tool_name, part.args_as_json_str())}
    else:
        for word in re.findall(r"\S+\s*", part.content):
            yield word


model = FunctionModel(respond, stream_function=stream)
