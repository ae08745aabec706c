"""The ids that a browser sees. Each follows from the store, so every process gives the same."""

import re

from signoff._core import values
from signoff._core.records import Review

_PLAIN = re.compile(r"[A-Za-z0-9_-]{1,100}")
_TURN = re.compile(r"chat-[0-9a-f]{16}-(.+)")


def message(given: str) -> str:
    """A browser's id for a message, made fit to be part of a run's id."""
    return given if _PLAIN.fullmatch(given) else values.fingerprint(given)


def turn(agent: str, user: str, conversation: str, message_id: str) -> str:
    """A message's run. A repeated post finds it again, and nobody else's post can name it."""
    return f"chat-{values.digest(agent, user, conversation)[:16]}-{message(message_id)}"


def is_from_router(run_id: str) -> bool:
    return bool(_TURN.fullmatch(run_id))


def message_of(turn: str) -> str:
    """The id that the browser gave the message of this turn, if it came from one."""
    found = _TURN.fullmatch(turn)
    return found[1] if found else f"{turn}:user"


def text(turn: str, place: int) -> str:
    return f"{turn}:text{place}"


def is_text(id: str, turn: str) -> bool:
    """False for a question and a notice, which no model streams."""
    return id.startswith(f"{turn}:text")


def notice(turn: str) -> str:
    return f"{turn}:notice"


def call(run_id: str, step: int) -> str:
    return f"{run_id}:{step}"


def confirmation(call: str, review: Review) -> str:
    """Binds an answer to what was shown: arguments change only with a decision.

    The review's digest would not do. It changes when the user types, and it covers the secrets.
    """
    return f"{call}:{values.digest(review.id, review.stage, len(review.decisions))[:16]}"


def call_of(confirmation: str) -> str:
    return confirmation.rpartition(":")[0]
