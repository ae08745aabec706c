"""Acting on a callback once its channel has verified it."""

from collections.abc import Callable

from signoff._channels import approvals
from signoff._channels.channel import Answer, Approvals, Channel, Click, Instance, Messenger
from signoff._channels.context import ChannelContext
from signoff._channels.delivery import clicks, handovers, health
from signoff._channels.language import translate
from signoff._channels.logs import log, log_delivery_error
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
    "continued": N_("The user has written since. Open the review to read that and decide."),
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


class Receiver:
    """The `CallbackHandler` of a channel. It also serves other channels of the same vendor app."""

    def __init__(self, context: ChannelContext, channel: Channel) -> None:
        self._context, self._channel = context, channel
        self._same_app = {
            n: each for n, each in context.channels.items() if each.account == channel.account
        }

    def click(self, click: Click) -> Answer:
        context, settings = self._context, self._context.settings
        who = {name: settings.name_of(click.user, each) for name, each in self._same_app.items()}
        outcome = clicks.Outcome("unknown")
        if click.action in ("approve", "reject"):
            outcome = context.service.write(clicks.click, click.id, click.card, click.action, who)  # type: ignore[arg-type]
        if outcome.code == "stranger":  # An admin needs the id to put under `people`.
            log.info("Channel %s: a click by %r decided nothing.", self._channel.name, click.user)
        words = _ANSWERS.get(outcome.code, _FORBIDDEN)
        card, snapshot = outcome.card, outcome.snapshot
        if not (
            card and snapshot and isinstance(channel := self._same_app[card.channel], Messenger)
        ):
            return Answer(False, translate(settings.language, words))
        message = context.composer(channel, card.person).review(
            snapshot, card.id, buttons=card.decides
        )
        return Answer(
            outcome.code == "recorded",
            translate(settings.language_of(channel, who[card.channel] or ""), words),
            context.addressed(channel, message, snapshot.responsible, card.person),
        )

    def greet(self, user: str, chat: str | None) -> str:
        """Reply with the ids that the settings need, since a vendor may show them nowhere else."""
        context, channel = self._context, self._channel
        assert isinstance(channel, Messenger)
        name = context.settings.name_of([user], channel)
        if name or chat:  # WeCom refuses cards until someone has written, so retry them now.
            context.service.write(health.resume, context.specs[channel.name])
        language = context.settings.language_of(channel, name or "")
        lines = [_KNOWN if name else _UNKNOWN, *([_GROUP] if chat else [])]
        return "\n\n".join(
            translate(language, line, user=user, name=name, chat=chat) for line in lines
        )

    def instance_changed(self, instance: str) -> None:
        instance = values.name(instance, "The instance's id")
        self._context.service.write(handovers.poll_now, list(self._same_app), instance)

    def instance_decided(self, id: str, instance: Instance) -> None:
        channel, id = self._channel, values.name(id, "The request's id")
        handover = self._context.service.peek(handovers.get, channel.name, id)
        if handover is None or not isinstance(channel, Approvals):
            raise NotFound("No request has that id. Send back the `id` that the request had.")
        approvals.record_result(self._context, channel, handover, instance)

    def run_logged(self, work: Callable[[], object] | None) -> None:
        try:
            if work:
                work()
        except Exception as error:
            log_delivery_error(self._channel, error)
