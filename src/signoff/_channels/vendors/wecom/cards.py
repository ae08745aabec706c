"""Template cards from a WeCom app, one for each person."""

from signoff._channels.channel import Messenger
from signoff._channels.failures import Failure
from signoff._channels.message import Message, no_mentions
from signoff._channels.vendors.wecom import card_layout
from signoff._channels.vendors.wecom.app import App
from signoff._core.translatable import say

_TASK_EXISTS, _CODE_SPENT = 42014, 60140


class WeComCards(App, Messenger):
    per_minute = 16  # WeCom silently drops messages beyond 1,000 an hour.
    updates = "at the end"  # Sending returns a code that allows a single change.

    @property
    def personal(self) -> bool:
        return True

    @property
    def buttons(self) -> bool:
        return True

    def fits(self, message: Message) -> bool:
        return len(message.shown_arguments) <= 160

    def send(self, message: Message) -> str | None:
        body = {
            "touser": message.to,
            "agentid": self.agent_id,
            "msgtype": "template_card",
            "template_card": card_layout.card(message, message.id),
        }
        try:
            answer = self.api("message/send", body)
        except Failure as failure:
            if failure.code == _TASK_EXISTS:  # An earlier attempt arrived after all.
                return None
            raise
        if answer.get("invaliduser") or answer.get("unlicenseduser"):
            raise Failure(
                say(
                    "WeCom cannot reach {id}. Check the id, and that they can see the app.",
                    id=message.to,
                )
            )
        return answer.get("response_code")

    def update(self, reference: str, message: Message) -> None:
        change = {
            "agentid": self.agent_id,
            "userids": [message.to],
            "response_code": reference,
            "template_card": card_layout.card(message, message.id),
        }
        try:
            self.api("message/update_template_card", change)
        except Failure as failure:
            if failure.code != _CODE_SPENT:  # It lasts for 72 hours.
                raise
            short = message.fitted(lambda shorter: len(shorter.text(no_mentions).encode()) <= 2048)
            self.send_text(message.to, short.text(no_mentions))
