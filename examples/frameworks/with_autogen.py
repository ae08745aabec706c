"""An AutoGen agent, gated by the lines marked "New" and "Was". The model is a stand-in.

Run it, decide the refund with `signoff reviews`, and run it again.
"""

import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

from signoff import Signoff  # New
from signoff.adapters.autogen import SignoffAgent  # New

TASK = "Refund order A1"


def refund(order: str, amount: float) -> str:
    """Refund an order."""
    print("Paying", amount)
    return f"Refunded {amount:g} on {order}."


call = FunctionCall("1", '{"order": "A1", "amount": 250}', "refund")
reply = CreateResult(finish_reason="stop", content=[call], usage=RequestUsage(0, 0), cached=False)
model = ReplayChatCompletionClient([reply])
model.model_info["function_calling"] = True

agent = AssistantAgent("support", model, tools=[refund])
agent = SignoffAgent(Signoff(), agent, tools={"refund": {"review": True}})  # New
turn = agent.astart(TASK, id="ticket-7")  # Was: turn = agent.run(task=TASK)
print(asyncio.run(turn))
