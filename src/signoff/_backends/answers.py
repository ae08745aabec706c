"""Waiting for an agent to answer a reviewer's question."""

import math
import time

from signoff._backends.protocol import Backend
from signoff._core.errors import Unavailable


def wait_for_answer(backend: Backend, review_id: str, index: int, timeout: float = math.inf) -> str:
    """Return the answer to the question at `index`. The wait ends at the question's deadline."""
    until = time.monotonic() + timeout
    while watches := backend.watches_until_answered(review_id, index):
        with backend.watch(*watches) as waiter:
            if not waiter.wait(until - time.monotonic()):
                raise Unavailable(
                    f"The agent has not answered within {timeout:g} seconds. Its answer will be "
                    f"on the review: see `signoff reviews show {review_id}`."
                )
    exchange = backend.get_exchange(review_id, index)
    if exchange.answer is None:
        raise Unavailable(f"The agent could not answer, so ask again. {exchange.error}")
    return exchange.answer
