"""Making the attempts that are due for a channel. No transaction is open during a vendor call."""

from typing import Any

from signoff._channels import approvals
from signoff._channels.channel import Approvals, Channel, Feed, Messenger
from signoff._channels.context import ChannelContext
from signoff._channels.delivery import cards, feeds, messages, queue
from signoff._channels.failures import Failure
from signoff._channels.logs import delivery_error, log, log_delivery_error
from signoff._channels.message import Message
from signoff._core.translatable import say


def work(context: ChannelContext, channel: Channel, owner: str) -> bool:
    """Make one attempt for each recipient who has something due. Returns whether anyone had."""
    if isinstance(channel, Approvals):
        return approvals.work(context, channel, owner)
    due = context.service.peek(queue.ready_recipients, context.specs[channel.name])
    for person in due:
        if isinstance(channel, Feed):
            _post(context, channel, owner)
        elif isinstance(channel, Messenger):
            _notify(context, channel, owner, person)
    return bool(due)


def _post(context: ChannelContext, channel: Feed, owner: str) -> None:
    if not (item := context.service.write(feeds.take, context.specs[channel.name], owner)):
        return
    try:
        channel.post(item.id, _payload(item, context.url))
    except Exception as error:
        context.service.write(
            queue.fail, channel.name, [item.id], log_delivery_error(channel, error)
        )
    else:
        context.service.write(queue.succeed, channel.name, [item.id])


def _payload(item: feeds.Item, url: str) -> dict[str, Any]:
    event = item.event
    data = {"run_id": event.run_id, "number": event.number, "by": event.by, "step": event.step}
    if event.review_id:
        data |= {"review_id": event.review_id, "url": f"{url}/reviews/{event.review_id}"}
    return {
        "type": event.type,
        "timestamp": event.at.isoformat(),
        "data": event.data | item.about | data,
    }


def _notify(context: ChannelContext, channel: Messenger, owner: str, person: str) -> None:
    outgoing = context.service.write(messages.take, context.specs[channel.name], owner, person)
    if outgoing is None:
        return
    try:
        reference = _deliver(context, channel, outgoing)
    except Exception as error:
        context.service.write(
            messages.fail, channel.name, outgoing, log_delivery_error(channel, error)
        )
    else:
        context.service.write(messages.succeed, channel.name, outgoing, reference)


def _deliver(
    context: ChannelContext, channel: Messenger, outgoing: messages.Single | messages.Digest
) -> str | None:
    """Write and send a message, and return the vendor's reference to it."""
    composer, reference = context.composer(channel, outgoing.person), None
    if isinstance(outgoing, messages.Digest):
        message = composer.digest(outgoing.id, outgoing.waiting, outgoing.closed)
        responsible = outgoing.responsible
    else:
        snapshot, reference = outgoing.snapshot, outgoing.reference
        message = composer.review(
            snapshot, outgoing.id, buttons=channel.buttons, token=outgoing.token
        )
        responsible = snapshot.responsible
    message = context.addressed(channel, message, responsible, outgoing.person, outgoing.email)
    if channel.personal and not message.to:
        raise Failure(
            say("{person} has no id here. Give it under `people`.", person=outgoing.person)
        )
    if message.buttons:
        context.service.write(cards.set_decides, outgoing.id, True)
    try:
        return _send_or_update(channel, message, reference)
    except Failure as failure:
        if failure.code not in channel.content_refusals:
            raise
        why = delivery_error(channel, failure).text
        log.info("Channel %s: %r It gets the link alone.", channel.name, why)
    context.service.write(cards.set_decides, outgoing.id, False)
    return _send_or_update(channel, message.link_alone(), reference)


def _send_or_update(channel: Messenger, message: Message, reference: str | None) -> str | None:
    if reference is None:
        return channel.send(message)
    channel.update(reference, message)
    return reference
