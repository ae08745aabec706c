"""One round of a channel's work. No transaction is open while a vendor is called."""

from typing import Any

from signoff._channels import approving
from signoff._channels.channel import Approvals, Channel, Feed, Messenger
from signoff._channels.delivery import feeds, messages, queue
from signoff._channels.failures import Failure
from signoff._channels.hub import Hub, log, logged, setback
from signoff._channels.message import Message
from signoff._core.translatable import say


def work(hub: Hub, channel: Channel, owner: str) -> bool:
    """Make one attempt for each reader who is due one, and say whether any was."""
    if isinstance(channel, Approvals):
        return approving.work(hub, channel, owner)
    due = hub.service.peek(queue.ready, hub.outlets[channel.name])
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
    errand = hub.service.write(messages.take, hub.outlets[channel.name], owner, person)
    if errand is None:
        return
    try:
        reference = _deliver(hub, channel, errand)
    except Exception as error:
        hub.service.write(messages.refused, channel.name, errand, logged(channel, error))
    else:
        hub.service.write(messages.arrived, channel.name, errand, reference)


def _deliver(hub: Hub, channel: Messenger, errand: messages.Single | messages.Digest) -> str | None:
    composer, reference = hub.composer(channel, errand.person), None
    if isinstance(errand, messages.Digest):
        message = composer.digest(errand.id, errand.waiting, errand.closed)
        responsible = errand.responsible
    else:
        brief, reference = errand.brief, errand.reference
        message = composer.review(brief, errand.id, buttons=channel.buttons, token=errand.token)
        responsible = brief.responsible
    message = hub.addressed(channel, message, responsible, errand.person, errand.email)
    if channel.personal and not message.to:
        raise Failure(say("{person} has no id here. Give it under `people`.", person=errand.person))
    if message.buttons:
        hub.service.write(messages.arm, errand.id)
    try:
        return _show(channel, message, reference)
    except Failure as failure:
        if failure.code not in channel.content_refusals:
            raise
        why = setback(channel, failure).text
        log.info("Channel %s: %r It gets the link alone.", channel.name, why)
    hub.service.write(messages.disarm, errand.id)
    return _show(channel, message.link_alone(), reference)


def _show(channel: Messenger, message: Message, reference: str | None) -> str | None:
    if reference is None:
        return channel.send(message)
    channel.update(reference, message)
    return reference
