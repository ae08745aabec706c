"""Ctrl+C, or a time limit that a signal raises, at any moment of a call."""

import itertools
import sys
from contextlib import suppress

import pytest

from signoff import Invalid, Paused, ToolFailed, Unconfirmed

STRIDE = 7


class TimeLimit(Exception):
    pass


def interrupt(work, error, at):
    """Raise `error` where the `at`-th function of Signoff's begins, as a signal could."""
    entries = itertools.count()

    def watch(frame, event, _):
        is_ours = frame.f_globals.get("__name__", "").startswith("signoff.")
        if event == "call" and is_ours and next(entries) == at:
            raise error

    sys.setprofile(watch)
    try:
        work()
    finally:
        sys.setprofile(None)
    return next(entries) > at


@pytest.mark.parametrize("error", [KeyboardInterrupt, TimeLimit])
def test_the_block_ends_and_the_run_can_go_on(so, error):
    paid = []
    pay = so.tool(lambda number: paid.append(number), name="pay")
    endings = set()

    for at in itertools.count(0, STRIDE):
        reached = True
        with suppress(error, ToolFailed, Invalid, Unconfirmed), so.run(f"job-{at}"):
            reached = interrupt(lambda at=at: pay(at), error, at)
        if not reached:
            break
        try:
            with so.run(f"job-{at}"):
                pay(at)
            assert paid.count(at) == 1
            endings.add("paid")
        except Paused as paused:
            [review] = paused.reviews
            assert (review.kind, review.holder, paid.count(at) <= 1) == ("outcome", None, True)
            endings.add("asked")
        except ToolFailed:  # An `Exception` counts as the tool's own, once the tool is entered.
            assert (error, paid.count(at)) == (TimeLimit, 0)
        except Unconfirmed:  # And as the result's own, while that is read.
            assert (error, paid.count(at)) == (TimeLimit, 1)

    assert endings == {"paid", "asked"}
