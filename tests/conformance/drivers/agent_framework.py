from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    FunctionInvocationLayer,
    Message,
)

from signoff.adapters.agent_framework import SignoffAgent

from conformance.runners import RunnerDriver
from conformance.world import words


class Scripted(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    """Gives what `reply` returns, whole or in pieces."""

    def _inner_get_response(self, *, messages, stream, options, **_):
        async def whole():
            reply = self.reply(messages, options)
            return ChatResponse(
                messages=reply.messages,
                conversation_id=reply.conversation_id,
                finish_reason=reply.finish_reason,
                usage_details=reply.usage_details,
                response_format=options.get("response_format"),
            )

        async def pieces():
            reply = await whole()
            for content in reply.messages[0].contents:
                is_text = content.type == "text"
                for piece in map(Content.from_text, words(content.text)) if is_text else [content]:
                    yield ChatResponseUpdate(role="assistant", contents=[piece])
            yield ChatResponseUpdate(
                contents=[Content.from_usage(reply.usage_details)] if reply.usage_details else [],
                conversation_id=reply.conversation_id,
                finish_reason=reply.finish_reason,
            )

        form = options.get("response_format")
        return self._build_response_stream(pieces(), response_format=form) if stream else whole()


class Client(Scripted):
    def __init__(self, world, agent, **options):
        super().__init__(**options)
        self.world, self.agent = world, agent

    def reply(self, messages, options):
        world, said = self.world, [("system", options.get("instructions") or "")]
        for message in messages:
            for content in message.contents:
                if content.type == "function_result":
                    said.append(("tool", content.result))
                elif content.type == "text":
                    said.append((message.role, content.text))
        reply = world.reply(
            self.agent, said, [getattr(each, "name", "") for each in options.get("tools") or ()]
        )
        if isinstance(reply, str):
            return ChatResponse(messages=[Message("assistant", [reply])])
        contents = [Content.from_text_reasoning(text=world.thinks)] if world.thinks else []
        contents += [world.says] if world.says else []
        contents += [Content.from_function_call(id, tool, arguments=a) for id, tool, a in reply]
        return ChatResponse(messages=[Message("assistant", contents)], finish_reason=world.ending)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = Agent(Client(self.world, name), name=name, tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
