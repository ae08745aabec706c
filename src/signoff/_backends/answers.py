"""Waiting for an agent to answer a reviewer's question."""

import math
import time

from signoff._backends.protocol import Backend
from signoff._core.errors import Unavailable
from signoff._core.questions import is_open


def wait_for_answer(backend: Backend, review_id: str, index: int, timeout: float = math.inf) -> str:
    """Return the answer to the question at `index`. The wait ends at the question's deadline."""
    until = time.monotonic() + timeout
    while is_open(exchange := backend.get_exchange(review_id, index)):
        if time.monotonic() >= until:
            raise Unavailable(
                f"The agent has not answered within {timeout:g} seconds. Its answer will be on "
                f"the review: see `signoff reviews show {review_id}`."
            )
        time.sleep(0.1)
    if exchange.answer is None:
        raise Unavailable(f"The agent could not answer, so ask again. {exchange.error}")
    return exchange.answer
