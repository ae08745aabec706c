"""Agents and people who act at random on one store, the same way for the same seed."""

import random
from contextlib import suppress

from signoff import Cancelled, Conflict, Denied, Invalid, NotFound, Signoff

FORBIDDEN = 13
"""An amount for the policy to deny."""

_AMOUNTS = [1, 2, 3, 5, 8, 20, -4, 0, 0.1, 0.2, 2.5, 7.0, "6", FORBIDDEN]
_ORDERS = ["A", "B", "C", "D"]
_ODD = [None, True, "5,000", [1, 2], {"a": 1}, 1, 1.0, 2**63, "a\0b", 1e30]


def act(url, seed, times, *, turns, odd):
    """`turns` is the number of runs in each conversation, and `odd` the share of odd arguments."""
    chance = random.Random(seed)
    with Signoff(url) as so:
        actor = _Actor(so, chance, turns, odd)
        actions = {
            actor.call: 50,
            actor.decide: 30,
            actor.go_on: 15,
            actor.rewind: 4,
            actor.erase: 1,
        }
        for action in chance.choices(list(actions), list(actions.values()), k=times):
            with suppress(Cancelled, Conflict, Denied, Invalid, NotFound):
                action()


class _Actor:
    def __init__(self, so, chance, turns, odd):
        self.so, self.chance, self.turns, self.odd = so, chance, turns, odd
        self.requests = []

    def call(self):
        run, about = self._run()
        tool, key = self.chance.choice(["refund", "refund", "lookup"]), str(self.chance.random())
        self.requests.append((tool, self._args(), {"run": run, "key": key, **about}))
        self._advance(*self.requests[-1])

    def go_on(self):
        if self.requests:
            self._advance(*self.chance.choice(self.requests[-8:]))

    def decide(self):
        if pending := self.so.reviews.list():
            review, verdict = self.chance.choice(pending), self.chance.random()
            if verdict < 0.3:
                self.so.reviews.reject(review.id, by="ana", digest=review.digest)
            else:
                edit = self._args() if verdict < 0.6 else None
                self.so.reviews.approve(review.id, by="ana", args=edit, digest=review.digest)

    def rewind(self):
        run, step = self._run()[0], self.chance.randint(1, 4)
        args = self.chance.choice([None, self._args(), {"amount": FORBIDDEN}])
        self.so.runs.rewind(run, step, args=args, by="ana")

    def erase(self):
        run = self._run()[0]
        self.so.runs.cancel(run, by="ana")
        self.so.runs.erase(run, by="ana")

    def _advance(self, tool, args, options):
        call = self.so.calls.request(tool, args, **options)
        if call.status == "ready" and (call := self.so.calls.claim(call)).status == "claimed":
            if self.chance.random() < 0.2:
                self.so.calls.fail(call, "It broke.", unknown=self.chance.random() < 0.5)
            else:
                self.so.calls.complete(call, "Done.")

    def _run(self):
        """A turn of a conversation, a run outside any, or a run one or two levels below those."""
        conversation = self.chance.choice(["c", "c", "c", "d", None])
        top = f"{conversation}{self.chance.randrange(self.turns)}"
        depth = self.chance.choice([0, 0, 0, 1, 1, 2])
        if depth == 0:
            return top, {"conversation": conversation, "agent": "lead"}
        own = {"conversation": "d"} if top.endswith("1") else {}
        return top + "+" * depth, {"parent": top + "+" * (depth - 1), "agent": "helper", **own}

    def _args(self):
        args = {"amount": self.chance.choice(_AMOUNTS), "order": self.chance.choice(_ORDERS)}
        if self.chance.random() < self.odd:
            name = self.chance.choice(list(args))
            del args[name]
            if self.chance.random() < 0.7:
                args[name] = self.chance.choice(_ODD)
        return args
