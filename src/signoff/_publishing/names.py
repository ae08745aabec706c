"""Whether the policy's names are those of real tools and agents.

A misspelt name is refused by whichever comes later: the policy, or the tool or agent that it means.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.policy import Kind, Names
from signoff._policy import names, spelling
from signoff._policy.rules import fits
from signoff._store import policies

if TYPE_CHECKING:
    from signoff._publishing.name_queries import KnownNames
    from signoff._store.transaction import Tx


def known(tx: Tx) -> Names:
    store = _store(tx)
    tools, agents = (sorted(_known(store, kind)) for kind in names.KINDS)
    return Names(tools=tools, agents=agents, idle_options=store.idle_options())


def declare(
    tx: Tx, agent: str | None, tools: list[str], idle_options: list[str] | None = None
) -> None:
    """Learn what a process has defined. `idle_options` name tools that the agent lacks."""
    store = _store(tx)
    agents = [] if agent is None else [values.name(agent, "An agent's name")]
    for name in (*tools, *(idle_options or ())):
        values.name(name, "A tool's name")
    store.define("tool", tools)
    if tx.caller is None or agent is None or agent in tx.caller.agents:
        store.define("agent", agents)
        if idle_options is not None:
            store.keep_idle_options(agent or "", idle_options)
    _check(tx, "tool", tools)
    _check(tx, "agent", agents)


def check_call(tx: Tx, tool: str, agent: str | None) -> None:
    """A first call defines a tool or an agent that nothing has declared."""
    spelt = policies.current(tx).well_spelt
    if (tool, agent) not in spelt:
        are_alone = _check(tx, "tool", [tool]), _check(tx, "agent", [agent] if agent else [])
        if all(are_alone) and len(spelt) < 4096:
            spelt.add((tool, agent))


def check_agent(tx: Tx, agent: str) -> None:
    """A hold on a misspelt agent would stop nothing. One that is yet to come may be held."""
    values.name(agent, "An agent's name")
    agents = _known(_store(tx), "agent")
    if agent not in agents and (meant := spelling.misspelt(agent, agents)):
        raise Invalid(f"There is no agent `{agent}`, and nothing changed. Did you mean `{meant}`?")


def _check(tx: Tx, kind: Kind, given: Collection[str]) -> bool:
    """Returns whether the answer is the same in any store."""
    if not (suspects := names.suspects(policies.current(tx), kind, given)):
        return True
    store = _store(tx)
    defined = store.defined(kind).union(given)
    for suspect in suspects:
        if not any(fits(name, (suspect.name,)) for name in defined):
            if not (used := [name for name in store.used(kind) if fits(name, (suspect.name,))]):
                raise Invalid(f"In the policy's rule `{suspect.rule}`, {suspect}")
            store.define(kind, used)
    return False


def _known(store: KnownNames, kind: Kind) -> set[str]:
    return store.defined(kind) | store.used(kind)


def _store(tx: Tx) -> KnownNames:
    from signoff._publishing.name_queries import KnownNames

    return tx.part(KnownNames)
