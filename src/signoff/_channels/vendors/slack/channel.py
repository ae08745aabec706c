"""Slack: an app's messages with buttons, or an incoming webhook's with a link."""

import hmac
import json
import re
from functools import partial
from typing import Any, Self
from urllib.parse import parse_qs

from pydantic import model_validator

from signoff._channels.channel import CallbackHandler, Click, Messenger, Reply, Request
from signoff._channels.failures import ErrorCodes, Forged
from signoff._channels.message import Message
from signoff._channels.options import OPTIONAL, Text, Url, mistake
from signoff._channels.transport.http import Response
from signoff._channels.transport.signing import require_fresh, require_same
from signoff._channels.transport.websocket import WebSocket
from signoff._channels.vendors.slack import blocks
from signoff._core.translatable import say

_TOKENS = say("Check `token` (xoxb-…) and `app_token` (xapp-…).")
_CODES = ErrorCodes(
    "Slack",
    retryable={
        **dict.fromkeys(("service_unavailable", "request_timeout"), 0),
        **dict.fromkeys(("internal_error", "fatal_error"), 0),
        **dict.fromkeys(("ratelimited", "rate_limited"), 5),
    },
    advice={
        ("invalid_auth", "not_authed", "not_allowed_token_type", "account_inactive"): _TOKENS,
        ("token_revoked", "token_expired"): _TOKENS,
        ("missing_scope",): say(
            "`token` needs the scope chat:write, and `app_token` needs connections:write."
        ),
        ("channel_not_found", "is_archived"): say("Check `chat`, or the person's member id."),
        ("not_in_channel",): say("Invite the app to the Slack channel."),
        ("messages_tab_disabled",): say("Turn on the Messages tab in the app's App Home."),
        ("link_disabled",): say("Turn on Socket Mode in the app's settings."),
        ("invalid_token", "no_service", "no_active_hooks", "channel_is_archived"): say(
            "Make a new incoming webhook, and give it as `url`."
        ),
    },
)


class Slack(Messenger):
    token: Text | None = OPTIONAL
    chat: Text | None = None
    """A channel's id. Without it each person gets a direct message."""
    app_token: Text | None = OPTIONAL
    """With this, clicks arrive over Socket Mode."""
    signing_secret: Text | None = OPTIONAL
    """With this, clicks arrive over HTTP."""
    url: Url | None = OPTIONAL
    """An incoming webhook, in place of all the above."""
    base_url: Url = "https://slack.com"

    identity = "slack"
    per_minute = 45
    gap = 1
    updates = "always"

    @property
    def account(self) -> object:
        return self.token or self.name

    @property
    def personal(self) -> bool:
        return not (self.chat or self.url)

    @property
    def buttons(self) -> bool:
        return bool(self.app_token or self.signing_secret)

    @property
    def listens(self) -> bool:
        return self.app_token is not None

    def fits(self, message: Message) -> bool:
        return all(len(blocks.escaped(paragraph)) <= 3000 for paragraph in message.paragraphs())

    def send(self, message: Message) -> str | None:
        body = blocks.message_body(message) | {"unfurl_links": False, "unfurl_media": False}
        if self.url:
            _check_hook(self.http.call("POST", self.url, json=body))
            return None
        sent = self._api("chat.postMessage", body | {"channel": self.chat or message.to})
        return f"{sent['channel']} {sent['ts']}"

    def update(self, reference: str, message: Message) -> None:
        channel, ts = reference.split()
        self._api("chat.update", blocks.message_body(message) | {"channel": channel, "ts": ts})

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        if not self.signing_secret:
            raise Forged("this channel has no `signing_secret`")
        timestamp = request.headers.get("x-slack-request-timestamp", "")
        expected = signature(self.signing_secret, timestamp, request.body)
        require_same(request.headers.get("x-slack-signature"), expected)
        require_fresh(timestamp)
        payload = parse_qs(request.body.decode()).get("payload", ["{}"])[0]
        return self._on_click(json.loads(payload), handler)

    def listen(self, handler: CallbackHandler, socket: WebSocket) -> None:
        # Not with `slack-sdk`: its own client only logs a refused handshake, drops a message that
        # comes in fragments, ignores NO_PROXY, and takes seconds to stop.
        def serve(frame: dict[str, Any]) -> None:
            reply = self._on_click(frame.get("payload") or {}, handler)
            socket.send(json.dumps({"envelope_id": frame["envelope_id"]}))
            handler.run_logged(reply.after)

        socket.open(self._api("apps.connections.open", {}, self.app_token)["url"])
        for frame in map(json.loads, socket.frames()):
            if frame["type"] == "hello":
                socket.ready()
            elif frame["type"] == "disconnect":
                if frame.get("reason") == "link_disabled":
                    raise _CODES.failure(frame["reason"], None)
                return
            elif "envelope_id" in frame:
                # One that fails is not acknowledged, which Slack shows to the one who clicked.
                handler.run_logged(partial(serve, frame))

    def _on_click(self, payload: dict[str, Any], handler: CallbackHandler) -> Reply:
        pressed = payload["actions"][0] if payload.get("type") == "block_actions" else {}
        if pressed.get("action_id") not in ("approve", "reject"):  # Slack reports links too.
            return Reply()
        user, home = payload["user"]["id"], payload["user"].get("team_id")
        # A shared channel has people from other companies, whose ids are not ours to trust.
        ours = payload.get("enterprise") or home in (None, payload["team"]["id"])
        id, card = f"{user} {pressed['action_ts']}", pressed["value"]
        answer = handler.click(Click(id, card, pressed["action_id"], [user] if ours else []))
        if answer.decided:
            return Reply()
        note = {
            "channel": payload["channel"]["id"],
            "user": user,
            "text": blocks.escaped(answer.text),
        }
        return Reply(after=partial(self._api, "chat.postEphemeral", note))

    def _api(self, method: str, body: dict[str, Any], token: str | None = None) -> dict[str, Any]:
        headers = {
            "Authorization": f"Bearer {token or self.token}",
            "Content-Type": "application/json; charset=utf-8",
        }
        url = f"{self.base_url.rstrip('/')}/api/{method}"
        response = self.http.call("POST", url, json=body, headers=headers)
        if not (answer := response.json("ok"))["ok"]:
            raise _CODES.failure(answer.get("error"), None, response.status, response.wait)
        return answer

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.token) == bool(self.url):
            raise mistake("give either `token`, an app's bot token, or `url`, an incoming webhook.")
        if self.url and (self.buttons or self.chat):
            raise mistake(
                "an incoming webhook takes only `url`. For buttons, give `token` instead."
            )
        return self


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return (
        "v0=" + hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    )


def _check_hook(response: Response) -> None:
    """An incoming webhook names its error in plain text."""
    if response.status >= 400 and re.fullmatch(rb"[a-z_]{1,60}", response.content):
        raise _CODES.failure(response.content.decode(), None, response.status, response.wait)
    response.check()
