"""A WeCom app: its API and its callbacks."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any
from xml.etree.ElementTree import Element

from signoff._channels.channel import CallbackHandler, Channel, Click, Reply, Request
from signoff._channels.failures import ErrorCodes, Forged
from signoff._channels.options import HIDDEN, Text, Url
from signoff._channels.transport.ciphers import AesKey, Envelope
from signoff._channels.transport.http import AccessToken, Response
from signoff._channels.transport.signing import require_fresh
from signoff._core.translatable import say

CODES = ErrorCodes(
    "WeCom",
    retryable={-1: 0, 301057: 0, 45009: 60, 45033: 1},
    expired=(40014, 42001),
    advice={
        (40001, 40013, 40056): say("Check `corp_id`, `secret` and `agent_id`."),
        (60020,): say("Add this server's address to the app's trusted IPs."),
        (48002, 60011, 81013, 82001): say(
            "Check the person's id, and that the app is visible to them."
        ),
        (93000,): say("Check the key in `url`, and that the bot is still in its group."),
        (301025, 301026): say("Check `template` and `originator`."),
        (301055,): say("List this app among those that may call the Approval app's API."),
    },
)


class App(Channel):
    corp_id: Text
    agent_id: int
    secret: Text = HIDDEN
    callback_token: Text = HIDDEN
    aes_key: AesKey = HIDDEN
    base_url: Url = "https://qyapi.weixin.qq.com"

    identity = "wecom"

    @property
    def account(self) -> object:
        return "wecom", self.corp_id, self.agent_id

    def plain_id(self, id: str) -> str:
        return id.lower()

    def packages(self) -> Sequence[str]:
        return ["defusedxml"]

    def api(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return self.token.use(
            lambda token: self._call("POST", path, params={"access_token": token}, json=body)
        )

    @cached_property
    def token(self) -> AccessToken:
        def fetch() -> tuple[str, float]:
            keys = {"corpid": self.corp_id, "corpsecret": self.secret}
            found = self._call("GET", "gettoken", params=keys)
            return found["access_token"], found["expires_in"]

        return AccessToken(fetch, CODES.expired)

    def secrets(self) -> Iterator[str]:
        yield from filter(None, [*super().secrets(), self.token.value])

    def send_text(self, user: str, text: str) -> None:
        text_message = {"msgtype": "text", "text": {"content": text}}
        self.api("message/send", {"touser": user, "agentid": self.agent_id} | text_message)

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        query, probe = request.query, request.method == "GET"
        sealed = query.get("echostr") if probe else _xml(request.body).findtext("Encrypt")
        signature, at, nonce = (query.get(n, "") for n in ("msg_signature", "timestamp", "nonce"))
        envelope = Envelope(self.callback_token, self.aes_key, self.corp_id)
        # A plus sign that was not escaped in the query arrives as a space.
        plain = envelope.open(signature, at, nonce, (sealed or "").replace(" ", "+"))
        require_fresh(at)
        if probe:
            return Reply(plain.decode())
        event = _xml(plain)

        def field(path: str) -> str:
            return event.findtext(path, "")

        if field("Event") == "sys_approval_change" and field("ApprovalInfo/SpStatus") != "1":
            handler.instance_changed(field("ApprovalInfo/SpNoStr") or field("ApprovalInfo/SpNo"))
        if field("Event") != "template_card_event":
            return Reply()
        user, card, action = field("FromUserName"), field("TaskId"), field("EventKey")
        id = f"{user} {field('CreateTime')} {card} {action}"  # WeCom gives its events no id.
        answer = handler.click(Click(id, card, action, [user]))
        # The card can change only once, when the review closes. Other answers go as a message.
        ended = answer.decided and answer.card and answer.card.tone != "open"
        return Reply(after=None if ended else partial(self.send_text, user, answer.text))

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        url = f"{self.base_url.rstrip('/')}/cgi-bin/{path}"
        return checked(self.http.call(method, url, **options))


def checked(response: Response) -> dict[str, Any]:
    if (body := response.json("errcode"))["errcode"] != 0:
        raise CODES.failure(body["errcode"], body.get("errmsg"), response.status)
    return body


def _xml(data: bytes) -> Element:
    from defusedxml import ElementTree

    try:
        return ElementTree.fromstring(data, forbid_dtd=True)
    except (ValueError, LookupError, ElementTree.ParseError):
        raise Forged("it is not plain XML") from None
