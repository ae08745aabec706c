from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.utils import get_tokenizer

from signoff.adapters.llamaindex import SignoffAgent

from conformance.runners import RunnerDriver

get_tokenizer()  # Slow, so it is done before the host forks.


def model(world, agent):
    def respond(messages, **_):
        reply = world.reply(agent, [(each.role.value, each.content or "") for each in messages])
        if isinstance(reply, str):
            return ChatMessage(reply, role="assistant")
        calls = [ToolCallBlock(tool_call_id=i, tool_name=t, tool_kwargs=a) for i, t, a in reply]
        return ChatMessage(role="assistant", blocks=calls)

    class Model(MockFunctionCallingLLM):
        async def astream_chat(self, messages, **options):
            async def ended(chunks):
                async for chunk in chunks:
                    chunk.raw = {"choices": [{"finish_reason": world.ending}]}
                    yield chunk

            return ended(await super().astream_chat(messages, **options))

    return Model(response_generator=respond, is_chat_model=True)


class Driver(RunnerDriver):
    def build(self, name, tools):
        agent = FunctionAgent(name=name, llm=model(self.world, name), tools=tools)
        return SignoffAgent(self.world.so, agent, **self.world.options)
