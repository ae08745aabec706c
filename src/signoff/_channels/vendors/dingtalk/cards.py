"""DingTalk's interactive cards. Clicks come only over Stream, as HTTP callbacks are unsigned."""

from typing import Any

from signoff._channels.channel import Messenger
from signoff._channels.failures import Failure
from signoff._channels.message import Message
from signoff._channels.options import Text
from signoff._channels.vendors.dingtalk.app import CLICKS, MESSAGES, App, variables
from signoff._core.translatable import say


class DingTalkCards(App, Messenger):
    template: Text
    chat: Text | None = None
    """A group's `openConversationId`. Without it each person gets a card."""

    per_minute = 60
    updates = "always"
    content_refusals = ("param.contentUnsafe",)

    @property
    def subscriptions(self) -> list[dict[str, str]]:
        # Each message goes to just one of an app's connections, which may be another program's.
        # So subscribe to them only while `chat` is unset, when the bot must tell a group its id.
        return [CLICKS] if self.chat else [CLICKS, MESSAGES]

    @property
    def personal(self) -> bool:
        return self.chat is None

    @property
    def buttons(self) -> bool:
        return True

    @property
    def listens(self) -> bool:
        return True

    def fits(self, message: Message) -> bool:
        return all(len(value.encode()) <= 1000 for value in variables(message).values())

    def send(self, message: Message) -> str:
        card = {
            "cardTemplateId": self.template,
            "outTrackId": message.id,
            "callbackType": "STREAM",
            "userIdType": 1,
            "cardData": {"cardParamMap": variables(message)},
        }
        try:
            answer = self.api(
                "POST", "card/instances/createAndDeliver", json=card | self._space(message)
            )
        except Failure as failure:
            if failure.code != "param.cardAlreadyExist":
                raise
            # An earlier attempt made the card, but may not have delivered it.
            space = {k: v for k, v in self._space(message).items() if "SpaceModel" not in k}
            again = {"outTrackId": message.id, "userIdType": 1} | space
            answer = self.api("POST", "card/instances/deliver", json=again)
        result = answer["result"]
        for each in result if isinstance(result, list) else result["deliverResults"]:
            if not each.get("success"):
                raise Failure(
                    say(
                        "DingTalk did not deliver the card ({why}). Check `chat` or the "
                        "person's id, and that the app's bot can reach them.",
                        why=str(each.get("errorMsg")),
                    )
                )
        return message.id

    def update(self, reference: str, message: Message) -> None:
        change = {
            "outTrackId": reference,
            "userIdType": 1,
            "cardData": {"cardParamMap": variables(message)},
            "cardUpdateOptions": {"updateCardDataByKey": True},
        }
        self.api("PUT", "card/instances", json=change)

    def _space(self, message: Message) -> dict[str, Any]:
        if self.chat is None:
            return {
                "openSpaceId": f"dtv1.card//IM_ROBOT.{message.to}",
                "imRobotOpenSpaceModel": {"supportForward": False},
                "imRobotOpenDeliverModel": {"spaceType": "IM_ROBOT"},
            }
        mentions = {user: user for user in message.mentions}
        return {
            "openSpaceId": f"dtv1.card//IM_GROUP.{self.chat}",
            "imGroupOpenSpaceModel": {"supportForward": False},
            "imGroupOpenDeliverModel": {"robotCode": self.client_id, "atUserIds": mentions},
        }
