import asyncio
import json

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

from signoff.adapters.autogen import SignoffAgent

from conformance.runners import RunnerDriver
from conformance.world import words

ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}
ABILITIES = {
    "function_calling": True,
    "vision": False,
    "json_output": False,
    "structured_output": False,
    "family": "unknown",
}


class Scripted(ReplayChatCompletionClient):
    """Gives what `reply` returns, whole or in pieces."""

    def __init__(self):
        super().__init__([], model_info=ABILITIES)

    async def create(self, messages, **options):
        return self.reply(messages, options)

    async def create_stream(self, messages, **options):
        reply = self.reply(messages, options)
        for piece in words(reply.content) if isinstance(reply.content, str) else ():
            yield piece
        yield reply


def result(reply, thought=None, ending=None):
    if not isinstance(reply, str):
        reply = [FunctionCall(id, json.dumps(args), tool) for id, tool, args in reply]
    more = {"usage": RequestUsage(3, 2), "cached": False, "thought": thought}
    return CreateResult(finish_reason=ending or "stop", content=reply, **more)


class Client(Scripted):
    def __init__(self, world, agent):
        super().__init__()
        self.world, self.agent = world, agent

    def reply(self, messages, options):
        world, said = self.world, []
        for each in messages:
            if each.type in ROLES:
                said.append((ROLES[each.type], str(each.content)))
            else:
                said += [("tool", part.content) for part in each.content]
        tools = [getattr(each, "schema", each)["name"] for each in options.get("tools", ())]
        reply = world.reply(self.agent, said, tools)
        thought = f"<think>{world.thinks}</think>{world.says}" if world.thinks else world.says
        return result(reply, thought, world.ending)

    async def create_stream(self, messages, **options):
        async for part in super().create_stream(messages, **options):
            if not isinstance(part, str) and self.world.says:
                yield self.world.says
            yield part


def assistant(world, name="support", **options):
    if "workbench" not in options:
        options.setdefault("tools", world.tools)
    return AssistantAgent(name, Client(world, name), **{"max_tool_iterations": 10} | options)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = assistant(self.world, name, tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)

    def wait_in_place(self, text, conversation):
        """With AutoGen's own `run`, and a sub-agent that is run in the same way."""
        world = self.world

        async def run(name, tools, task, **about):
            agent = assistant(world, name, tools=tools)
            gated = SignoffAgent(world.so, agent, about=about, **world.options)
            return (await gated.run(task=task)).messages[-1].content

        async def billing(request: str) -> str:
            """Ask the billing agent."""
            return await run("billing", world.tools, request)

        return asyncio.run(run("support", [*world.tools, billing], text, conversation=conversation))
