"""The work of an approval channel: start an instance, fetch its result, or withdraw it."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from signoff._channels.channel import Approvals, Form, Instance, Signer
from signoff._channels.composing import shown
from signoff._channels.delivery import handovers, queue
from signoff._channels.delivery.handovers import Decider, HandoverRow, Task
from signoff._channels.hub import Hub, logged
from signoff._core import values
from signoff._display.records import masked

_CLOCKS_DIFFER = 300


def work(hub: Hub, channel: Approvals, owner: str) -> bool:
    service, outlet = hub.service, hub.outlets[channel.name]
    if not service.peek(handovers.has_work, outlet):
        return False
    if task := service.write(handovers.take, outlet, owner, channel.poll_every):
        job = {"hand_over": _hand_over, "withdraw": _withdraw, "poll": _poll}[task.job]
        try:
            job(hub, channel, task)
        except Exception as error:
            service.write(handovers.fail, task, logged(channel, error))
    return True


def settle(hub: Hub, channel: Approvals, handover: HandoverRow, instance: Instance) -> None:
    """Act on how an instance stands, which the caller has from the system itself."""
    if instance.status == "pending":
        return
    approved = instance.status == "approved"
    if instance.status == "withdrawn":
        hub.service.write(handovers.abandon, handover, "It was withdrawn there.")
    elif approved and not _is_as_sent(handover, instance):
        why = "What was approved there is not what was sent. Make the form's fields read-only."
        hub.service.write(handovers.abandon, handover, why)
    else:
        deciders = [_decider(hub, channel, signer) for signer in instance.signers]
        if approved and channel.listed_only:
            deciders = [each for each in deciders if each.name in hub.settings.people]
        elif not approved and not deciders:  # A rule of that system rejected it.
            deciders = [Decider(channel.name, "", False)]
        outlet = hub.outlets[channel.name]
        hub.service.write(handovers.conclude, outlet, handover, approved, deciders)


def _hand_over(hub: Hub, channel: Approvals, task: Task) -> None:
    handover = task.handover
    instance = None if channel.keeps_id else _instance(channel, handover)
    if instance is None:
        form = _form(hub, channel, task)
        hashes = {label: _hash(value) for label, value in form.fields.items()}
        hub.service.write(
            handovers.note_form, form.id, hashes, form.id if channel.keeps_id else None
        )
        instance = channel.create(form)
    every = channel.poll_every if channel.fetches else None
    hub.service.write(handovers.succeed, task, instance, every)


def _withdraw(hub: Hub, channel: Approvals, task: Task) -> None:
    instance, review = _instance(channel, task.handover), task.snapshot.review
    # Feishu would put an instance that is already approved back in progress.
    asks = channel.fetches and not channel.keeps_id
    if instance is None or (asks and channel.fetch(instance).status != "pending"):
        hub.service.write(queue.succeed, channel.name, task.deliveries, "skipped")
    elif channel.withdraw(instance, "edited" if review.status == "pending" else review.status):
        hub.service.write(queue.succeed, channel.name, task.deliveries)
    else:
        note = f"Withdraw instance {instance} by hand. Its result will be ignored."
        hub.service.write(queue.succeed, channel.name, task.deliveries, "skipped", note)


def _poll(hub: Hub, channel: Approvals, task: Task) -> None:
    if task.handover.instance and channel.fetches:
        settle(hub, channel, task.handover, channel.fetch(task.handover.instance))
        hub.service.write(queue.succeed, channel.name, [])


def _instance(channel: Approvals, handover: HandoverRow) -> str | None:
    if handover.instance or handover.form is None:
        return handover.instance
    return channel.find(handover.id, handover.created_at.timestamp() - _CLOCKS_DIFFER)


def _form(hub: Hub, channel: Approvals, task: Task) -> Form:
    id, snapshot = task.handover.id, task.snapshot
    review = masked(snapshot.review)
    message = hub.composer(channel).form(snapshot, id).fitted(channel.fits)
    fields = {channel.field: message.text()}
    for label, name in channel.arguments.items():
        if (value := review.args.get(name)) is not None:
            # A decimal is stored as text, and a field for numbers would not take its quotes.
            fields[label] = shown(value) if _number(value) is None else value
    about = {"run_id", "agent", "kind", "tool", "args", "result", "reason", "expires_at"}
    data = review.model_dump(mode="json", include=about)
    data |= {"review_id": review.id, "requested_by": snapshot.requested_by, "url": message.link}
    data["digest"] = task.handover.digest
    return Form(id, message, fields, data)


def _is_as_sent(handover: HandoverRow, instance: Instance) -> bool:
    if instance.fields is None:
        return instance.digest == handover.digest
    sent = handover.form or {}
    return all(_hash(instance.fields.get(label, "")) == hash for label, hash in sent.items())


def _hash(value: str) -> str:
    """A vendor may give back other line ends, or 1500.00 for 1500."""
    number = _number(value)
    return values.fingerprint(" ".join(value.split()) if number is None else str(number))


def _number(value: object) -> Decimal | None:
    with suppress(InvalidOperation):
        if isinstance(value, str) and len(value) < 28 and value.strip("-.0123456789") == "":
            return Decimal(value).normalize()
    return None


def _decider(hub: Hub, channel: Approvals, signer: Signer) -> Decider:
    comment = values.shorten(signer.comment, 2000)
    if name := hub.settings.name_of(signer.user, channel):
        return Decider(name, comment, True)
    if channel.names_people:
        return Decider(signer.user[0], comment, True)
    return Decider(f"{channel.identity}:{channel.plain_id(signer.user[0])}", comment, False)
