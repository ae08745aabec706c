"""Random chats whose turns overlap, against a model of what the manual promises."""

import itertools
import os
from collections import Counter
from dataclasses import dataclass, field

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from signoff import Conflict, Forbidden, Signoff
from signoff.testing import ScriptedModel

from support import internals
from support.desk import check_history
from support.gate import raised

EXAMPLES = int(os.environ.get("HISTORIES", "12"))
POLICY = """
rules:
  - tools: [refund]
    action: review
    stages: [{reviewers: requester}, {reviewers: finance}]
groups: {finance: [ana]}
"""
REVIEWED = ("confirming", "with staff", "asking")
WITHDRAWABLE = (*REVIEWED, "approved")
_numbers = itertools.count(1)
picks = st.integers(0, 3)


def model(messages, tools):
    """Does as the user's last message says, and answers once it has a result."""
    check_history(messages)
    verb, _, what = messages[-1]["content"].partition(" ")
    calls = {
        "Refund": ("refund", {"order": what}),
        "Ask": ("ask_person", {"question": f"Which {what}?"}),
        "Withdraw": ("withdraw_call", {"review_id": what}),
    }
    reply = calls.get(verb, "Noted.") if messages[-1]["role"] == "user" else "Done."
    return ScriptedModel(reply)([], tools)


@dataclass
class Turn:
    id: str
    order: str | None
    phase: str
    review: str
    held: bool = False
    since: list = field(default_factory=list)
    """What the user has said while its review was pending."""
    page: tuple = (None, 0)
    """The digest on the staff's page, and how many messages that page has."""


class Chat(RuleBasedStateMachine):
    def __init__(self, so, visited):
        super().__init__()
        self.so, self.visited, self.id = so, visited, f"chat-{next(_numbers)}"
        self.turns, self.shown, self.due, self.paid, self.offered = [], [], [], [], None

        def refund(order: str) -> str:
            self.paid.append(order)
            return "refunded"

        def watched_model(messages, tools):
            self.offered = "withdraw_call" in [tool["function"]["name"] for tool in tools]
            return model(messages, tools)

        self.agent = so.agent("support", model=watched_model, tools=[refund])

    def pick(self, place):
        return self.turns[-1 - place % len(self.turns)]

    def go_to(self, turn, phase):
        turn.phase = phase
        self.visited[phase] += 1
        if phase == "over":
            self.turns.remove(turn)

    def begin(self, text):
        """Type a message. Returns its turn, or None if it begins none."""
        id = f"turn-{next(_numbers)}"
        options = {"id": id, "conversation": self.id, "requested_by": "bo"}
        asking = next((turn for turn in self.turns if turn.phase == "asking"), None)
        if not asking and any(turn.held for turn in self.turns):
            raised(Conflict, self.agent.start, text, **options, match="held")
            return None
        pending = any(turn.phase in WITHDRAWABLE for turn in self.turns)
        run = self.agent.start(text, **options)
        for turn in self.turns:
            turn.since += [text] * (turn.phase in REVIEWED)
        if asking:
            assert run.id == self.agent.start(text, **options).id == asking.id
            self.go_to(asking, "answered")
            self.went_on(asking, run)
            return None
        assert run.id == id
        assert text.startswith("Withdraw") or self.offered == pending
        self.shown.append((id, "user"))
        if run.status == "finished":
            self.shown.append((id, "answer"))
        return run

    def wait(self, run, order, phase):
        [review] = self.so.reviews.list(run=run.id)
        self.turns.append(Turn(run.id, order, phase, review.id))
        self.visited[phase] += 1

    def went_on(self, turn, run):
        if turn.held or turn.phase in REVIEWED:
            assert run.status == ("held" if turn.held else "paused")
            return
        assert run.output == "Done."
        self.visited["overtaken"] += self.shown[-1][0] != turn.id
        self.due += [turn.order] * (turn.phase == "approved")
        self.shown.append((turn.id, "answer"))
        self.go_to(turn, "over")

    @initialize(asks=st.booleans(), approves=st.booleans(), regrets=st.booleans())
    def start_with_two_calls(self, asks, approves, regrets):
        """A head start, since random answers end most calls early."""
        self.ask_for_a_refund("A")
        self.decide(place=0, action="approve", reloads=True)
        self.ask_for_a_refund("B")
        self.decide(place=1, action="approve", reloads=approves)
        if regrets:
            self.withdraw(place=1, by_the_agent=asks)
        if asks:
            self.talk(unclear=True)

    @rule(order=st.sampled_from("ABC"))
    def ask_for_a_refund(self, order):
        repeats = any(turn.order == order and turn.phase in WITHDRAWABLE for turn in self.turns)
        if run := self.begin(f"Refund {order}"):
            assert run.status == ("finished" if repeats else "paused")
            self.visited["repeated"] += repeats
            if not repeats:
                self.wait(run, order, "confirming")

    @rule(unclear=st.booleans())
    def talk(self, unclear):
        if (run := self.begin("Ask order" if unclear else "Hello")) and unclear:
            self.wait(run, None, "asking")

    @precondition(lambda self: self.turns)
    @rule(place=picks, action=st.sampled_from(["approve"] * 2 + ["reject"]), reloads=st.booleans())
    def decide(self, place, action, reloads):
        turn, answer = self.pick(place), getattr(self.so.reviews, action)
        if turn.phase == "confirming":
            raised(Forbidden, answer, turn.review, by="ana")
            review = answer(turn.review, by="bo")
            turn.page = review.digest, len(turn.since)
            self.go_to(turn, "with staff" if action == "approve" else "refused")
        elif turn.phase == "with staff":
            if reloads:
                turn.page = self.so.reviews.get(turn.review).digest, len(turn.since)
            digest, seen = turn.page
            if seen < len(turn.since):
                raised(
                    Conflict, answer, turn.review, by="ana", digest=digest, match="written since"
                )
                self.visited["stale"] += 1
            else:
                answer(turn.review, by="ana", digest=digest)
                self.go_to(turn, "approved" if action == "approve" else "refused")

    @precondition(lambda self: self.turns)
    @rule(place=picks, by_the_agent=st.booleans())
    def withdraw(self, place, by_the_agent):
        turn = self.pick(place)
        can = turn.phase in WITHDRAWABLE
        self.visited["approved in vain"] += turn.phase == "approved" and not by_the_agent
        if by_the_agent and self.begin(f"Withdraw {turn.review}") and can:
            self.visited["withdrawn by the agent"] += 1
            self.go_to(turn, "over")
        elif can and not by_the_agent:
            self.so.reviews.withdraw(turn.review, by="bo")
            self.go_to(turn, "withdrawn")

    @precondition(lambda self: self.turns)
    @rule(place=picks)
    def resume(self, place):
        turn = self.pick(place)
        self.went_on(turn, self.agent.resume(turn.id))
        self.agent.resume(turn.id)

    @precondition(lambda self: self.turns)
    @rule(place=picks, cancels=st.sampled_from([False, False, True]))
    def steer(self, place, cancels):
        turn, runs = self.pick(place), self.so.runs
        (runs.cancel if cancels else runs.release if turn.held else runs.hold)(turn.id, by="ana")
        turn.held = not turn.held
        if cancels:
            self.go_to(turn, "over")

    @invariant()
    def the_chat_stands_where_the_model_says(self):
        assert self.paid == self.due
        pending = {
            review.id: (
                review.for_requester,
                [e.text for e in review.said_since if e.role == "user"],
            )
            for review in self.so.reviews.list(conversation=self.id)
        }
        assert pending == {
            turn.review: (turn.phase != "with staff", turn.since)
            for turn in self.turns
            if turn.phase in REVIEWED
        }
        entries = internals.conversation(self.so, self.id, "support").entries
        assert [(each.turn, each.type) for each in entries if not each.call] == self.shown

    def teardown(self):
        for id in dict(self.shown):
            assert self.so.audit.verify(id).problems == []


def test_every_chat_keeps_to_the_model(url, tmp_path):
    visited = Counter()
    seeded = settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=EXAMPLES,
        stateful_step_count=14,
        suppress_health_check=list(HealthCheck),
    )
    (tmp_path / "policy.yaml").write_text(POLICY)

    with Signoff(url, policy=tmp_path / "policy.yaml") as so:
        run_state_machine_as_test(lambda: Chat(so, visited), settings=seeded)

    reached = {*WITHDRAWABLE, "overtaken", "repeated", "stale", "withdrawn by the agent"}
    assert (+visited).keys() >= {*reached, "approved in vain"}
