"""What a user may see of their conversation. All that a browser reads from the store passes here.

A stored call has reviewers' names and comments, the policy's rules and its tool's exception. None
of those is copied: a call without a result gets a fixed sentence.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from signoff._chat import ids
from signoff._core import model_text, secrets, values
from signoff._core.calls import ASK_TOOL, Call, Watch
from signoff._core.conversations import Conversation, ConversationEntry, TurnState
from signoff._core.records import Review
from signoff._core.values import Args

Status = Literal[
    "confirm",
    "waiting",
    "running",
    "done",
    "answered",
    "declined",
    "withdrawn",
    "rejected",
    "expired",
    "cancelled",
    "failed",
]

_SENTENCES: dict[Status, str] = {
    "confirm": "Waiting for you to confirm.",
    "waiting": "Waiting for staff.",
    "running": "In progress.",
    "done": "Done.",
    "answered": "Staff answered in its place, so it did not run.",
    "declined": "You declined this, so it did not run.",
    "withdrawn": "This was withdrawn, so it did not run.",
    "rejected": "This was not allowed, so it did not run.",
    "expired": "Nobody decided in time, so this did not run.",
    "cancelled": "This was cancelled, so it did not run.",
    "failed": "This gave no result.",
}
NO_ANSWER = "The assistant could not answer."
CANNOT_CONFIRM = "The assistant's answer needs a confirmation that this chat cannot show."


@dataclass(frozen=True)
class UserMessage:
    id: str
    turn: str
    text: str
    images: list[str] = field(default_factory=list)
    """As URLs."""


@dataclass(frozen=True)
class Question:
    text: str
    options: list[Any] | None
    is_open: bool


@dataclass(frozen=True)
class Text:
    """The agent's words."""

    id: str
    turn: str
    text: str
    question: Question | None = None


@dataclass(frozen=True)
class Confirmation:
    id: str
    title: str | None
    parameters: dict[str, Any] | None
    expires_at: datetime | None


@dataclass(frozen=True)
class ShownCall:
    id: str
    turn: str
    tool: str
    args: Args
    status: Status
    result: Any = None
    confirmation: Confirmation | None = None

    @property
    def sentence(self) -> str:
        return _SENTENCES[self.status]


Item = UserMessage | Text | ShownCall


@dataclass(frozen=True)
class Chat:
    items: list[Item]
    turns: list[TurnState]
    watches: list[Watch]
    reviews: dict[str, Review]
    """By the id of their call or question. They are for deciding, and never for a browser."""

    @property
    def calls(self) -> dict[str, ShownCall]:
        return {item.id: item for item in self.items if isinstance(item, ShownCall)}

    @property
    def open_question(self) -> Text | None:
        """The one that a message would answer: the first of the turn that asked last."""
        asked = [e for e in self.items if isinstance(e, Text) and e.question and e.question.is_open]
        return next((e for e in asked if e.turn == asked[-1].turn), None)

    @property
    def is_open(self) -> bool:
        """Whether anything can change without a new message."""
        return any(_is_open(turn) for turn in self.turns)

    @property
    def is_working(self) -> bool:
        return any(each.busy or each.due or each.status == "running" for each in self.turns)

    @property
    def is_waiting(self) -> bool:
        """Whether it waits for anyone but its user."""
        if self.is_working or any(turn.status == "held" for turn in self.turns):
            return True
        if any(call.status == "waiting" for call in self.calls.values()):
            return True
        asked = {id for id, review in self.reviews.items() if review.for_requester}
        with_user = {item.turn for item in self.items if item.id in asked}
        with_user |= {turn.id for turn in self.turns if turn.answer_for_requester}
        return any(_is_open(turn) and turn.id not in with_user for turn in self.turns)

    @property
    def cursor(self) -> str:
        """Changes whenever what the user sees does."""
        states = [
            (each.id, each.status, each.args, each.confirmation and each.confirmation.id)
            if isinstance(each, ShownCall)
            else each.id
            for each in self.items
        ]
        return values.fingerprint(states, self.is_waiting, self.is_open)


def of(stored: Conversation) -> Chat:
    items: list[Item] = []
    reviews: dict[str, Review] = {}
    texts: Counter[str] = Counter()
    last = {entry.turn: entry for entry in stored.entries}
    notices = {
        turn.id: CANNOT_CONFIRM if turn.answer_for_requester else NO_ANSWER
        for turn in stored.turns
        if turn.status in ("failed", "cancelled") or turn.answer_for_requester
        if not (turn.busy or turn.due)
    }
    for entry in stored.entries:
        if call := entry.call:
            id = ids.call(entry.run_id, entry.step)
            items += _call_or_question(id, entry, call)
            if call.review:
                reviews[id] = call.review
        elif entry.type == "user":
            said = model_text.as_text(entry.content)
            items.append(UserMessage(ids.message_of(entry.turn), entry.turn, said, entry.images))
        elif text := model_text.as_text(entry.content):
            items.append(Text(ids.text(entry.turn, texts[entry.turn]), entry.turn, text))
            texts[entry.turn] += 1
        if entry.turn in notices and entry is last[entry.turn]:
            items.append(Text(ids.notice(entry.turn), entry.turn, notices[entry.turn]))
    return Chat(items, stored.turns, stored.watches, reviews)


def _is_open(turn: TurnState) -> bool:
    return turn.status in ("running", "paused", "held") or turn.busy or turn.due


def _call_or_question(id: str, entry: ConversationEntry, call: Call) -> Iterator[Item]:
    review = call.review
    if review and review.kind == "question" and _ended_with_user(review):
        asked = Question(review.question or "", review.options, review.for_requester)
        choices = "".join(f"\n- {model_text.as_text(each)}" for each in asked.options or ())
        yield Text(id, entry.turn, asked.text + (choices and f"\n{choices}"), asked)
        if review.status == "answered":
            yield _answer(id, entry.turn, call)
        return
    status = _status(call)
    yield ShownCall(
        id=id,
        turn=entry.turn,
        tool=call.tool,
        # A question to staff is not for the user.
        args={} if call.tool == ASK_TOOL else secrets.mask(call.args, call.secrets),
        status=status,
        result=secrets.mask(call.result, call.secrets)
        if status == "done" and not call.by
        else None,
        confirmation=_confirmation(id, review) if review and status == "confirm" else None,
    )


def _answer(question: str, turn: str, call: Call) -> UserMessage:
    """An answer that was typed as a message keeps its id and its words beside the result."""
    if isinstance(typed := call.native, dict) and "message" in typed:
        return UserMessage(ids.message_of(typed["message"]), turn, typed["text"])
    return UserMessage(f"{question}:answer", turn, model_text.as_text(call.result))


def _status(call: Call) -> Status:
    review = call.review
    if problem := call.problem:
        if review and review.withdrawn_by:
            return "withdrawn"
        if review and review.status == "rejected" and _ended_with_user(review):
            return "declined"
        by_kind: dict[str, Status] = {
            "rejected": "rejected",
            "denied": "rejected",
            "expired": "expired",
            "failed": "failed",
            "unconfirmed": "failed",
        }
        return by_kind.get(problem.kind, "cancelled" if call.status == "refused" else "failed")
    if review and review.status == "pending" and review.kind != "sample":
        return "confirm" if review.for_requester else "waiting"
    if review and (review.kind, review.status) == ("approval", "answered"):
        return "answered"
    return "done" if call.status == "done" else "running"


def _ended_with_user(review: Review) -> bool:
    """Whether its current stage, or its last if it is closed, is the requester's."""
    return review.stages[review.stage - 1].requester


def _confirmation(call: str, review: Review) -> Confirmation:
    id = ids.confirmation(call, review)
    return Confirmation(id, review.title, review.parameters, review.expires_at)
