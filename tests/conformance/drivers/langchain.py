import sqlite3
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver

from signoff.adapters.langchain import SignoffMiddleware, resume_in_worker

ROLES = {"human": "user", "ai": "assistant"}


class Model(BaseChatModel):
    world: Any
    agent: str

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        reply = self.world.reply(
            self.agent, [(ROLES.get(m.type, m.type), m.text) for m in messages]
        )
        if isinstance(reply, str):
            message = AIMessage(reply)
        else:
            calls = [{"id": id, "name": tool, "args": args} for id, tool, args in reply]
            about = {"finish_reason": self.world.ending}
            message = AIMessage("", tool_calls=calls, response_metadata=about)
        return ChatResult(generations=[ChatGeneration(message=message)])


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

    def resume(self, run_id):
        return self.invoke(None, self.world.so.runs.get(run_id).conversation)

    def register(self):
        resume_in_worker(self.world.so, self.agent, "support", "billing")

    def invoke(self, given, thread):
        result = self.agent.invoke(given, {"configurable": {"thread_id": thread}})
        return None if "__interrupt__" in result else result["messages"][-1].text
