"""The work of an approval channel: start an instance, fetch its result, or withdraw it."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation

from signoff._channels.channel import Approvals, Form, Instance, Signer
from signoff._channels.composing import shown
from signoff._channels.context import ChannelContext
from signoff._channels.delivery import handovers, queue
from signoff._channels.delivery.handovers import Decider, HandoverRow, Task
from signoff._channels.logs import log_delivery_error
from signoff._core import values
from signoff._display.records import masked

_CLOCK_SKEW = 300


def work(context: ChannelContext, channel: Approvals, owner: str) -> bool:
    service, spec = context.service, context.specs[channel.name]
    if not service.peek(handovers.has_work, spec):
        return False
    if task := service.write(handovers.take, spec, owner, channel.poll_every):
        job = {"hand_over": _hand_over, "withdraw": _withdraw, "poll": _poll}[task.job]
        try:
            job(context, channel, task)
        except Exception as error:
            service.write(handovers.fail, task, log_delivery_error(channel, error))
    return True


def record_result(
    context: ChannelContext, channel: Approvals, handover: HandoverRow, instance: Instance
) -> None:
    """Record an instance's result, if it has one. The caller has verified where it came from."""
    if instance.status == "pending":
        return
    approved = instance.status == "approved"
    if instance.status == "withdrawn":
        context.service.write(handovers.abandon, handover, "It was withdrawn there.")
    elif approved and not _is_as_sent(handover, instance):
        why = "What was approved there is not what was sent. Make the form's fields read-only."
        context.service.write(handovers.abandon, handover, why)
    else:
        deciders = [_decider(context, channel, signer) for signer in instance.signers]
        if approved and channel.listed_only:
            deciders = [each for each in deciders if each.name in context.settings.people]
        elif not approved and not deciders:  # A rule of that system rejected it.
            deciders = [Decider(channel.name, "", False)]
        spec = context.specs[channel.name]
        context.service.write(handovers.conclude, spec, handover, approved, deciders)


def _hand_over(context: ChannelContext, channel: Approvals, task: Task) -> None:
    handover = task.handover
    instance = None if channel.keeps_id else _instance_id(channel, handover)
    if instance is None:
        form = _form(context, channel, task)
        hashes = {label: _hash(value) for label, value in form.fields.items()}
        context.service.write(
            handovers.note_form, form.id, hashes, form.id if channel.keeps_id else None
        )
        instance = channel.create(form)
    every = channel.poll_every if channel.fetches else None
    context.service.write(handovers.succeed, task, instance, every)


def _withdraw(context: ChannelContext, channel: Approvals, task: Task) -> None:
    instance, review = _instance_id(channel, task.handover), task.snapshot.review
    # Feishu would put an instance that is already approved back in progress.
    check_first = channel.fetches and not channel.keeps_id
    if instance is None or (check_first and channel.fetch(instance).status != "pending"):
        context.service.write(queue.succeed, channel.name, task.deliveries, "skipped")
    elif channel.withdraw(instance, "edited" if review.status == "pending" else review.status):
        context.service.write(queue.succeed, channel.name, task.deliveries)
    else:
        note = f"Withdraw instance {instance} by hand. Its result will be ignored."
        context.service.write(queue.succeed, channel.name, task.deliveries, "skipped", note)


def _poll(context: ChannelContext, channel: Approvals, task: Task) -> None:
    if task.handover.instance and channel.fetches:
        record_result(context, channel, task.handover, channel.fetch(task.handover.instance))
        context.service.write(queue.succeed, channel.name, [])


def _instance_id(channel: Approvals, handover: HandoverRow) -> str | None:
    """The instance's id. If an attempt's answer was lost, the vendor is searched for it."""
    if handover.instance or handover.form is None:
        return handover.instance
    return channel.find(handover.id, handover.created_at.timestamp() - _CLOCK_SKEW)


def _form(context: ChannelContext, channel: Approvals, task: Task) -> Form:
    id, snapshot = task.handover.id, task.snapshot
    review = masked(snapshot.review)
    message = context.composer(channel).form(snapshot, id).fitted(channel.fits)
    fields = {channel.field: message.text()}
    for label, name in channel.arguments.items():
        if (value := review.args.get(name)) is not None:
            # A decimal is stored as text, and a field for numbers would not take its quotes.
            fields[label] = shown(value) if _number(value) is None else value
    about = {"run_id", "agent", "kind", "tool", "args", "result", "reason", "expires_at"}
    data = review.model_dump(mode="json", include={*about, "said_since"})
    data |= {"review_id": review.id, "requested_by": snapshot.requested_by, "url": message.link}
    data["digest"] = task.handover.digest
    return Form(id, message, fields, data)


def _is_as_sent(handover: HandoverRow, instance: Instance) -> bool:
    if instance.fields is None:
        return instance.digest == handover.digest
    sent = handover.form or {}
    return all(_hash(instance.fields.get(label, "")) == hash for label, hash in sent.items())


def _hash(value: str) -> str:
    """A hash that ignores whitespace and number format, since a vendor may change those."""
    number = _number(value)
    return values.fingerprint(" ".join(value.split()) if number is None else str(number))


def _number(value: object) -> Decimal | None:
    with suppress(InvalidOperation):
        if isinstance(value, str) and len(value) < 28 and value.strip("-.0123456789") == "":
            return Decimal(value).normalize()
    return None


def _decider(context: ChannelContext, channel: Approvals, signer: Signer) -> Decider:
    comment = values.shorten(signer.comment, 2000)
    if name := context.settings.name_of(signer.user, channel):
        return Decider(name, comment, True)
    if channel.names_people:
        return Decider(signer.user[0], comment, True)
    return Decider(f"{channel.identity}:{channel.plain_id(signer.user[0])}", comment, False)
