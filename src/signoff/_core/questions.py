"""The deadline for an agent's answer to a reviewer's question, and the ways it can fail."""

from datetime import datetime, timedelta

from signoff._core.records import Exchange
from signoff._core.translatable import say

PATIENCE = timedelta(seconds=60)

TOO_SLOW = say("Its model gave no reply within a minute.")
NO_WORDS = say("Its reply had no words, and nothing was run.")
CUT_OFF = say("Its reply was cut off or refused.")
STOPPED = say("The worker was stopped before the model replied.")


def model_failed(error: str) -> str:
    return say("Its model failed with {error}.", error=error)


def is_open(exchange: Exchange) -> bool:
    return exchange.answer is None and exchange.error is None


def as_of(exchange: Exchange, now: datetime) -> Exchange:
    """The exchange as of `now`. It fails at its deadline, even if no process has recorded that."""
    if is_open(exchange) and now >= exchange.at + PATIENCE:
        return exchange.model_copy(update={"error": TOO_SLOW})
    return exchange


def reason(error: str) -> str:
    """Turn a stored error back into its `Sentence`, so that a page can translate it."""
    kind = error.rpartition(" ")[2].removesuffix(".")
    known = (TOO_SLOW, NO_WORDS, CUT_OFF, STOPPED, model_failed(kind))
    return next((sentence for sentence in known if sentence == error), error)
