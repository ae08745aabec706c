"""One round of a channel's work. No transaction is open while a vendor is called."""

from typing import Any

from signoff._channels import approving
from signoff._channels.channel import Approvals, Channel, Feed, Messenger
from signoff._channels.delivery import cards, feeds, messages, queue
from signoff._channels.failures import Failure
from signoff._channels.hub import Hub, log, logged, setback
from signoff._channels.message import Message
from signoff._core.translatable import say


def work(hub: Hub, channel: Channel, owner: str) -> bool:
    """Make one attempt for each reader who is due one, and say whether any was."""
    if isinstance(channel, Approvals):
        return approving.work(hub, channel, owner)
    due = hub.service.peek(queue.ready_recipients, hub.outlets[channel.name])
    for person in due:
        if isinstance(channel, Feed):
            _post(hub, channel, owner)
        elif isinstance(channel, Messenger):
            _tell(hub, channel, owner, person)
    return bool(due)


def _post(hub: Hub, channel: Feed, owner: str) -> None:
    if not (item := hub.service.write(feeds.take, hub.outlets[channel.name], owner)):
        return
    try:
        channel.post(item.id, _payload(item, hub.url))
    except Exception as error:
        hub.service.write(queue.fail, channel.name, [item.id], logged(channel, error))
    else:
        hub.service.write(queue.succeed, channel.name, [item.id])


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


def _tell(hub: Hub, channel: Messenger, owner: str, person: str) -> None:
    outgoing = hub.service.write(messages.take, hub.outlets[channel.name], owner, person)
    if outgoing is None:
        return
    try:
        reference = _deliver(hub, channel, outgoing)
    except Exception as error:
        hub.service.write(messages.fail, channel.name, outgoing, logged(channel, error))
    else:
        hub.service.write(messages.succeed, channel.name, outgoing, reference)


def _deliver(
    hub: Hub, channel: Messenger, outgoing: messages.Single | messages.Digest
) -> str | None:
    composer, reference = hub.composer(channel, outgoing.person), None
    if isinstance(outgoing, messages.Digest):
        message = composer.digest(outgoing.id, outgoing.waiting, outgoing.closed)
        responsible = outgoing.responsible
    else:
        snapshot, reference = outgoing.snapshot, outgoing.reference
        message = composer.review(
            snapshot, outgoing.id, buttons=channel.buttons, token=outgoing.token
        )
        responsible = snapshot.responsible
    message = hub.addressed(channel, message, responsible, outgoing.person, outgoing.email)
    if channel.personal and not message.to:
        raise Failure(
            say("{person} has no id here. Give it under `people`.", person=outgoing.person)
        )
    if message.buttons:
        hub.service.write(cards.set_decides, outgoing.id, True)
    try:
        return _show(channel, message, reference)
    except Failure as failure:
        if failure.code not in channel.content_refusals:
            raise
        why = setback(channel, failure).text
        log.info("Channel %s: %r It gets the link alone.", channel.name, why)
    hub.service.write(cards.set_decides, outgoing.id, False)
    return _show(channel, message.link_alone(), reference)


def _show(channel: Messenger, message: Message, reference: str | None) -> str | None:
    if reference is None:
        return channel.send(message)
    channel.update(reference, message)
    return reference
