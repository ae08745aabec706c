"""Template cards from a WeCom AI bot, which is WeCom's one way to work without a public URL.

The connection does not use WeCom's SDK (wecom-aibot-python-sdk 1.0.2), which neither reports nor
reopens a connection that is closed cleanly, and gives error codes only inside an exception's text.
"""

import json
import secrets
import threading
from concurrent.futures import Future
from typing import Annotated, Any

from pydantic import AfterValidator, PrivateAttr

from signoff._channels.channel import CallbackHandler, Click, Messenger
from signoff._channels.failures import ErrorCodes, Failure
from signoff._channels.message import Message
from signoff._channels.options import HIDDEN, Text, address
from signoff._channels.transport.http import TIMEOUT
from signoff._channels.transport.websocket import WebSocket
from signoff._channels.vendors.wecom import card_layout
from signoff._channels.vendors.wecom.app import CODES
from signoff._core.translatable import say

HEARTBEAT = 30.0

_WRITE_FIRST = say(
    "The bot can write only to those who have written to it. Have the person send it any message, "
    "or mention it in the group. If that is done, it has passed 30 messages a minute there."
)
_CODES = ErrorCodes(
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


class _Connection:
    """What the thread that sends shares with the thread that reads."""

    def __init__(self) -> None:
        self.socket: WebSocket | None = None
        self.attempted = threading.Event()
        """Set once an attempt to connect has succeeded or failed."""
        self.replies: dict[str, Future[dict[str, Any]]] = {}


class WeComAiBot(Messenger):
    bot_id: Text
    secret: Text = HIDDEN
    chat: Text | None = None
    """A group's `chatid`. Without it each person gets a card."""
    url: Annotated[Text, AfterValidator(address("wss", "ws"))] = "wss://openws.work.weixin.qq.com"

    identity = "wecom"
    per_minute = 16
    exclusive = True

    _connection: _Connection = PrivateAttr(default_factory=_Connection)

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
        connection, id = self._connection, secrets.token_hex(8)
        connection.attempted.wait(TIMEOUT)
        if not (socket := connection.socket):
            raise Failure(say("The bot is not connected to WeCom."), retryable=True)
        card, chat = card_layout.card(message, message.id), self.chat or message.to
        body = {"msgtype": "template_card", "template_card": card}
        reply = connection.replies[id] = Future()
        try:
            socket.send(_frame("aibot_send_msg", id, body | {"chatid": chat}))
            answer = reply.result(TIMEOUT)
        except TimeoutError:
            raise Failure(say("WeCom did not confirm the card."), retryable=True) from None
        finally:
            del connection.replies[id]
        if code := answer.get("errcode"):
            raise _CODES.failure(code, f"{chat}: {answer.get('errmsg')}")

    def listen(self, handler: CallbackHandler, socket: WebSocket) -> None:
        connection = self._connection
        try:
            socket.open(self.url, pings=False)  # The gateway answers one with a broken frame.
            keys = {"bot_id": self.bot_id, "secret": self.secret}
            socket.send(_frame("aibot_subscribe", "subscribe", keys))
            for frame in map(json.loads, socket.frames(_ping, HEARTBEAT)):
                id = frame.get("headers", {}).get("req_id")
                if frame.get("cmd") == "aibot_event_callback":
                    self._on_event(id, frame["body"], handler, socket)
                elif frame.get("cmd") == "aibot_msg_callback":
                    self._on_message(id, frame["body"], handler, socket)
                elif id == "subscribe":
                    if code := frame.get("errcode"):
                        raise Failure(
                            say("WeCom answered {code}. Check `bot_id` and `secret`.", code=code)
                        )
                    connection.socket = socket
                    connection.attempted.set()
                    socket.ready()
                elif reply := connection.replies.get(id):
                    reply.set_result(frame)
        finally:
            connection.socket = None
            connection.attempted.set()

    def _on_message(
        self, id: str, body: dict[str, Any], handler: CallbackHandler, socket: WebSocket
    ) -> None:
        group = body.get("chatid") if body.get("chattype") == "group" else None
        text = handler.greet(body["from"]["userid"], group)
        stream = {"id": secrets.token_hex(8), "finish": True, "content": text}
        socket.send(_frame("aibot_respond_msg", id, {"msgtype": "stream", "stream": stream}))

    def _on_event(
        self, id: str, body: dict[str, Any], handler: CallbackHandler, socket: WebSocket
    ) -> None:
        event = body["event"]
        if event["eventtype"] == "disconnected_event":
            raise Failure(say("Another program has connected as this bot, which takes only one."))
        if event["eventtype"] != "template_card_event":
            return
        pressed, user = event.get("template_card_event", event), body["from"]["userid"]
        answer = handler.click(
            Click(body["msgid"], pressed["task_id"], pressed["event_key"], [user])
        )
        if not answer.card:
            return
        # A click is the one chance to change this kind of card, and the one way to answer.
        card = card_layout.card(answer.card, pressed["task_id"])
        change = {"response_type": "update_template_card", "template_card": card}
        if answer.card.tone == "open":
            card["main_title"]["desc"] = answer.text
            change["userids"] = [user]
        socket.send(_frame("aibot_respond_update_msg", id, change))


def _frame(command: str, id: str, body: object = None) -> str:
    return json.dumps(
        {"cmd": command, "headers": {"req_id": id}} | ({"body": body} if body else {})
    )


def _ping() -> str:
    return _frame("ping", secrets.token_hex(8))
