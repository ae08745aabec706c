"""A chat bot whose large refunds wait for a person. The model is a stand-in.

    uvicorn chat_bot:app                    # POST {"id": "m1", "text": "Refund 250"} to /chats/c7
    signoff serve --worker chat_bot:so      # the inbox, and a worker that goes on after a decision

The client makes each message's id, so a request that is sent again does nothing twice. For a
chat that streams, see the folder `chat`.
"""

import json

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

from signoff import Conflict, Run, Signoff

so = Signoff()


@so.tool(review="args.amount > 100")
def refund(amount: float) -> str:
    """Refund the customer."""
    return f"Refunded {amount:g}."


def model(messages, tools):
    """In place of `model="openai:NAME"`."""
    said = messages[-1]["content"]
    if messages[-1]["role"] == "tool":
        return {"role": "assistant", "content": said}
    if not (amount := said.removeprefix("Refund ")).isdecimal():
        prompts = [each["content"] for each in messages if each["role"] == "user"]
        turns = sum(not each.startswith("[Signoff]") for each in prompts)
        return {"role": "assistant", "content": f"That was your message number {turns}."}
    call = {"name": "refund", "arguments": json.dumps({"amount": int(amount)})}
    return {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]}


agent = so.agent("support", model=model, tools=[refund])
app = FastAPI()


class Message(BaseModel):
    id: str
    text: str


def turn(run: Run):
    return {"you": run.goal, "bot": run.output or "A colleague is looking at this."}


@app.post("/chats/{chat}")
async def say(chat: str, message: Message):
    try:
        return turn(await agent.astart(message.text, id=f"{chat}/{message.id}", conversation=chat))
    except Conflict as error:  # Such as a new message while the last one is being answered.
        raise HTTPException(409, str(error)) from None


@app.get("/chats/{chat}")
def read(chat: str):
    return [turn(run) for run in so.runs.list(conversation=chat)]
