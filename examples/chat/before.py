"""A shop's chat for `useChat`. `before.py` refunds at once, and `after.py` asks people first.

Start either in this folder, as in `uvicorn after:app`.
"""

from fastapi import Depends, FastAPI, Request
from pydantic_ai import Agent
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from stand_ins import current_user, model


def refund(amount: float) -> str:
    """Refund the customer."""
    print("Paying", amount, flush=True)
    return f"Refunded {amount:g}."


agent = Agent(model, name="support", tools=[refund])
app = FastAPI()


@app.post("/chat/ai-sdk", dependencies=[Depends(current_user)])
async def chat(request: Request):
    return await VercelAIAdapter.dispatch_request(request, agent=agent)
