from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import TextBlock, ThinkingBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage, ChatResponse
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.utils import get_tokenizer

from signoff.adapters.llamaindex import SignoffAgent

from conformance.runners import RunnerDriver
from conformance.world import words

get_tokenizer()  # Slow, so it is done before the host forks.


def scripted(respond, ending=lambda: None):
    """A model that gives `respond(messages, tools)`, word by word if it streams."""

    class Model(MockFunctionCallingLLM):
        async def achat(self, messages, tools=(), **_):
            message = respond(messages, tools)
            return ChatResponse(message=message, raw={"choices": [{"finish_reason": ending()}]})

        async def astream_chat(self, messages, **options):
            whole = await self.achat(messages, **options)

            async def pieces():
                written = ""
                for word in words(whole.message.content or ""):
                    written += word
                    yield ChatResponse(message=ChatMessage(written, role="assistant"), delta=word)
                yield whole

            return pieces()

    return Model(is_chat_model=True)


def calling(calls, says=None, thinks=None):
    blocks = [ThinkingBlock(content=thinks)] if thinks else []
    blocks += [TextBlock(text=says)] if says else []
    blocks += [ToolCallBlock(tool_call_id=i, tool_name=t, tool_kwargs=a) for i, t, a in calls]
    return ChatMessage(role="assistant", blocks=blocks)


def model(world, agent="support"):
    def respond(messages, tools):
        said = [(each.role.value, each.content or "") for each in messages]
        reply = world.reply(agent, said, [each.metadata.name for each in tools or ()])
        if isinstance(reply, str):
            return ChatMessage(reply, role="assistant")
        return calling(reply, world.says, world.thinks)

    return scripted(respond, lambda: world.ending)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = FunctionAgent(name=name, llm=model(self.world, name), tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
