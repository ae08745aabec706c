"""An agent of each framework, with no gate, whose model is the one at `OPENAI_BASE_URL`."""

import os
from functools import cache

import agents
import openai
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import agenerate_from_stream
from langchain_core.messages import AIMessageChunk, convert_to_openai_messages
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.utils.function_calling import convert_to_openai_tool

os.environ["LANGSMITH_TRACING"] = "false"
agents.set_tracing_disabled(True)
client = cache(openai.AsyncOpenAI)


class _LangChainModel(BaseChatModel):
    _llm_type = "shop"

    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, *_, **__):
        raise NotImplementedError("The chat is async.")

    async def _agenerate(self, messages, stop=None, run_manager=None, **options):
        return await agenerate_from_stream(self._astream(messages, **options))

    async def _astream(self, messages, stop=None, run_manager=None, tools=openai.omit, **_):
        sent = convert_to_openai_messages(messages)
        create = client().chat.completions.create
        async for chunk in await create(model="shop", messages=sent, tools=tools, stream=True):
            delta = chunk.choices[0].delta
            calls = [
                {
                    "index": c.index,
                    "id": c.id,
                    "name": c.function.name,
                    "args": c.function.arguments,
                }
                for c in delta.tool_calls or ()
            ]
            message = AIMessageChunk(delta.content or "", tool_call_chunks=calls)
            yield ChatGenerationChunk(message=message)


def of_langchain(tools, **options):
    return create_agent(_LangChainModel(), tools, name="langchain", **options)


def of_openai_agents(tools):
    model = agents.OpenAIChatCompletionsModel("shop", client())
    return agents.Agent("openai_agents", model=model, tools=[*map(agents.function_tool, tools)])


def of_pydantic_ai(tools):
    return pydantic_ai.Agent("openai-chat:shop", name="pydantic_ai", tools=tools)
