"""A server with channels, an agent that needs approvals, and the people who give them."""

import itertools
import threading
from collections import defaultdict
from contextlib import ExitStack
from weakref import WeakKeyDictionary

from pydantic import SecretStr

from signoff import Paused
from signoff._channels.delivery import health, outbox, queue
from signoff._store.schema.channels import deliveries

from support import eventually

POLICY = """
groups:
  managers: [ana, bo]
  finance: [cy, di]
rules:
  - name: large-refund
    tools: [refund]
    when: args.amount > 100
    action: review
    reviewers: managers
    remind_after: 2h
    escalate_after: 4h
    escalate_to: finance
    timeout: 12h
  - name: huge-refund
    tools: [refund]
    when: args.amount > 10000
    action: review
    stages: [{reviewers: finance, quorum: 2}]
  - {name: outside, tools: [purchase], when: args.amount > 100, action: review, stages: [{via: oa}]}
"""

PEOPLE = {
    name: {
        "dingtalk": f"ding_{name}",
        "feishu": f"ou_{name}",
        "wecom": f"We{name.title()}",
        "slack": f"U{name.upper()}",
        "mail": f"{name}@example.com",
        "phone": f"+1555000000{number}",
    }
    for number, name in enumerate(["ana", "bo", "cy", "di"])
}

_ids = itertools.count(1)
_attempts = WeakKeyDictionary()


def attempting(context, name):
    """A lock that is held during an attempt. In the store, a retry under way looks put off."""
    return _attempts.setdefault(context, defaultdict(threading.Lock))[name]


def id_at(vendor, name):
    return PEOPLE[name][vendor.vendor] if vendor.vendor else name


class Office:
    def __init__(self, so, channels, served=None):
        self.so, self.channels, self.served = so, channels, served
        self.url = served and served.url

        @so.tool
        def refund(order: str, amount: float, note: str = "", pin: SecretStr | None = None) -> str:
            return "refunded"

        @so.tool
        def purchase(item: str, amount: float, pin: SecretStr | None = None) -> str:
            return "bought"

        self.tools = {"refund": refund, "purchase": purchase}

    def refund(self, amount=250, about=None, reason=None, **args):
        return self.ask("refund", {"order": "A1", "amount": amount} | args, about, reason)

    def purchase(self, amount=1500, about=None, **args):
        return self.ask("purchase", {"item": "laptop", "amount": amount} | args, about)

    def ask(self, tool, args, about=None, reason=None):
        """Make a call in a new run, and return the review that it waits for."""
        about = {"agent": "support", "goal": "Help a customer"} | (about or {})
        return self.paused(lambda run: run.call(self.tools[tool], args, reason=reason), **about)

    def paused(self, work, **about):
        try:
            with self.so.run(f"run-{next(_ids)}", **about) as run:
                work(run)
        except Paused as paused:
            return paused.reviews[0]
        raise AssertionError("Nothing waited for a person.")

    def now(self, review):
        return self.so.reviews.get(review.id)

    def deliveries(self, review):
        return self.so._backend.peek(queue.of_review, review.id)

    def health(self, name):
        return self.so._backend.peek(health.of_channels, [name])[0]

    def wait_until_sent(self):
        """Wait until all is sent, but for what has failed and waits for its next attempt."""

        ours = deliveries.c.channel.in_(self.channels)

        def is_quiet(tx):
            rows = tx.connection.execute(deliveries.select().where(ours)).all()
            busy = any(row.due_at and (row.due_at <= tx.now or not row.error) for row in rows)
            return not busy and not outbox.has_any(tx)

        def is_quiet_between_attempts():
            with ExitStack() as held:
                for name in self.channels:
                    held.enter_context(attempting(self.served.server.app.state.channels, name))
                return self.so._backend.read(is_quiet)

        eventually(is_quiet_between_attempts)
