"""A Feishu or Lark app: its API, its long connection and its callbacks."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import model_validator

from signoff._channels.channel import CallbackHandler, Channel, Click, Reply, Request
from signoff._channels.failures import ErrorCodes, Failure, Forged
from signoff._channels.options import HIDDEN, OPTIONAL, Text, Url, mistake
from signoff._channels.transport.ciphers import open_feishu
from signoff._channels.transport.http import AccessToken, Response
from signoff._channels.transport.signing import require_fresh, require_same
from signoff._channels.transport.websocket import WebSocket
from signoff._channels.vendors.feishu.card_layout import card
from signoff._core.translatable import say

CONTENT_REFUSALS = (230022, 230028)
"""Sensitive words, and the company's leak prevention, which refuses mail addresses and phones."""
CODES = ErrorCodes(
    "Feishu",
    retryable={
        **dict.fromkeys((1, 230049, 1395001, 1000040343), 0),
        **dict.fromkeys((99991400, 230020, 11232, 11233), 5),
    },
    expired=(99991663, 99991665),
    advice={
        (10003, 10014, 10015, 1000040344): say(
            "Check `app_id` and `app_secret`, and `base_url` if you use Lark."
        ),
        (99991672, 230027): say("Give the app that permission, and publish a new version of it."),
        (99991401, 19022): say("Add this server's address to Feishu's allowed IPs."),
        (99991403,): say("The company has used up this month's calls to Feishu."),
        (1000040350,): say(
            "The app has too many long connections. Stop other programs that use it."
        ),
        (230002,): say("Add the app's bot to the group."),
        (230006,): say("Give the app the bot ability."),
        (230018, 230035): say("Let the bot speak in the group's settings."),
        (230013, 230029, 230034, 230053): say(
            "Check `chat` or the person's id, and that the app is available to them."
        ),
        CONTENT_REFUSALS: say("Ask your Feishu admin to let links to `public_url` through."),
        (19001,): say("Copy `url` from the bot's settings in the group."),
        (19021,): say("Check `secret` against the bot's settings, and this server's clock."),
        (19024,): say("Set `keyword` to one of the keywords in the bot's settings."),
        (1390002, 1390015): say("Check `template`, the approval's code, and that it is active."),
        (1390001,): say("Check `originator` and the form's fields."),
    },
)


class App(Channel):
    app_id: Text
    app_secret: Text = HIDDEN
    encrypt_key: Text | None = OPTIONAL
    verification_token: Text | None = OPTIONAL
    """With these two, callbacks come over HTTP instead of a long connection."""
    base_url: Url = "https://open.feishu.cn"

    identity = "feishu"

    @property
    def account(self) -> object:
        return "feishu", self.app_id

    @property
    def listens(self) -> bool:
        return self.encrypt_key is None

    def packages(self) -> Sequence[str]:
        return ["websockets", "google.protobuf"] if self.listens else []

    def api(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        def call(token: str) -> dict[str, Any]:
            bearer = {"Authorization": f"Bearer {token}"}
            return self._call(method, f"open-apis/{path}", headers=bearer, **options)

        return self.token.use(call).get("data") or {}

    @cached_property
    def token(self) -> AccessToken:
        def fetch() -> tuple[str, float]:
            keys = {"app_id": self.app_id, "app_secret": self.app_secret}
            found = self._call("POST", "open-apis/auth/v3/tenant_access_token/internal", json=keys)
            return found["tenant_access_token"], found["expire"]

        return AccessToken(fetch, CODES.expired)

    def secrets(self) -> Iterator[str]:
        yield from filter(None, [*super().secrets(), self.token.value])

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        if not (self.encrypt_key and self.verification_token):
            raise Forged("this channel has no `encrypt_key`, and uses a long connection")
        sealed, headers = str(json.loads(request.body)["encrypt"]), request.headers
        if "x-lark-signature" not in headers:
            return Reply({"challenge": self._challenge(sealed)})
        timestamp, nonce = (headers.get(f"x-lark-request-{n}", "") for n in ("timestamp", "nonce"))
        expected = signature(self.encrypt_key, timestamp, nonce, request.body)
        require_same(headers["x-lark-signature"], expected)
        event = json.loads(open_feishu(self.encrypt_key, sealed))
        require_same(event.get("header", event).get("token"), self.verification_token, "token")
        if event.get("type") == "url_verification":
            return Reply({"challenge": event["challenge"]})
        if _is_click(event):
            # The header's timestamp has no fixed form on a click, so the age is the body's. Its
            # first ten digits are seconds, whether it counts milliseconds or microseconds.
            require_fresh(str(event["header"].get("create_time"))[:10])
        return Reply(self._on_event(event, handler))

    def listen(self, handler: CallbackHandler, socket: WebSocket) -> None:
        # Not with `lark-oapi`: its client runs on one event loop that it takes at import, has no
        # public way to stop, and logs the connection's ticket. It also imports 11,000 modules.
        from signoff._channels.vendors.feishu import frames

        keys = {"AppID": self.app_id, "AppSecret": self.app_secret}
        endpoint = self._call("POST", "callback/ws/endpoint", json=keys)["data"]
        service = int(parse_qs(urlsplit(endpoint["URL"]).query)["service_id"][0])
        every = (endpoint.get("ClientConfig") or {}).get("PingInterval") or 120
        socket.open(endpoint["URL"], refusal=_refused_handshake)
        socket.send(frames.ping(service))
        socket.ready()

        def serve(frame: Any, event: bytes) -> None:
            began, answer = time.monotonic(), None
            try:
                answer = self._on_event(json.loads(event), handler)
            finally:
                socket.send(frames.reply(frame, answer, time.monotonic() - began))

        for frame, event in frames.events(socket.frames(lambda: frames.ping(service), every)):
            handler.run_logged(
                partial(serve, frame, event)
            )  # One that fails must not end the connection.

    def _challenge(self, sealed: str) -> str:
        """Answer the console's check of the URL, which is the only request that may be unsigned.

        Every refusal has the same text, because distinct errors would be a padding oracle.
        """
        try:
            probe = json.loads(open_feishu(self.encrypt_key or "", sealed))
            require_same(probe["token"], self.verification_token or "")
            return str(probe["challenge"])
        except (Forged, ValueError, KeyError, TypeError):
            raise Forged("it is neither signed nor a probe with the right key and token") from None

    def _on_event(self, envelope: dict[str, Any], handler: CallbackHandler) -> dict[str, Any]:
        event = envelope.get("event") or {}
        if event.get("type") == "approval_instance" and event.get("status") != "PENDING":
            handler.instance_changed(event["instance_code"])
        value = event["action"].get("value") if _is_click(envelope) else None
        if not isinstance(value, dict) or "card" not in value:
            return {}
        id, user = envelope["header"]["event_id"], ids_of(event["operator"])
        answer = handler.click(Click(id, value["card"], value["action"], user))
        toast = {"type": "success" if answer.decided else "error", "content": answer.text}
        if not answer.card:
            return {"toast": toast}
        # An answer cannot be retried, and Feishu would refuse it for one unknown mention.
        shown = card(replace(answer.card, mentions=()))
        return {"toast": toast, "card": {"type": "raw", "data": shown}}

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        return checked(self.http.call(method, f"{self.base_url.rstrip('/')}/{path}", **options))

    @model_validator(mode="after")
    def _check_callbacks(self) -> Self:
        if bool(self.encrypt_key) != bool(self.verification_token):
            raise mistake("`encrypt_key` and `verification_token` go together. Give both, or none.")
        return self


def checked(response: Response) -> dict[str, Any]:
    if (body := response.json("code"))["code"] != 0:
        raise CODES.failure(body["code"], body.get("msg"), response.status, response.wait)
    return body


def signature(key: str, timestamp: str, nonce: str, body: bytes) -> str:
    return hashlib.sha256(f"{timestamp}{nonce}{key}".encode() + body).hexdigest()


def id_type(user: str) -> str:
    return "open_id" if user.startswith("ou_") else "user_id"


def ids_of(person: dict[str, Any]) -> list[str]:
    return [id for key in ("open_id", "user_id") if (id := person.get(key))]


def _refused_handshake(headers: Mapping[str, str]) -> Failure | None:
    code = headers.get("handshake-autherrcode") or headers.get("handshake-status") or ""
    return CODES.failure(int(code), headers.get("handshake-msg")) if code.isdecimal() else None


def _is_click(event: dict[str, Any]) -> bool:
    return bool(event.get("header", {}).get("event_type") == "card.action.trigger")
