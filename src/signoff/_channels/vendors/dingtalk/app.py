"""A DingTalk app: its API, its Stream connection and its event callbacks.

The connection does not use DingTalk's SDK (dingtalk-stream 0.24.3), which cannot be stopped,
logs each ticket, has one address for the whole process, and calls it with no timeout.
"""

import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from signoff._channels.channel import CallbackHandler, Channel, Click
from signoff._channels.failures import ErrorCodes, Failure
from signoff._channels.message import Message
from signoff._channels.options import HIDDEN, Text, Url
from signoff._channels.transport.http import AccessToken
from signoff._channels.transport.websocket import WebSocket
from signoff._core.translatable import say

CLICKS = {"type": "CALLBACK", "topic": "/v1.0/card/instances/callback"}
MESSAGES = {"type": "CALLBACK", "topic": "/v1.0/im/bot/messages/get"}
EVENTS = {"type": "EVENT", "topic": "*"}

_DENIED = "Forbidden.AccessDenied."
CODES = ErrorCodes(
    "DingTalk",
    retryable={
        **dict.fromkeys(("system.busy", "systemError", "sysErrror", "internalError"), 0),
        f"{_DENIED}QpsLimitForAppkeyAndApi": 1,
        f"{_DENIED}QpsLimitForApi": 1,
    },
    expired=("InvalidAuthentication",),
    advice={
        ("invalidClientIdOrSecret",): say("Check `client_id` and `client_secret`."),
        (f"{_DENIED}AccessTokenPermissionDenied",): say(
            "Give the app that permission in the console."
        ),
        (f"{_DENIED}IpNotInWhiteList",): say("Add this server's address to the app's allowed IPs."),
        (f"{_DENIED}ApiCountLimitForOrg",): say("The company has used up this month's API calls."),
        ("param.templateNotExist", "param.templateUnpublished"): say(
            "Check and publish `template`."
        ),
        ("processCodeError", "processGetFailed"): say("Check `template`, the form's process code."),
        ("formConverterError",): say("Check that the form has the fields that the settings name."),
        ("processInstanceInvalidParameter", "needAuth"): say(
            "Check `originator` and `department`."
        ),
    },
)


class App(Channel):
    client_id: Text
    client_secret: Text = HIDDEN
    corp_id: Text
    base_url: Url = "https://api.dingtalk.com"

    identity = "dingtalk"

    @property
    def subscriptions(self) -> list[dict[str, str]]:
        raise NotImplementedError

    @property
    def account(self) -> object:
        return "dingtalk", self.client_id

    def api(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        return self.token.use(
            lambda token: self._call(
                method, path, headers={"x-acs-dingtalk-access-token": token}, **options
            )
        )

    @cached_property
    def token(self) -> AccessToken:
        def fetch() -> tuple[str, float]:
            keys = {"appKey": self.client_id, "appSecret": self.client_secret}
            found = self._call("POST", "oauth2/accessToken", json=keys)
            return found["accessToken"], found["expireIn"]

        return AccessToken(fetch, CODES.expired)

    def secrets(self) -> Iterator[str]:
        yield from filter(None, [*super().secrets(), self.token.value])

    def listen(self, handler: CallbackHandler, socket: WebSocket) -> None:
        keys = {"clientId": self.client_id, "clientSecret": self.client_secret}
        body = keys | {"subscriptions": self.subscriptions, "ua": "signoff"}
        endpoint = self._call("POST", "gateway/connections/open", json=body)
        socket.open(f"{endpoint['endpoint']}?ticket={quote(endpoint['ticket'], safe='')}")
        socket.ready()
        for frame in map(json.loads, socket.frames()):
            headers, data = frame["headers"], json.loads(frame.get("data") or "{}")
            if frame["type"] == "SYSTEM" and headers["topic"] == "disconnect":
                return
            if headers.get("topic") == MESSAGES["topic"]:
                handler.run_logged(partial(self._on_message, data, handler))
                data = {"response": None}
            elif frame["type"] == "CALLBACK":
                data = {"response": self._click(headers["messageId"], data, handler)}
            elif frame["type"] == "EVENT":
                self.on_event(headers.get("eventType"), data, handler)
                data = {"status": "SUCCESS", "message": "success"}
            echo = {"messageId": headers.get("messageId"), "contentType": "application/json"}
            ack = {"code": 200, "message": "OK", "headers": echo, "data": json.dumps(data)}
            socket.send(json.dumps(ack))

    def on_event(self, type: str | None, data: dict[str, Any], handler: CallbackHandler) -> None:
        if type == "bpms_instance_change" and data.get("type") != "start":
            handler.instance_changed(data["processInstanceId"])

    def _on_message(self, data: dict[str, Any], handler: CallbackHandler) -> None:
        if data.get("senderCorpId") == self.corp_id:
            group = data["conversationId"] if data["conversationType"] == "2" else None
            text = {"content": handler.greet(data["senderStaffId"], group)}
            answer = {"msgtype": "text", "text": text}
            self.http.call("POST", data["sessionWebhook"], json=answer).check()

    def _click(self, id: str, data: dict[str, Any], handler: CallbackHandler) -> dict[str, Any]:
        # A user id means something only within its company, and a group can have guests.
        user = [data["userId"]] if data.get("corpId") == self.corp_id else []
        pressed = json.loads(data["content"])["cardPrivateData"].get("params", {})
        answer = handler.click(Click(id, data["outTrackId"], pressed.get("action", ""), user))
        return {
            "cardUpdateOptions": {"updateCardDataByKey": True, "updatePrivateDataByKey": True},
            "cardData": {"cardParamMap": variables(answer.card) if answer.card else {}},
            "userPrivateData": {"cardParamMap": {"note": answer.text}},
        }

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        response = self.http.call(method, f"{self.base_url.rstrip('/')}/v1.0/{path}", **options)
        if response.status == 401:
            raise CODES.failure("InvalidAuthentication", None)
        if response.status >= 300:
            body = response.json("code")
            raise CODES.failure(body["code"], body.get("message"), response.status)
        if (body := response.json()).get("success") in (False, "false"):
            raise Failure(say("DingTalk answered that the call did not succeed."), retryable=True)
        return body


def variables(message: Message) -> dict[str, str]:
    """The variables of a card's template. The set-up page lists these names."""
    return {
        "title": message.title,
        "status": message.status,
        "lead": message.lead,
        "arguments": message.shown_arguments,
        "details": message.lines(message.details),
        "link": message.link,
        "link_label": message.action,
        "decidable": str(message.buttons).lower(),
        "approve_label": message.say("Approve"),
        "reject_label": message.say("Reject"),
    }
