import json

from crewai import Agent, BaseLLM, Crew, Task
from crewai.events.types.llm_events import LLMCallType
from crewai.llms.base_llm import llm_call_context
from crewai.tools import tool

from signoff.adapters.crewai import gate

from conformance.world import words


def said(messages):
    """A task has no history, so what became of an interrupted one's calls comes as a note."""
    for message in messages:
        role, text = message["role"], message.get("content") or ""
        if "Your last task was interrupted" not in text:
            yield role, text
            continue
        own, *below = text.split("\n[Signoff] ")
        yield from (("system", each) for each in below)
        for fate in own.splitlines()[2::2]:
            result = fate.partition("no instruction: ")[2]
            yield "tool", json.loads(result) if result else fate


class Model(BaseLLM):
    """Emits the events that CrewAI's own providers do."""

    def __init__(self, world, agent):
        super().__init__(model="scripted")
        self._world, self._agent = world, agent

    def supports_function_calling(self):
        return True

    def call(self, messages, *_, **__):
        world = self._world
        with llm_call_context():
            self._emit_call_started_event(messages)
            reply = world.reply(self._agent, [*said(messages)])
            if world.thinks:
                self._emit_thinking_chunk_event(world.thinks)
            for piece in words(reply if isinstance(reply, str) else world.says or ""):
                self._emit_stream_chunk_event(piece)
            self._emit_call_completed_event(reply, LLMCallType.LLM_CALL, finish_reason=world.ending)
        if isinstance(reply, str):
            return reply
        return [
            {
                "id": id,
                "type": "function",
                "function": {"name": tool, "arguments": json.dumps(args)},
            }
            for id, tool, args in reply
        ]


class Driver:
    def __init__(self, world):
        self.world = world

        def billing(request: str) -> str:
            """Ask the billing agent."""
            return self.crew("billing", world.tools, request).kickoff().raw

        self.tools = [*world.tools, billing]

    def agent(self, name, tools, **more):
        tools = [tool(each) for each in tools]
        return Agent(
            role=name,
            goal="Help",
            backstory="A clerk.",
            llm=Model(self.world, name),
            tools=tools,
            **more,
        )

    def crew(self, name, tools, text, stream=False, **about):
        agent = self.agent(name, tools)
        task = Task(description=text, expected_output="Text", agent=agent)
        crew = Crew(agents=[agent], tasks=[task], stream=stream)
        return gate(self.world.so, crew, about=about, **self.world.options)

    def stream(self, text, conversation):
        chunks = self.crew("support", self.tools, text, True, conversation=conversation).kickoff()
        for chunk in chunks:
            self.world.show(chunk, chunk.content)
        return chunks.result.raw

    def start(self, text, conversation):
        return self.crew("support", self.tools, text, conversation=conversation).kickoff().raw
