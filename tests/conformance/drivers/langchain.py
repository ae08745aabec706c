import json
import sqlite3
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.sqlite import SqliteSaver

from signoff.adapters._graphs.chat import as_chat_agent
from signoff.adapters.langchain import SignoffMiddleware, resume_in_worker

from conformance.world import words

ROLES = {"human": "user", "ai": "assistant"}
MODES = ["values", "updates", "messages", "custom", "tools", "checkpoints", "tasks", "debug"]


class Model(BaseChatModel):
    world: Any
    agent: str
    offered: list[str] = []

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        names = [convert_to_openai_tool(each).get("function", {}).get("name") for each in tools]
        return self.model_copy(update={"offered": names})

    def _generate(self, messages, stop=None, run_manager=None, **_):
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _stream(self, messages, stop=None, run_manager=None, **_):
        reply = self._reply(messages)
        for word in words(reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        calls = [
            {"id": call["id"], "name": call["name"], "args": json.dumps(call["args"]), "index": at}
            for at, call in enumerate(reply.tool_calls)
        ]
        rest = reply.model_dump(include={"additional_kwargs", "response_metadata"})
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=calls, **rest))

    def _reply(self, messages):
        world = self.world
        said = [(ROLES.get(each.type, each.type), each.text) for each in messages]
        reply = world.reply(self.agent, said, self.offered)
        if isinstance(reply, str):
            return AIMessage(reply)
        return AIMessage(
            world.says or "",
            tool_calls=[{"id": id, "name": tool, "args": args} for id, tool, args in reply],
            response_metadata={"finish_reason": world.ending},
            additional_kwargs={"reasoning_content": world.thinks} if world.thinks else {},
        )


class Driver:
    def __init__(self, world):
        self.world = world
        child = self.build("billing", world.tools)

        def billing(request: str) -> str:
            """Ask the billing agent."""
            return child.invoke({"messages": [("user", request)]})["messages"][-1].text

        database = sqlite3.connect(world.folder / "checkpoints.db", check_same_thread=False)
        database.execute("PRAGMA synchronous=OFF")
        self.agent = self.build("support", [*world.tools, billing], SqliteSaver(database))

    def build(self, name, tools, checkpointer=None):
        return create_agent(
            Model(world=self.world, agent=name),
            tools,
            name=name,
            middleware=[SignoffMiddleware(self.world.so, **self.world.options)],
            checkpointer=checkpointer,
        )

    def start(self, text, conversation):
        return self.invoke({"messages": [("user", text)]}, conversation)

    def stream(self, text, conversation):
        config, state = {"configurable": {"thread_id": conversation}}, None
        given = {"messages": [("user", text)]}
        for mode, chunk in self.agent.stream(given, config, stream_mode=MODES):
            is_text = mode == "messages" and chunk[0].type != "tool"
            self.world.show(chunk, chunk[0].text if is_text else None)
            state = chunk if mode == "values" else state
        self.world.show(self.agent.get_state(config))
        return None if "__interrupt__" in state else state["messages"][-1].text

    def resume(self, run_id):
        return self.invoke(None, self.world.so.runs.get(run_id).conversation)

    def chat_agent(self):
        return as_chat_agent(self.agent)

    def register(self):
        resume_in_worker(self.world.so, self.agent)

    def invoke(self, given, thread):
        result = self.agent.invoke(given, {"configurable": {"thread_id": thread}})
        return None if "__interrupt__" in result else result["messages"][-1].text
