"""What the gate adds to the time until a chat's first token.

Each gated agent takes turns with the same agent without Signoff, and a figure is the difference of
their medians. The built-in agent's peer is the bare OpenAI SDK. The model is an instant one in
another process, on loopback, and the policy has a rule that does not fire. A bare agent keeps its
history in memory, and both LangChain agents have the same in-memory checkpointer. So the figure
includes all that Signoff's store costs, with every commit synced to disk.

The last pair is served by uvicorn: `chat_router` against a route that streams from the bare SDK.
"""

import asyncio
import itertools
import multiprocessing
import os
import statistics
import time
from contextlib import AsyncExitStack, contextmanager

import chat_server
import common
import httpx2

from signoff import Signoff

from support import shop_model

WORDS = "Where is my parcel?"
ANSWER = f"You said: {WORDS}"
TARGET = 10


def through(agent):
    async def turn(conversation):
        async for event in agent.astream(WORDS, conversation=conversation, requested_by="ana"):
            if event.type == "text":
                yield event.text

    return turn


def built_in(so, _):
    from chat_app import bare_turn, build

    return lambda conversation: bare_turn(conversation, WORDS), through(build(so))


def langchain(so, _):
    from chat_app import refund
    from langgraph.checkpoint.memory import InMemorySaver

    from signoff.adapters.langchain import SignoffMiddleware

    from support.shop_agents import of_langchain

    def turns_of(*middleware):
        graph = of_langchain([refund], checkpointer=InMemorySaver(), middleware=middleware)

        async def turn(conversation):
            about = {"thread_id": conversation, "signoff": {"requested_by": "ana"}}
            given, config = {"messages": [WORDS]}, {"configurable": about}
            async for message, _ in graph.astream(given, config, stream_mode="messages"):
                yield message.text

        return turn

    return turns_of(), turns_of(SignoffMiddleware(so))


def openai_agents(so, _):
    from agents import Runner
    from chat_app import refund

    from signoff.adapters.openai_agents import SignoffAgent

    from support.shop_agents import of_openai_agents

    agent, histories = of_openai_agents([refund]), {}

    async def bare(conversation):
        given = [*histories.get(conversation, ()), {"role": "user", "content": WORDS}]
        async for event in (result := Runner.run_streamed(agent, given)).stream_events():
            if event.type == "raw_response_event" and event.data.type.endswith("output_text.delta"):
                yield event.data.delta
        histories[conversation] = result.to_input_list()

    return bare, through(SignoffAgent(so, of_openai_agents([refund])))


def pydantic_ai(so, _):
    from chat_app import refund

    from signoff.adapters.pydantic_ai import SignoffAgent

    from support.shop_agents import of_pydantic_ai

    agent, histories = of_pydantic_ai([refund]), {}

    async def bare(conversation):
        async with agent.run_stream(WORDS, message_history=histories.get(conversation)) as result:
            async for text in result.stream_text(delta=True, debounce_by=None):
                yield text
        histories[conversation] = result.all_messages()

    return bare, through(SignoffAgent(so, of_pydantic_ai([refund])))


def router(_, stack):
    _, address = stack.enter_context(chat_server.serving(os.environ["SIGNOFF_URL"], {}))
    http = httpx2.AsyncClient(base_url=address, timeout=60)
    stack.push_async_callback(http.aclose)

    def turns_of(route):
        return lambda conversation: chat_server.say(http, route, conversation, WORDS)

    return turns_of("/bare"), turns_of("/chat/ai-sdk")


PAIRS = {each.__name__: each for each in (built_in, langchain, openai_agents, pydantic_ai, router)}


async def first_token(turn, conversation):
    """In milliseconds. The turn is read to its end."""
    began, took, text = time.perf_counter(), None, ""
    async for piece in turn(conversation):
        if piece and took is None:
            took = (time.perf_counter() - began) * 1000
        text += piece
    assert text == ANSWER, text
    return took


async def medians(pair, conversations):
    took = [[await first_token(turn, each) for turn in pair] for each in conversations]
    return map(statistics.median, zip(*took, strict=True))


async def measure(what, pair, options):
    await medians(pair, itertools.repeat(what, options.earlier))  # This also warms up.
    cases = {
        f"after {options.earlier} turns": [what] * options.turns,
        "a first turn": [f"{what}-{number}" for number in range(options.turns)],
    }
    for case, conversations in cases.items():
        bare, gated = await medians(pair, conversations)
        common.report(f"{what}, {case}: bare", bare, "ms")
        common.report(f"{what}, {case}: gated against bare", gated / bare, "times")
        common.report(f"{what}, {case}: the gate adds", gated - bare, "ms", at_most=TARGET)


@contextmanager
def model():
    with shop_model.Server() as server:
        os.environ.update(server.env)
        process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
        process.start()
        try:
            yield
        finally:
            process.kill()


async def main():
    parser = common.parser(__doc__)
    parser.add_argument("--agents", nargs="+", choices=PAIRS, default=list(PAIRS))
    parser.add_argument("--turns", type=int, default=40, help="that are timed in each case")
    parser.add_argument("--earlier", type=int, default=50, help="turns of a long conversation")
    options = parser.parse_args()
    with model():
        for kind in options.stores:
            with common.store(kind) as url, Signoff(url, policy=chat_server.POLICY) as so:
                os.environ["SIGNOFF_URL"] = url
                for name in options.agents:
                    async with AsyncExitStack() as stack:
                        await measure(f"{kind}-{name}", PAIRS[name](so, stack), options)


if __name__ == "__main__":
    asyncio.run(main())
    common.finish()
