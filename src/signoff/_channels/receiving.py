"""What becomes of a callback once its channel has verified it."""

from collections.abc import Callable

from signoff._channels import approving
from signoff._channels.channel import Answer, Approvals, Channel, Click, Instance, Messenger
from signoff._channels.delivery import clicks, handovers, health
from signoff._channels.hub import Hub, log, logged
from signoff._channels.language import translate
from signoff._core import values
from signoff._core.errors import NotFound
from signoff._display.translations import N_

_ANSWERS = {
    "recorded": N_("Your answer is recorded."),
    "unknown": N_("Signoff does not know this card."),
    "repeated": N_("This click has come before, and changes nothing."),
    "stranger": N_("Signoff does not know you as a reviewer of this. Ask an admin."),
    "closed": N_("This review is already closed."),
    "outdated": N_("This card is out of date. Open the review to decide."),
    "requester": N_("You requested this run, so someone else must review it."),
    "counted": N_("Your approval is already counted."),
    "group": N_("This waits for a group that you are not in."),
}
_FORBIDDEN = N_("You may not decide this review.")
_KNOWN = N_("Your id is `{user}`, and Signoff knows you as {name}.")
_UNKNOWN = N_(
    "Your id is `{user}`. To review here, ask an admin to put it under `people` in the settings."
)
_GROUP = N_("This group's id, for the channel's `chat` setting, is `{chat}`.")


class Reception:
    """The `Desk` of one channel. It serves the other channels of the same app too."""

    def __init__(self, hub: Hub, channel: Channel) -> None:
        self._hub, self._channel = hub, channel
        self._kin = {n: each for n, each in hub.channels.items() if each.account == channel.account}

    def click(self, click: Click) -> Answer:
        hub, settings = self._hub, self._hub.settings
        who = {name: settings.name_of(click.user, each) for name, each in self._kin.items()}
        outcome = clicks.Outcome("unknown")
        if click.action in ("approve", "reject"):
            outcome = hub.service.write(clicks.click, click.id, click.card, click.action, who)  # type: ignore[arg-type]
        if outcome.code == "stranger":  # An admin needs the id to put under `people`.
            log.info("Channel %s: a click by %r decided nothing.", self._channel.name, click.user)
        words = _ANSWERS.get(outcome.code, _FORBIDDEN)
        card, snapshot = outcome.card, outcome.snapshot
        if not (card and snapshot and isinstance(channel := self._kin[card.channel], Messenger)):
            return Answer(False, translate(settings.language, words))
        message = hub.composer(channel, card.person).review(snapshot, card.id, buttons=card.decides)
        return Answer(
            outcome.code == "recorded",
            translate(settings.language_of(channel, who[card.channel] or ""), words),
            hub.addressed(channel, message, snapshot.responsible, card.person),
        )

    def greet(self, user: str, chat: str | None) -> str:
        """The ids that the settings need, which a vendor may show nowhere but in a message."""
        hub, channel = self._hub, self._channel
        assert isinstance(channel, Messenger)
        name = hub.settings.name_of([user], channel)
        if name or chat:  # WeCom refuses cards until this moment, so those that wait can go now.
            hub.service.write(health.resume, hub.outlets[channel.name])
        language = hub.settings.language_of(channel, name or "")
        lines = [_KNOWN if name else _UNKNOWN, *([_GROUP] if chat else [])]
        return "\n\n".join(
            translate(language, line, user=user, name=name, chat=chat) for line in lines
        )

    def changed(self, instance: str) -> None:
        instance = values.name(instance, "The instance's id")
        self._hub.service.write(handovers.poll_now, list(self._kin), instance)

    def concluded(self, id: str, instance: Instance) -> None:
        channel, id = self._channel, values.name(id, "The request's id")
        handover = self._hub.service.peek(handovers.get, channel.name, id)
        if handover is None or not isinstance(channel, Approvals):
            raise NotFound("No request has that id. Send back the `id` that the request had.")
        approving.settle(self._hub, channel, handover, instance)

    def later(self, work: Callable[[], object] | None) -> None:
        try:
            if work:
                work()
        except Exception as error:
            logged(self._channel, error)
