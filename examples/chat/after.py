"""A shop's chat for `useChat`. `before.py` refunds at once, and `after.py` asks people first.

Start either in this folder, as in `uvicorn after:app`.
"""

from fastapi import FastAPI
from pydantic_ai import Agent
from stand_ins import current_user, model

from signoff import Signoff
from signoff.adapters.pydantic_ai import SignoffAgent
from signoff.chat import chat_router


def refund(amount: float) -> str:
    """Refund the customer."""
    print("Paying", amount, flush=True)
    return f"Refunded {amount:g}."


agent = Agent(model, name="support", tools=[refund])
app = FastAPI()

gated = SignoffAgent(Signoff(policy="policy.yaml"), agent)
app.include_router(chat_router(gated, user=current_user), prefix="/chat")
