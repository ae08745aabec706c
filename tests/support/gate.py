"""A refund behind the gate, and short ways to drive it."""

import pytest

from signoff import Paused


class Shop:
    """`paid` lists the refunds that really ran. Each of `faults` is raised by one of them."""

    def __init__(self, so, *faults, **options):
        self.so, self.paid, self._faults = so, [], list(faults)
        self.define(**options)

    def define(self, **options):
        """Define the tool again, as a new release of the program would."""

        @self.so.tool(**options)
        def refund(order_id: str, amount: float) -> str:
            """Refund an order."""
            self.paid.append((order_id, amount))
            if self._faults:
                raise self._faults.pop(0)
            return f"refunded {amount}"

        self.refund = refund

    def ticket(self, amount=250, id="ticket-7", **options):
        with self.so.run(id, **options):
            return self.refund("A1", amount)


def raised(kind, block, *args, match=None, **kwargs):
    with pytest.raises(kind, match=match) as caught:
        block(*args, **kwargs)
    return caught.value


def pause(block, *args, **kwargs):
    """The one review that `block` stops for."""
    [review] = raised(Paused, block, *args, **kwargs).reviews
    return review


def outcome_review(so):
    [review] = so.reviews.list()
    assert (review.kind, review.expires_at) == ("outcome", None)
    return review


def in_run(so, tool, *args, **kwargs):
    with so.run("job"):
        return tool(*args, **kwargs)


def statuses(so, id="ticket-7"):
    """The status of a run, then of each of its calls."""
    run = so.runs.get(id)
    return [run.status, *(step.status for step in run.steps if step.kind == "call")]


def event_types(so, id="ticket-7"):
    return [event.type for event in so.audit.events(run=id, limit=1000)]


def refund_of(amount):
    return {"order_id": "A1", "amount": amount}
