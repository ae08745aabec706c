import asyncio
import json

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

from signoff.adapters.autogen import SignoffAgent

ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}
ABILITIES = {
    "function_calling": True,
    "vision": False,
    "json_output": False,
    "structured_output": False,
    "family": "unknown",
}


class Client(ReplayChatCompletionClient):
    def __init__(self, world, agent):
        super().__init__([], model_info=ABILITIES)
        self.world, self.agent = world, agent

    async def create(self, messages, **_):
        said = []
        for each in messages:
            if each.type in ROLES:
                said.append((ROLES[each.type], str(each.content)))
            else:
                said += [("tool", result.content) for result in each.content]
        reply = self.world.reply(self.agent, said)
        if not isinstance(reply, str):
            reply = [FunctionCall(id, json.dumps(args), tool) for id, tool, args in reply]
        usage, ending = RequestUsage(0, 0), self.world.ending or "stop"
        return CreateResult(finish_reason=ending, content=reply, usage=usage, cached=False)


class Driver:
    def __init__(self, world):
        self.world = world

        async def billing(request: str) -> str:
            """Ask the billing agent."""
            return (await self.build("billing", world.tools).run(task=request)).messages[-1].content

        self.agent = self.build("support", [*world.tools, billing], {"conversation": "chat-1"})

    def build(self, name, tools, about=None):
        client = Client(self.world, name)
        agent = AssistantAgent(name, client, tools=tools, max_tool_iterations=10)
        return SignoffAgent(self.world.so, agent, about=about, **self.world.options)

    def start(self, text, conversation):
        return asyncio.run(self.agent.run(task=text)).messages[-1].content
