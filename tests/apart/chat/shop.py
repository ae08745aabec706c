"""The application under test: one shop's chat, built four ways. uvicorn runs `shop:app`.

Each refund is a line in the ledger, a file that Signoff knows nothing of. There is no worker.
"""

import asyncio
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Header, HTTPException
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from signoff import Signoff
from signoff.adapters import openai_agents, pydantic_ai
from signoff.adapters.langchain import SignoffMiddleware
from signoff.chat import chat_router

from support.shop_agents import of_langchain, of_openai_agents, of_pydantic_ai

FOLDER = Path(os.environ["SHOP_FOLDER"])
so = Signoff(policy=Path(__file__).with_name("policy.yaml"), lease=int(os.environ["SHOP_LEASE"]))


def refund(order: str, amount: int) -> str:
    """Refund an order."""
    with (FOLDER / "ledger.jsonl").open("a") as ledger:
        ledger.write(json.dumps([order, amount]) + "\n")
    while (FOLDER / f"stall-{order}").exists():
        time.sleep(0.02)
    return f"Refunded {amount} on {order}."


def signed_in(x_user: Annotated[str | None, Header()] = None) -> str:
    if x_user is None:
        raise HTTPException(401, "Sign in first.")
    return x_user


def build(saver):
    gate = [SignoffMiddleware(so)]
    return {
        "built_in": so.agent("built_in", model="openai:shop", tools=[refund]),
        "langchain": of_langchain([refund], checkpointer=saver, middleware=gate),
        "openai_agents": openai_agents.SignoffAgent(so, of_openai_agents([refund])),
        "pydantic_ai": pydantic_ai.SignoffAgent(so, of_pydantic_ai([refund])),
    }


@asynccontextmanager
async def lifespan(app):
    # The frameworks run sync tools in this pool, and a test stalls more than it has by default.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
    async with AsyncSqliteSaver.from_conn_string(str(FOLDER / "checkpoints.db")) as saver:
        for name, agent in build(saver).items():
            app.include_router(chat_router(agent, user=signed_in), prefix=f"/{name}")
        yield


app = FastAPI(lifespan=lifespan)
