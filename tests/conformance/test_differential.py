"""A gated agent is the bare agent, unless a rule says otherwise. See `trial.py`.

`SIGNOFF_TEST_AGENTS=60` generates more agents for each framework.
"""

import os
from contextlib import suppress

import pytest

from signoff import Signoff

from conformance.app import shows
from conformance.host import Crash
from support import eventually

AGENTS = 6
SEEDS = range(int(os.environ.get("SIGNOFF_TEST_AGENTS", AGENTS)))
POLICIES = {
    "free": "default: allow",
    "refunds": "rules: [{tools: [refund], action: review}]",
    "everything": "default: review",
    "nothing": "default: deny",
}


class Play:
    """A generated agent under one policy, or with None the bare one."""

    def __init__(self, host, framework, features, seed, folder, policy):
        self._host, self._framework, self.so = host, framework, None
        self.prompts = ["Please help.", "And once more."][: 1 + ("sessions" in features)]
        (folder := folder / str(policy)).mkdir()
        url = policy and f"sqlite:///{folder / 'signoff.db'}"
        if policy:
            (folder / "policy.yaml").write_text(POLICIES[policy])
            self.so = Signoff(url, policy=folder / "policy.yaml")
        self._settings = {"features": features, "seed": seed, "folder": str(folder), "url": url}

    def straight(self):
        steps = [("start", prompt) for prompt in self.prompts]
        return self._ask("play", self._settings, steps)

    def approving(self):
        """Approve each review, and go on in a new process if the framework can."""
        if self._framework.waits:
            return self._through([("start", prompt) for prompt in self.prompts], self._host.fork())
        states = []
        for prompt in self.prompts:
            [state] = self._ask("play", self._settings, [("start", prompt)])
            while state is None:
                assert self._approve(), "It has stopped, though nothing waits for a person."
                run = [each for each in self.so.runs.list() if each.parent_id is None][-1]
                [state] = self._through([("resume", run.id)], self._host.fork())
            states.append(state)
        return states

    def observed(self, has_paused=False):
        return self._ask("observed", self._settings["folder"], has_paused)

    def _through(self, steps, process):
        def has_ended():
            if self._framework.waits:
                self._approve()
            return process.has_replied()

        try:
            process.send("call", *self._command("play"), self._settings, steps)
            eventually(has_ended)
            return process.receive()
        finally:
            process.kill()

    def _approve(self):
        return [self.so.reviews.approve(each.id, by="ana") for each in self.so.reviews.list()]

    def _ask(self, function, *args):
        return self._host.shared().ask("call", *self._command(function), *args)

    def _command(self, function):
        return "conformance.trial", function, self._framework.name


@pytest.fixture
def under(host, framework, seed, tmp_path):
    features = host.shared().ask(
        "call", "conformance.trial", "choose", framework.name, seed, AGENTS
    )
    print("Its features:", *features)
    plays = []

    def make(policy):
        plays.append(Play(host, framework, features, seed, tmp_path, policy))
        return plays[-1]

    yield make
    for play in plays:
        if play.so:
            play.so.close()


@shows("The agent behaves as it does without Signoff")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_agent_differs_from_the_bare_one_only_by_its_rules(under, seed):
    bare = under(None)
    states, expected = bare.straight(), bare.observed()
    assert None not in states
    assert expected["requests"]
    assert expected["effects"]

    free = under("free")
    assert (free.straight(), free.observed()) == (states, expected)
    assert {run.status for run in free.so.runs.list()} == {"finished"}

    asked = under("everything" if seed % 3 == 0 else "refunds")
    assert (asked.approving(), asked.observed(True)) == (states, bare.observed(True))
    assert asked.so.reviews.list("approved", tool="refund")
    assert {run.status for run in asked.so.runs.list()} == {"finished"}

    denied = under("nothing")
    with suppress(Crash):  # As where the framework gives up on a model whose calls all fail.
        denied.straight()
    assert denied.observed()["effects"] == []
    assert any(step.status == "refused" for run in denied.so.runs.list() for step in run.steps)
