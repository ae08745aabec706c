"""The chat that `first_token.py` and `open_chats.py` measure, and its peer with no gate."""

import json
from collections import defaultdict
from functools import cache
from typing import Annotated

import openai
from fastapi import Body, FastAPI, Header
from fastapi.responses import StreamingResponse

from signoff import Signoff

_client = cache(openai.AsyncOpenAI)
_histories = defaultdict(list)
_REFUND = {
    "name": "refund",
    "description": "Refund an order.",
    "parameters": {
        "type": "object",
        "properties": {"order": {"type": "string"}, "amount": {"type": "integer"}},
        "required": ["order", "amount"],
    },
}


def refund(order: str, amount: int) -> str:
    """Refund an order."""
    return f"Refunded {amount} on {order}."


def build(so):
    # With this window the model is sent the whole conversation, as its peer's is.
    return so.agent("built_in", model="openai:shop", tools=[refund], window=10_000)


async def bare_turn(conversation, words):
    (messages := _histories[conversation]).append({"role": "user", "content": words})
    tools, text = [{"type": "function", "function": _REFUND}], ""
    create = _client().chat.completions.create
    async for chunk in await create(model="shop", messages=messages, tools=tools, stream=True):
        if piece := chunk.choices[0].delta.content:
            text += piece
            yield piece
    messages.append({"role": "assistant", "content": text})


def create():
    from signoff.chat import chat_router

    async def signed_in(x_user: Annotated[str, Header()]) -> str:
        return x_user

    app = FastAPI()
    app.include_router(chat_router(build(Signoff()), user=signed_in), prefix="/chat")

    @app.post("/bare")
    async def bare(body: Annotated[dict, Body()]):
        pieces = bare_turn(body["id"], body["messages"][-1]["parts"][0]["text"])
        chunks = ({"type": "text-delta", "delta": piece} async for piece in pieces)
        events = (f"data: {json.dumps(chunk)}\n\n" async for chunk in chunks)
        return StreamingResponse(events, media_type="text/event-stream")

    return app
