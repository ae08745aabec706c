"""A shop's chat on a real server, and a browser's tab for each protocol."""

import json
import secrets
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

import httpx2
import uvicorn
from fastapi import FastAPI, Header

from signoff import Signoff
from signoff.chat import chat_router

from support import eventually

POLICY = """
secrets: [password]
groups: {finance: [fay]}
rules:
  - {name: rule-confirm, tools: [refund], action: review, reviewers: requester}
  - {name: rule-large, tools: [refund], when: args.amount > 100, action: review, reviewers: finance}
  - {name: rule-huge, tools: [refund], when: args.amount > 1000, action: deny}
"""


def signed_in(x_user: Annotated[str | None, Header()] = None):
    return x_user


class Shop:
    """Its model calls a tool for a message such as `refund {"amount": 5}`, and echoes any other."""

    def __init__(self, so, name="shop", **options):
        self.so, self.refunds, self.requests = so, [], []
        self.started, self.release = threading.Event(), threading.Event()
        self.is_down = False

        def refund(amount: int, password: str | None = None) -> dict:
            self.refunds.append(amount)
            return {"refunded": amount}

        def slow() -> str:
            self.started.set()
            assert self.release.wait(60)
            return "slept"

        def broken() -> str:
            raise RuntimeError("db-host-7 is down")

        self.agent = so.agent(name, model=self._model, tools=[refund, slow, broken], **options)

    def _model(self, messages, tools):
        self.requests.append(messages)
        if self.is_down:
            raise ConnectionError("the key sk-123 was refused")
        last = messages[-1]
        if last["role"] == "tool":
            paid = "refunded" in last["content"]
            return {"role": "assistant", "content": "Refunded." if paid else "That is all."}
        said = last["content"] if isinstance(last["content"], str) else "a picture"
        asked = [line.partition(" ") for line in said.splitlines()]
        calls = [
            {"id": f"c{n}", "type": "function", "function": {"name": tool, "arguments": args}}
            for n, (tool, _, args) in enumerate(asked)
            if args.startswith("{")
        ]
        if calls:
            return {"role": "assistant", "content": "One moment.", "tool_calls": calls}
        return {"role": "assistant", "content": f"You said {said}"}

    def pending(self):
        [review] = self.so.reviews.list()
        return review


def open_shop(url, folder, policy=POLICY, **options):
    (folder / "policy.yaml").write_text(policy)
    return Shop(Signoff(url, policy=folder / "policy.yaml"), **options)


@contextmanager
def listening(app, **options):
    """Gives an HTTP client whose base is `/chat`."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        base = f"http://127.0.0.1:{listener.getsockname()[1]}/chat"
        try:
            eventually(lambda: server.started)
            with httpx2.Client(base_url=base, timeout=60, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def application(agent, **options):
    app = FastAPI()
    app.state.router = chat_router(agent, **{"user": signed_in, **options})
    app.include_router(app.state.router, prefix="/chat")
    return app


class Switch:
    """One application after another on one server, since a server is slow to stop."""

    app = None

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)


def events(response):
    assert response.status_code == 200, response.text
    lines = [line[6:] for line in response.text.split("\n") if line.startswith("data: ")]
    return [json.loads(line) for line in lines if line != "[DONE]"]


@dataclass
class Shown:
    """What one response showed."""

    raw: str
    said: list[str]
    statuses: dict[str, str]
    asks: list[str]
    waiting: bool | None
    error: str | None

    @property
    def status(self):
        [status] = self.statuses.values()
        return status


class Tab:
    def __init__(self, client, user="ada", chat="c-1"):
        self.client, self.chat, self.headers = client, chat, {"x-user": user}
        self.messages = []

    def post(self, body):
        return self.client.post(self.path, json=body, headers=self.headers)

    def send(self, body):
        return self.read(self.post(body))

    def say(self, text, id=None):
        return self.send(self.message(text, id or secrets.token_hex(4)))

    def answer(self, id, approved=True, **more):
        return self.send(self.answering(id, approved, **more))

    def withdraw(self, call):
        return self.send(self.withdrawing(call))

    def history(self, **query):
        return self.client.get(f"/ai-sdk/{self.chat}", params=query, headers=self.headers)

    def transcript(self):
        parts = [
            (m["role"], part) for m in self.history().json()["messages"] for part in m["parts"]
        ]
        return [
            f"{role}: {part['text']}" if part["type"] == "text" else part["data"]["status"]
            for role, part in parts
            if part["type"] in ("text", "data-signoff")
        ]


class AiSdkTab(Tab):
    path = "/ai-sdk"

    def message(self, text, id, images=(), before=()):
        files = [{"type": "file", "mediaType": "image/png", "url": url} for url in images]
        last = {"id": id, "role": "user", "parts": [*files, {"type": "text", "text": text}]}
        return {"id": self.chat, "messages": [*before, last], "trigger": "submit-message"}

    def answering(self, id, approved, **more):
        return {"id": self.chat, "approvals": [{"id": id, "approved": approved, **more}]}

    def withdrawing(self, call):
        return {"id": self.chat, "withdraw": call}

    def follow(self):
        return self.client.get(f"/ai-sdk/{self.chat}/stream", headers=self.headers)

    def read(self, response):
        chunks, said = events(response), {}

        def of(kind):
            return [each for each in chunks if each["type"] == kind]

        for each in of("text-delta"):
            said[each["id"]] = said.get(each["id"], "") + each["delta"]
        return Shown(
            response.text,
            list(said.values()),
            {each["id"]: each["data"]["status"] for each in of("data-signoff")},
            [each["approvalId"] for each in of("tool-approval-request")],
            next((each["finishReason"] == "other" for each in of("finish")), None),
            next((each["errorText"] for each in of("error")), None),
        )


class AgUiTab(Tab):
    path = "/ag-ui"

    def run(self, **more):
        return {"threadId": self.chat, "runId": "r", "messages": self.messages, **more}

    def message(self, text, id, images=(), before=()):
        parts = [{"type": "image", "source": {"type": "url", "value": url}} for url in images]
        content = [{"type": "text", "text": text}, *parts] if parts else text
        last = {"id": id, "role": "user", "content": content}
        return self.run(messages=[*(before or self.messages), last])

    def answering(self, id, approved, **more):
        payload = {"approved": approved, **more}
        return self.run(resume=[{"interruptId": id, "status": "resolved", "payload": payload}])

    def withdrawing(self, call):
        return self.run(forwardedProps={"withdraw": call})

    def follow(self):
        return self.post(self.run(forwardedProps={"wait": True}))

    def read(self, response):
        found, said, before = events(response), {}, self.messages
        end = found[-1]
        for each in found:
            if each["type"] == "TEXT_MESSAGE_CONTENT":
                said[each["messageId"]] = said.get(each["messageId"], "") + each["delta"]
            elif each["type"] == "MESSAGES_SNAPSHOT":
                self.messages = each["messages"]
        if end["type"] == "RUN_ERROR":
            return Shown(response.text, list(said.values()), {}, [], None, end["message"])
        changed = [each for each in self.messages if each not in before]
        said = said or {e["id"]: e["content"] for e in changed if _is_the_agents_text(e)}
        asked = end["outcome"].get("interrupts", [])
        statuses = {e["toolCallId"]: _status(e["content"]) for e in changed if e["role"] == "tool"}
        return Shown(
            response.text,
            list(said.values()),
            statuses | {each["toolCallId"]: "confirm" for each in asked},
            [each["id"] for each in asked],
            (asked[0]["metadata"] if asked else end["result"])["waiting"],
            None,
        )


def _is_the_agents_text(message):
    return message["role"] == "assistant" and "content" in message


def _status(content):
    return json.loads(content)["status"] if content.startswith('{"status"') else "done"
