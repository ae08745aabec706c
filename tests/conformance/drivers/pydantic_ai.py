from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel

from signoff.adapters.pydantic_ai import SignoffAgent

from conformance.runners import RunnerDriver
from conformance.world import words

ROLES = {"user-prompt": "user", "text": "assistant", "tool-return": "tool", "retry-prompt": "tool"}


def model(world, agent):
    def respond(messages, info):
        parts = [part for each in messages for part in each.parts if part.part_kind in ROLES]
        said = [(ROLES[part.part_kind], str(part.content)) for part in parts]
        reply = world.reply(
            agent,
            [("system", info.instructions or ""), *said],
            [each.name for each in info.function_tools],
        )
        if isinstance(reply, str):
            return ModelResponse([TextPart(reply)])
        beside = [ThinkingPart(world.thinks)] * bool(world.thinks)
        beside += [TextPart(world.says)] * bool(world.says)
        calls = [ToolCallPart(tool, args, id) for id, tool, args in reply]
        return ModelResponse([*beside, *calls], finish_reason=world.ending)

    return scripted(respond)


def scripted(respond):
    """A model that gives these replies, whole or as a stream."""

    async def stream(messages, info):
        for index, part in enumerate(respond(messages, info).parts):
            if isinstance(part, TextPart):
                for word in words(part.content):
                    yield word
            elif isinstance(part, ThinkingPart):
                yield {index: DeltaThinkingPart(content=part.content)}
            else:
                args, id = part.args_as_json_str(), part.tool_call_id
                yield {index: DeltaToolCall(part.tool_name, args, tool_call_id=id)}

    return FunctionModel(respond, stream_function=stream)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = Agent(model(self.world, name), name=name, tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
