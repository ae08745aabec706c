"""The names of tools and agents, and the check that the policy has not misspelt one.

A rule with a misspelt name would stop nothing. The error is raised by whichever reaches the store
later: the policy, or the tool or agent that the rule means.
"""

import json
from collections.abc import Collection

from sqlalchemy import select

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.policy import Kind, Names
from signoff._policy import names, spelling
from signoff._policy.rules import fits
from signoff._store import policies
from signoff._store.marks import Marks
from signoff._store.schema import runs as tables
from signoff._store.transaction import Tx

_IDLE_OPTIONS = "name-options/"
_MOST_REMEMBERED = 4096
_USED = {
    "tool": select(tables.tools.c.name).distinct(),
    "agent": select(tables.runs.c.agent).where(tables.runs.c.agent.is_not(None)).distinct(),
}


def known(tx: Tx) -> Names:
    """The tools and agents that programs have defined or called."""
    tools, agents = (sorted(_known(tx, kind)) for kind in names.KINDS)
    stored = sorted(Marks(tx.reader).under(_IDLE_OPTIONS).items())
    idle = {agent: options for agent, text in stored if (options := json.loads(text))}
    return Names(tools=tools, agents=agents, idle_options=idle)


def declare(
    tx: Tx, agent: str | None, tools: list[str], idle_options: list[str] | None = None
) -> None:
    """Record the agent and the tools that a process has defined, and check the policy for them.

    `idle_options` are tools that the agent's adapter has options for, and that the agent lacks.
    """
    agents = [] if agent is None else [values.name(agent, "An agent's name")]
    for name in (*tools, *(idle_options or ())):
        values.name(name, "A tool's name")
    _define(tx, "tool", tools)
    if tx.caller is None or agent is None or agent in tx.caller.agents:
        _define(tx, "agent", agents)
        if idle_options is not None:
            marks, mark = Marks(tx.connection), _IDLE_OPTIONS + (agent or "")
            if (marks.read(mark) or "[]") != (text := json.dumps(idle_options)):
                marks.replace(mark, text)
    _check(tx, "tool", tools)
    _check(tx, "agent", agents)


def check_call(tx: Tx, tool: str, agent: str | None) -> None:
    """Check the policy for a call's tool and agent, which may never have been declared."""
    passed = policies.current(tx).checked_names
    if (tool, agent) not in passed:
        results = _check(tx, "tool", [tool]), _check(tx, "agent", [agent] if agent else [])
        if all(results) and len(passed) < _MOST_REMEMBERED:
            passed.add((tool, agent))


def check_agent(tx: Tx, agent: str) -> None:
    """Refuse a name that looks like a misspelling of a known agent. Any other new name is fine."""
    values.name(agent, "An agent's name")
    agents = _known(tx, "agent")
    if agent not in agents and (meant := spelling.misspelt(agent, agents)):
        raise Invalid(f"There is no agent `{agent}`, and nothing changed. Did you mean `{meant}`?")


def _check(tx: Tx, kind: Kind, given: Collection[str]) -> bool:
    """Raise if a name in the policy is close to one of these, and nothing has that name.

    Returns True if no name was close, in which case the result holds for any store.
    """
    if not (suspects := names.suspects(policies.current(tx), kind, given)):
        return True
    defined = _defined(tx, kind).union(given)
    for suspect in suspects:
        if not any(fits(name, (suspect.name,)) for name in defined):
            if not (used := [name for name in _used(tx, kind) if fits(name, (suspect.name,))]):
                raise Invalid(f"In the policy's rule `{suspect.rule}`, {suspect}")
            _define(tx, kind, used)
    return False


def _define(tx: Tx, kind: Kind, given: Collection[str]) -> None:
    if new := given and set(given) - _defined(tx, kind):
        tx.state.lock()  # Before the marks, or two writers could each hold what the other needs.
        for name in new:
            Marks(tx.connection).add(f"name-{kind}/{name}")
        tx.settings_changed()


def _defined(tx: Tx, kind: Kind) -> frozenset[str]:
    prefix = f"name-{kind}/"
    return tx.cached(prefix, lambda: frozenset(Marks(tx.reader).under(prefix)))


def _used(tx: Tx, kind: Kind) -> set[str]:
    """The names in stored calls or runs. For agents, this reads every run."""
    return set(tx.reader.scalars(_USED[kind]))


def _known(tx: Tx, kind: Kind) -> frozenset[str]:
    return _defined(tx, kind) | _used(tx, kind)
