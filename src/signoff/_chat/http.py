"""Reading a post's body, and sending server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import TypeVar

from fastapi import Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from signoff._chat.posts import Refusal
from signoff._core.values import shorten

M = TypeVar("M", bound=BaseModel)

KEEP_ALIVE = 15
"""Seconds of silence after which a stream sends a comment, so that no proxy closes it."""
NOT_CACHED = {"cache-control": "no-store, no-transform"}


async def body(request: Request, model: type[M], limit: int) -> M:
    # Another site's page can send any other type with the user's cookies, and without asking.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send JSON, with the header `Content-Type: application/json`.")
    too_large = Refusal(
        413, f"The request is over {limit:,} bytes. Send less, or begin a new conversation."
    )
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    read = bytearray()
    try:
        async for chunk in request.stream():
            read += chunk
            if len(read) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refusal(400, "The request was cut off. Send it again.") from None
    try:
        return model.model_validate_json(read)
    except ValidationError as error:
        raise malformed(error) from None


def malformed(error: ValidationError, what: str = "The request") -> Refusal:
    first = error.errors(include_input=False)[0]
    place = shorten(".".join(map(str, first["loc"])), 100)
    cause = shorten(first["msg"], 200)
    if first["type"] == "extra_forbidden":
        cause = "That key is unknown. An answer has `approved`, `reason` and `editedArgs`"
    return Refusal(400, f"{what} is malformed{place and f' at `{place}`'}. {cause}.")


def events(lines: AsyncIterator[str], headers: Mapping[str, str]) -> StreamingResponse:
    return StreamingResponse(
        _kept_alive(lines),
        media_type="text/event-stream",
        headers={**NOT_CACHED, "x-accel-buffering": "no", **headers},
    )


async def _kept_alive(lines: AsyncIterator[str]) -> AsyncIterator[str]:
    while True:
        coming = asyncio.ensure_future(anext(lines, None))
        try:
            while not (await asyncio.wait([coming], timeout=KEEP_ALIVE))[0]:
                yield ": keep-alive\n\n"
        finally:
            coming.cancel()
        if (line := coming.result()) is None:
            return
        yield line
