"""The sample data: customers who write in, and colleagues who have been deciding for a month."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from signoff import Agent, Conflict, Review, Signoff
from signoff._core import clock
from signoff._demo.shop import Shop

SUPPORT, FINANCE = "sample-support", "sample-finance"

_GOODS = {
    "teapot": 34,
    "desk lamp": 79,
    "rain jacket": 145,
    "coffee grinder": 189,
    "pair of headphones": 249,
    "office chair": 420,
    "standing desk": 690,
    "espresso machine": 1290,
    "road bike": 2150,
}
_DAMAGED = "My {item} from order {order} arrived cracked. Please refund it."
_LATE = "Order {order} came four days late. I would like my money back."
_UNWANTED = "I no longer want the {item} from order {order}. Can I have a refund?"
_CHINESE = "订单 {order} 收到时已经坏了，请退款。"
_INVOICE = "Please send the invoice for order {order} to accounts@elsewhere.example"
_WHERE = "Where is my {item}? It is order {order}, and I need it for a birthday."
_WHICH = "Please refund my {item}. It was order {order} or maybe {other}."
_USUAL = [_DAMAGED] * 5 + [_LATE] * 3 + [_UNWANTED, _CHINESE, _INVOICE]
_TODAY = [
    (_LATE, "office chair"),
    (_DAMAGED, "espresso machine"),
    (_WHICH, "rain jacket"),
    (_CHINESE, "pair of headphones"),
    (_INVOICE, "standing desk"),
    (_WHERE, "desk lamp"),
]
_DAYS, _TICKETS_A_DAY = 30, 4


class SampleData:
    def __init__(self, so: Signoff, shop: Shop, agent: Agent) -> None:
        self._so, self._shop, self._agent = so, shop, agent
        self._random = random.Random(7)

    def create_history(self) -> None:
        for hours in range(24 * _DAYS, 12, -24 // _TICKETS_A_DAY):
            with _ago(hours + self._random.uniform(0, 3)):
                id = self.open_random_ticket()
                while pending := self._so.reviews.list(run=id):
                    clock.offset += timedelta(minutes=self._random.lognormvariate(2, 0.8))
                    self._decide(pending[0])
                    self._agent.resume(id)

    def open_todays_tickets(self) -> None:
        for place, (text, item) in enumerate(_TODAY):
            with _ago(0.3 * (len(_TODAY) - place)):
                self._open_ticket(text, item)

    def open_random_ticket(self) -> str:
        return self._open_ticket(self._random.choice(_USUAL), self._random.choice(list(_GOODS)))

    def let_finance_decide(self) -> None:
        """One person counts once in a review, so the second stage needs a colleague."""
        for review in self._so.reviews.list():
            last = review.decisions[-1].at if review.decisions else review.created_at
            if review.reviewers == "finance" and clock.now() - last > timedelta(seconds=5):
                with suppress(Conflict):
                    self._decide(review)

    def _open_ticket(self, text: str, item: str) -> str:
        order = self._shop.sell(item, _GOODS[item])
        other = self._shop.sell(item, _GOODS[item]) if "{other}" in text else None
        return self._agent.start(
            text.format(item=item, order=order, other=other),
            id=f"sample-{order}",
            context={"store": self._random.choice(["web", "web", "app"])},
        ).id

    def _decide(self, review: Review) -> None:
        reviews, id, args, digest = self._so.reviews, review.id, review.args, review.digest
        if review.reviewers == "finance":
            reviews.approve(id, by=FINANCE, digest=digest, comment="Within this month's budget.")
        elif review.tool == "send_invoice" and self._random.random() < 0.7:
            reviews.reject(id, by=SUPPORT, comment="That is not the customer's address.")
        elif review.kind == "approval" and args.get("reason") == "late":
            less = args | {"amount": round(args["amount"] / 5, 2)}
            reviews.approve(id, by=SUPPORT, args=less, comment="A late delivery gets 20% back.")
        elif args.get("reason") == "unwanted" and self._random.random() < 0.6:
            reviews.reject(id, by=SUPPORT, comment="It has not been sent back yet.")
        else:
            reviews.approve(id, by=SUPPORT)


@contextmanager
def _ago(hours: float) -> Iterator[None]:
    before, clock.offset = clock.offset, -timedelta(hours=hours)
    try:
        yield
    finally:
        clock.offset = before
