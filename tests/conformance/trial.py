"""One generated agent, as its own process plays it: bare, or behind the gate.

A module in `features/` lists what its framework can do, and builds an agent with any choice of it:

    FEATURES            names, such as "artifact" or "handoff". With "sessions" there are two turns
    CLASHES             optional: sets of features that the framework cannot combine
    Agent(trial)        an agent with `trial.features`, gated if there is a `trial.so`. Its model
                        keeps no state, and calls a tool `refund` in each turn
      .start(text)      take a turn. Returns the final state as JSON, or None at a pause
      .resume(run_id)   likewise, in a new process
    across_pauses(log)  optional: `log` without what the framework's own pause would change too

The agent gives `trial.note` each request to its model, each start of a tool's body, and each event
that the application can listen to. It leaves out only ids and times that differ from run to run.
"""

import json
import random
from importlib import import_module
from pathlib import Path

from signoff import Signoff

from conformance.world import lines

KINDS = ("requests", "effects", "events")
_SHARE = 0.3


class Trial:
    def __init__(self, features, seed, folder, url):
        self.features, self.folder = set(features), Path(folder)
        self.random = random.Random(seed)
        """Gives the same numbers in each process."""
        self.so = Signoff(url) if url else None

    def note(self, kind, entry):
        assert kind in KINDS
        with (self.folder / f"{kind}.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(entry, default=repr) + "\n")


def choose(name, seed, agents):
    """Each run of `agents` seeds has every feature at least once, among others drawn at random."""
    module = _module(name)
    dealt = random.Random(seed // agents).sample(module.FEATURES, len(module.FEATURES))
    hands = [set() for _ in range(agents)]
    for number, feature in enumerate(dealt):
        turned = hands[number % agents :] + hands[: number % agents]
        next(hand for hand in turned if _fits(module, hand | {feature})).add(feature)
    chosen, draw = hands[seed % agents], random.Random(seed)
    for feature in dealt:
        if draw.random() < _SHARE and _fits(module, chosen | {feature}):
            chosen.add(feature)
    return sorted(chosen)


def play(name, settings, steps):
    """Take these steps, each a method and its argument, and return the state after each."""
    trial = Trial(**settings)
    try:
        agent = _module(name).Agent(trial)
        states = [getattr(agent, method)(argument) for method, argument in steps]
        return json.loads(json.dumps(states, default=repr))
    finally:
        if trial.so:
            trial.so.close()


def observed(name, folder, has_paused=False):
    log = {kind: lines(Path(folder) / f"{kind}.jsonl") for kind in KINDS}
    log["effects"].sort(key=json.dumps)  # The calls of a batch may run in any order.
    return getattr(_module(name), "across_pauses", dict)(log) if has_paused else log


def _fits(module, features):
    return not any(set(clash) <= features for clash in getattr(module, "CLASHES", ()))


def _module(name):
    return import_module(f"conformance.features.{name}")
