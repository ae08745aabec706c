import asyncio

import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import CancellationToken
from autogen_ext.models.openai import OpenAIChatCompletionClient
from stand_ins import chat_completions

from signoff.adapters.autogen import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.autogen import ABILITIES, Driver


def case_without_waiting_the_model_is_told_and_a_later_turn_finds_the_review(world):
    world.script = {"Refund A1": [[LARGE], "It is pending."], "Now": [[LARGE], "All done."]}
    world.options["wait"] = False
    first, second = (Driver(world).build("support", world.tools) for _ in range(2))
    asyncio.run(first.run(task="Refund A1"))
    assert "pending a person's approval" in world.told("tool")[0]
    world.approve()

    asyncio.run(second.load_state(asyncio.run(first.save_state())))
    asyncio.run(second.run(task="Now?"))

    assert world.started == [REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished"]


def case_it_works_in_a_team(world):
    world.script = REFUND
    end = TextMentionTermination("All done.")
    team = RoundRobinGroupChat([Driver(world).agent], termination_condition=end)

    async def both():
        return await asyncio.gather(team.run(task="Refund A1"), asyncio.to_thread(world.approve))

    assert asyncio.run(both())[0].messages[-1].content == "All done."
    assert world.started == [REFUNDED]


def give_up_at_the_review(world):
    async def give_up():
        token = CancellationToken()
        agent = Driver(world).agent
        running = asyncio.create_task(agent.run(task="Refund A1", cancellation_token=token))
        while not world.so.reviews.list():
            await asyncio.sleep(0.01)
        token.cancel()
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(give_up())


def case_after_a_restart_the_same_task_finds_its_review(world):
    world.script = REFUND
    give_up_at_the_review(world)
    world.approve()

    assert Driver(world).start("Refund A1", "chat-1") == "All done."
    assert world.started == [REFUNDED]
    assert len(world.so.reviews.list(status=None)) == 1


def case_no_call_of_a_stream_that_was_cut_off_runs(world):
    cut = call("refund", order="A1", amount=2) | {"ending": "length"}
    world.script = {"Refund A1": [[cut], "I will try later."]}
    address = chat_completions(lambda said: world.reply("support", said), lambda: world.ending)
    client = OpenAIChatCompletionClient(
        model="scripted", base_url=address, api_key="none", model_info=ABILITIES
    )
    agent = AssistantAgent(
        "support", client, tools=world.tools, model_client_stream=True, max_tool_iterations=2
    )

    asyncio.run(SignoffAgent(world.so, agent).run(task="Refund A1"))

    assert world.started == []
    assert "cut off or filtered" in world.told("tool")[0]


def case_a_cut_call_does_not_make_its_repeat_new_after_a_restart(world):
    small = call("refund", order="A1", amount=2)
    world.script = {"Refund A1": [[small | {"ending": "length"}], [small], [LARGE]]}
    give_up_at_the_review(world)
    world.approve()

    world.script = {"Refund A1": [[small], [LARGE], "All done."]}
    assert Driver(world).start("Refund A1", "chat-1") == "All done."
    assert world.started == [("refund", "A1", 2), REFUNDED]
