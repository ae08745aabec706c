from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    Content,
    FunctionInvocationLayer,
    Message,
)

from signoff.adapters.agent_framework import SignoffAgent

from conformance.runners import RunnerDriver


class Client(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    def __init__(self, world, agent):
        super().__init__()
        self.world, self.agent = world, agent

    async def _inner_get_response(self, *, messages, stream, options, **_):
        said = [("system", options.get("instructions") or "")]
        for message in messages:
            for content in message.contents:
                if content.type == "function_result":
                    said.append(("tool", content.result))
                elif content.type == "text":
                    said.append((message.role, content.text))
        reply = self.world.reply(self.agent, said)
        if isinstance(reply, str):
            return ChatResponse(messages=[Message("assistant", [reply])])
        calls = [Content.from_function_call(id, tool, arguments=args) for id, tool, args in reply]
        return ChatResponse(messages=[Message("assistant", calls)], finish_reason=self.world.ending)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = Agent(Client(self.world, name), name=name, tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
