from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from signoff.adapters.pydantic_ai import SignoffAgent

from conformance.runners import RunnerDriver

ROLES = {"user-prompt": "user", "text": "assistant", "tool-return": "tool", "retry-prompt": "tool"}


def model(world, agent):
    def respond(messages, info):
        parts = [part for each in messages for part in each.parts if part.part_kind in ROLES]
        said = [(ROLES[part.part_kind], str(part.content)) for part in parts]
        reply = world.reply(agent, [("system", info.instructions or ""), *said])
        if isinstance(reply, str):
            return ModelResponse([TextPart(reply)])
        calls = [ToolCallPart(tool, args, id) for id, tool, args in reply]
        return ModelResponse(calls, finish_reason=world.ending)

    return FunctionModel(respond)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = Agent(model(self.world, name), name=name, tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
