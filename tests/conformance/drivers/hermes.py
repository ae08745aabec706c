import json
import os
from pathlib import Path

# Without a length, Hermes looks the model up on the internet.
(home := Path.home() / ".hermes").mkdir(exist_ok=True)
(home / "config.yaml").write_text("model: {context_length: 100000}\n")
os.environ["HERMES_CONCURRENT_TOOL_TIMEOUT_S"] = "0"

from pydantic import TypeAdapter  # noqa: E402
from run_agent import AIAgent  # noqa: E402
from stand_ins import chat_completions  # noqa: E402
from tools.registry import registry  # noqa: E402

from signoff.adapters.hermes import gate  # noqa: E402


def told(text):
    """An error is a JSON object here."""
    return json.JSONDecoder().raw_decode(text)[0]["error"] if text.startswith('{"error"') else text


class Driver:
    def __init__(self, world):
        self.world, self.history = world, []

        def billing(request: str) -> str:
            """Ask the billing agent."""
            return self.build("billing").run_conversation(request)["final_response"]

        for each in [*world.tools, billing]:
            schema = {"description": each.__doc__, "parameters": TypeAdapter(each).json_schema()}
            registry.register(each.__name__, "shop", schema, lambda args, f=each, **_: f(**args))
        self.agent = self.build("support", conversation="chat-1")

    def plain(self, name, toolsets=("shop",)):
        def reply(messages):
            return self.world.reply(name, [(role, told(text)) for role, text in messages])

        return AIAgent(
            base_url=chat_completions(reply, lambda: self.world.ending),
            api_key="none",
            model="scripted",
            enabled_toolsets=list(toolsets),
            quiet_mode=True,
            tool_delay=0,
            skip_context_files=True,
            skip_memory=True,
        )

    def build(self, name, **about):
        gate(self.world.so, agent := self.plain(name), name, about=about, **self.world.options)
        return agent

    def start(self, text, conversation):
        result = self.agent.run_conversation(text, conversation_history=self.history)
        self.history = result["messages"]
        return result["final_response"]
