"""Template cards from a WeCom AI bot, which is WeCom's one way to work without a public URL.

WeCom's own SDK (wecom-aibot-python-sdk 1.0.2) does not carry the connection. It neither reports nor
reopens one that is closed cleanly, and gives a refusal's code only inside an exception's text.
"""

import json
import secrets
import threading
from concurrent.futures import Future
from typing import Annotated, Any

from pydantic import AfterValidator, PrivateAttr

from signoff._channels.channel import Click, Desk, Messenger
from signoff._channels.failures import Codes, Failure
from signoff._channels.kinds import _wecom_card
from signoff._channels.kinds._wecom import CODES
from signoff._channels.message import Message
from signoff._channels.options import HIDDEN, Text, address
from signoff._channels.wire.http import TIMEOUT
from signoff._channels.wire.socket import Line
from signoff._core.translatable import say

HEARTBEAT = 30.0

_WRITE_FIRST = say(
    "The bot can write only to those who have written to it. Have the person send it any message, "
    "or mention it in the group. If that is done, it has passed 30 messages a minute there."
)
_CODES = Codes(
    "WeCom",
    # 846607 reads as a rate limit, but is also the answer for a chat that has never written. Either
    # concerns one chat alone, so the others are not made to wait.
    retryable={**CODES.retryable, 846607: 0},
    advice={
        (846607,): _WRITE_FIRST,
        (93001, 93006, 93008): say(
            "Check `chat` or the person's id, and that the bot is in the group. "
            "It answers any message with those ids."
        ),
    },
)


class Session:
    """What the thread that sends shares with the thread that reads."""

    def __init__(self) -> None:
        self.line: Line | None = None
        self.settled = threading.Event()
        """Set once an attempt to connect has gone one way or the other."""
        self.replies: dict[str, Future[dict[str, Any]]] = {}


class Kind(Messenger):
    bot_id: Text
    secret: Text = HIDDEN
    chat: Text | None = None
    """A group's `chatid`. Without it each person gets a card."""
    url: Annotated[Text, AfterValidator(address("wss", "ws"))] = "wss://openws.work.weixin.qq.com"

    identity = "wecom"
    per_minute = 16
    exclusive = True

    _session: Session = PrivateAttr(default_factory=Session)

    @property
    def account(self) -> object:
        return "wecom-ai-bot", self.bot_id

    @property
    def personal(self) -> bool:
        return self.chat is None

    @property
    def buttons(self) -> bool:
        return True

    @property
    def listens(self) -> bool:
        return True

    def plain_id(self, id: str) -> str:
        return id.lower()

    def fits(self, message: Message) -> bool:
        return len(message.shown_arguments) <= 112

    def send(self, message: Message) -> None:
        session, id = self._session, secrets.token_hex(8)
        session.settled.wait(TIMEOUT)
        if not (line := session.line):
            raise Failure(say("The bot is not connected to WeCom."), retryable=True)
        card, chat = _wecom_card.card(message, message.id), self.chat or message.to
        body = {"msgtype": "template_card", "template_card": card}
        reply = session.replies[id] = Future()
        try:
            line.send(_frame("aibot_send_msg", id, body | {"chatid": chat}))
            answer = reply.result(TIMEOUT)
        except TimeoutError:
            raise Failure(say("WeCom did not confirm the card."), retryable=True) from None
        finally:
            del session.replies[id]
        if code := answer.get("errcode"):
            raise _CODES.failure(code, f"{chat}: {answer.get('errmsg')}")

    def listen(self, desk: Desk, line: Line) -> None:
        session = self._session
        try:
            line.open(self.url, pings=False)  # The gateway answers one with a broken frame.
            keys = {"bot_id": self.bot_id, "secret": self.secret}
            line.send(_frame("aibot_subscribe", "subscribe", keys))
            for frame in map(json.loads, line.frames(_ping, HEARTBEAT)):
                id = frame.get("headers", {}).get("req_id")
                if frame.get("cmd") == "aibot_event_callback":
                    self._on_event(id, frame["body"], desk, line)
                elif frame.get("cmd") == "aibot_msg_callback":
                    self._on_message(id, frame["body"], desk, line)
                elif id == "subscribe":
                    if code := frame.get("errcode"):
                        raise Failure(
                            say("WeCom answered {code}. Check `bot_id` and `secret`.", code=code)
                        )
                    session.line = line
                    session.settled.set()
                    line.ready()
                elif reply := session.replies.get(id):
                    reply.set_result(frame)
        finally:
            session.line = None
            session.settled.set()

    def _on_message(self, id: str, body: dict[str, Any], desk: Desk, line: Line) -> None:
        group = body.get("chatid") if body.get("chattype") == "group" else None
        text = desk.greet(body["from"]["userid"], group)
        stream = {"id": secrets.token_hex(8), "finish": True, "content": text}
        line.send(_frame("aibot_respond_msg", id, {"msgtype": "stream", "stream": stream}))

    def _on_event(self, id: str, body: dict[str, Any], desk: Desk, line: Line) -> None:
        event = body["event"]
        if event["eventtype"] == "disconnected_event":
            raise Failure(say("Another program has connected as this bot, which takes only one."))
        if event["eventtype"] != "template_card_event":
            return
        pressed, user = event.get("template_card_event", event), body["from"]["userid"]
        answer = desk.click(Click(body["msgid"], pressed["task_id"], pressed["event_key"], [user]))
        if not answer.card:
            return
        # A click is the one chance to change this kind of card, and the one way to answer.
        card = _wecom_card.card(answer.card, pressed["task_id"])
        change = {"response_type": "update_template_card", "template_card": card}
        if answer.card.tone == "open":
            card["main_title"]["desc"] = answer.text
            change["userids"] = [user]
        line.send(_frame("aibot_respond_update_msg", id, change))


def _frame(command: str, id: str, body: object = None) -> str:
    return json.dumps(
        {"cmd": command, "headers": {"req_id": id}} | ({"body": body} if body else {})
    )


def _ping() -> str:
    return _frame("ping", secrets.token_hex(8))
