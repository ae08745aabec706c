"""The customers in the trial of `faults.py`: chats whose turns overlap.

A customer asks for a refund in each turn, and does not wait for the earlier ones. Meanwhile they
confirm each, decline it or withdraw it, sometimes while staff are deciding. Workers resume the
turns. In a last turn the model repeats all that it was sent, which shows whether a turn was lost.
"""

import json
import time
from collections import defaultdict
from random import Random

from signoff import Conflict, SignoffError, Unavailable

PLANS = 3 * [["approve"]] + [["reject"], ["withdraw"], ["approve", "withdraw"]]


class Customers:
    def __init__(self, trial):
        self.trial, self.app, self.so = trial, trial.app, trial.so
        self.chats, self.sent, self.overlaps = [], defaultdict(list), 0

    def chat(self, name):
        """Returns the ids of its turns."""
        random, turns, to_do = Random(f"{self.trial.seed}{name}"), self.turns_of(name), []
        self.chats.append(name)
        for number, turn in enumerate(turns):
            self.say(name, turn, f"Refund {turn}")
            self.overlaps += bool(to_do)  # The first of those still waits for the customer.
            # Every action comes up in any two chats that follow each other.
            plan = PLANS[(len(self.chats) * len(turns) + number) % len(PLANS)]
            to_do += [(turn, action) for action in plan]
            while to_do and (turn == turns[-1] or random.random() < 0.4):
                self.act(name, *to_do.pop(0))
                time.sleep(random.uniform(0, 0.2))
        return turns

    def turns_of(self, name):
        return [f"{name}-{number}" for number in range(self.app.CALLS_IN_A_RUN)]

    def say(self, name, turn, words):
        def start():
            try:
                run = self.app.chatty.start(words, id=turn, conversation=name, requested_by=name)
            except Conflict:
                return None  # A worker is in an earlier turn.
            return run.status != "running" and run

        return self.trial.wait_for(start)

    def act(self, name, turn, action):
        def attempt():
            for review in self.so.reviews.list(run=turn, kind="approval", status="all"):
                note = {"id": review.id, "action": action, "at": time.monotonic(), "done": None}
                self.sent[turn].append(note)
                try:
                    getattr(self.so.reviews, action)(review.id, by=name)
                    note["done"] = True
                except Unavailable:
                    raise  # It may have taken effect.
                except SignoffError:
                    note["done"] = False
                return True
            return False

        self.trial.wait_for(attempt)

    def did(self, invoice, *actions):
        """The customer's requests that took effect, or may have."""
        notes = self.sent.get(invoice, ())
        return [each for each in notes if each["action"] in actions and each["done"] is not False]

    def withdrawn(self):
        return {invoice for invoice in self.sent if self.did(invoice, "withdraw")}

    def violations(self, starts, staff, in_doubt):
        """`starts` are the ledger's lines and `staff` the reviewers' notes, both by invoice."""
        turns = [turn for name in self.chats for turn in self.turns_of(name)]

        def confirmed_before(turn, then):
            return any(note["at"] < then["at"] for note in self.did(turn, "approve"))

        def unconfirmed(found):
            return [t for t in turns if not all(confirmed_before(t, e) for e in found.get(t, ()))]

        return {
            "calls started without the customer's confirmation": unconfirmed(starts),
            "calls shown to staff before the customer confirmed": unconfirmed(staff),
            "calls started though declined or withdrawn": [
                turn
                for turn in turns
                if turn in starts and any(n["done"] for n in self.did(turn, "reject", "withdraw"))
            ],
            "chats in which the model lacks a turn, or has one twice": [
                problem
                for name in self.chats
                if (problem := self.misremembered(name, starts.keys(), in_doubt))
            ],
        }

    def misremembered(self, name, paid, in_doubt):
        last = self.say(name, f"{name}-last", self.app.REPEAT)
        if not last or last.status != "finished":
            return name, last and last.status
        heard, turns = json.loads(last.output), self.turns_of(name)
        sure = [turn for turn in turns if turn not in in_doubt]
        right = (
            [each for each in heard if each.startswith("Refund ")] == [f"Refund {t}" for t in turns]
            and all(heard.count(f"Settled {turn}.") == 1 for turn in turns)
            and all(heard.count(f"Refunded {turn}.") == (turn in paid) for turn in sure)
        )
        return None if right else (name, heard)
