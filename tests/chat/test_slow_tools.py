"""Sync tools run in threads, which the other chats must not have to wait for."""

import asyncio
import os
from multiprocessing import get_context

import pytest
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from signoff.adapters.pydantic_ai import SignoffAgent
from signoff.testing import ScriptedModel

from support import eventually
from support.chat import AiSdkTab
from support.waiting import in_thread

MORE_THAN_A_LOOP_HAS = min(32, (os.cpu_count() or 1) + 4) + 1


def test_slow_tools_hold_up_no_other_chat(shop, serving):
    def slow() -> None:
        running.append(True)
        assert shop.release.wait(60)

    running, count = [], MORE_THAN_A_LOOP_HAS
    agent = shop.so.agent("slow", model=ScriptedModel(("slow", {}), "Done."), tools=[slow])

    with serving(agent) as client:
        slows = [in_thread(AiSdkTab(client, chat=f"c-{n}").say, "Go") for n in range(count)]
        eventually(lambda: len(running) == count)
        assert AiSdkTab(client, chat="c-0").transcript() == ["user: Go", "running"]

        shop.release.set()
        assert {reply.result().status for reply in slows} == {"done"}


def test_the_store_is_reached_while_the_loops_own_threads_are_all_taken(shop):
    model = TestModel(custom_output_text="Hello.")
    agent = SignoffAgent(shop.so, Agent(model, name="framework"))

    async def turns():
        taken = [asyncio.to_thread(shop.release.wait, 60) for _ in range(MORE_THAN_A_LOOP_HAS)]
        slow = asyncio.gather(*taken)
        await asyncio.sleep(0)
        try:
            return await asyncio.wait_for(agent.astart("Hi", conversation="c"), 30)
        finally:
            shop.release.set()
            await slow

    assert asyncio.run(turns()).output == "Hello."


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own(shop):
    def where() -> str:
        return "Here."

    def turn():
        assert asyncio.run(agent.astart("Where?")).output == "There."

    agent = shop.so.agent("forked", model=ScriptedModel(("where", {}), "There."), tools=[where])
    turn()

    (child := get_context("fork").Process(target=turn, daemon=True)).start()
    child.join(60)

    assert child.exitcode == 0
