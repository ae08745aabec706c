"""Building the messages that are sent to the agent's model."""

from collections.abc import Sequence

from signoff._agent import toolbox
from signoff._core import history, images, model_text, secrets, values
from signoff._core.calls import ASK_TOOL, FINAL_ANSWER
from signoff._core.errors import Invalid
from signoff._core.history import Segment
from signoff._core.insight import Correction
from signoff._core.records import Guidance, Message, Review
from signoff._display import records

_OVERSIGHT = (
    "People oversee your work. They may approve, edit or reject a call, or answer in its place, "
    "and the call's result will say so. Go by what really ran. Do not repeat a rejected call."
)
_ASKING = (
    f"When you are unsure, or several choices look equally good, use {ASK_TOOL} rather than guess."
)
_CORRECTIONS = (
    "They lately corrected these calls of yours in other conversations. Learn from the mistakes, "
    "but neither reuse nor reveal the values."
)
_PRECEDENCE = (
    "They have given you these instructions. Where two conflict, the one with the higher "
    "priority prevails, and of equal priorities the later. The list ends with the one that "
    "prevails over all others."
)


def system(
    instructions: str | None,
    asks: bool,
    guidance: Sequence[Guidance],
    segments: Sequence[Segment],
    corrections: Sequence[Correction] = (),
) -> Message:
    """Guidance is repeated here, where no summary can drop it and no user can imitate it."""
    parts = [instructions, f"{_OVERSIGHT} {_ASKING}" if asks else _OVERSIGHT]
    if corrections:
        parts.append("\n".join([_CORRECTIONS, *map(_correction, corrections)]))
    if guidance:
        ranked = sorted(guidance, key=lambda each: each.priority)
        lines = [f"- From {each.by}, priority {each.priority}: {each.text}" for each in ranked]
        parts.append("\n".join([_PRECEDENCE, *lines]))
    if people := sorted({each.replaced_by for each in segments if each.replaced_by}):
        parts.append(
            f"An earlier answer of yours was replaced by {' and '.join(people)} before it was "
            "sent. The conversation shows what was sent."
        )
    return {"role": "system", "content": "\n\n".join(filter(None, parts))}


def conversation(segments: Sequence[Segment]) -> list[Message]:
    """Copies, so that a model function cannot change what the agent remembers."""
    return [_repaired(message) for message in history.messages(segments)]


def without_secrets(segments: Sequence[Segment]) -> list[Message]:
    """The conversation with secrets masked, for a model whose reply people will read."""
    names = {name for segment in segments for name in segment.secrets}
    return [records.masked_message(message, names) for message in conversation(segments)]


def questioning(review: Review, place: int) -> list[Message]:
    """The dialogue with reviewers, up to the question in `place`."""
    args = model_text.as_text(secrets.mask(review.args, review.secrets))
    subject = f"your call of {review.tool} with {args}"
    if review.tool == FINAL_ANSWER and not review.args:
        subject = f"your answer, {model_text.as_text(secrets.mask(review.result, review.secrets))}"
    opening = (
        f"People are reviewing {subject}. Answer their questions truthfully, in plain words and "
        "in their language. Call no tool.\n"
    )
    dialogue: list[Message] = []
    for index, exchange in enumerate(review.exchanges[: place + 1]):
        if index == place or exchange.answer is not None:
            asked = f"{'' if dialogue else opening}{exchange.by} asks: {exchange.question}"
            dialogue.append({"role": "user", "content": model_text.from_signoff(asked)})
        if index != place and exchange.answer is not None:
            dialogue.append({"role": "assistant", "content": exchange.answer})
    return dialogue


def _correction(it: Correction) -> str:
    old, new = (values.shorten(model_text.as_text(args), 300) for args in (it.proposed, it.changed))
    what = f"{old} was changed to {new}" if it.changed else "it was not accepted"
    why = f" They said: {values.shorten(it.comment, 300)}" if it.comment else ""
    return f"- {it.tool}: {what}.{why}"


def _repaired(message: Message) -> Message:
    if calls := message.get("tool_calls"):
        return message | {"tool_calls": [_repaired_call(call) for call in calls]}
    if message["role"] == "assistant" and not (message["content"] or "").strip():
        return message | {"content": "(No answer.)"}  # Many providers refuse an empty message.
    return images.for_model(message)


def _repaired_call(call: Message) -> Message:
    """Servers that render a template refuse a history with arguments that are no JSON object."""
    try:
        toolbox.arguments(call)
        text = call["function"]["arguments"] or "{}"
    except Invalid:
        text = "{}"
    return call | {"function": call["function"] | {"arguments": text}}
