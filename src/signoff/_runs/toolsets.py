"""The tools that a rewind may name.

Another agent's tool is left out, because it would be judged by this agent's rules.
"""

from signoff._core import history, values
from signoff._core.calls import ASK_TOOL, FINAL_ANSWER, ToolSpec
from signoff._core.errors import Invalid
from signoff._core.state import RunState
from signoff._core.translatable import say
from signoff._store import policies
from signoff._store.transaction import Tx

_BUILT_IN = (ASK_TOOL, FINAL_ANSWER)


def of(tx: Tx, run: RunState) -> dict[str, ToolSpec]:
    """The tools that the run's agent declared or, if it declared none, those that it has called."""
    goal = tx.steps.by_key(run.id, history.GOAL) if run.kind == "agent" else None
    if (ids := goal.args.get("tools") if goal else run.tools) is not None:
        return {spec.name: spec for spec in tx.tools.among(ids)}
    called, policy = tx.runs.callers(), policies.current(tx)
    own = {tool: id for agent, tool, id in called if agent == run.agent}
    found: dict[str, ToolSpec | None] = {name: tx.tools.get(id) for name, id in own.items()}
    # A tool that nobody has called yet is offered too, unless the policy ties it to an agent.
    for name in set(tx.tools.names()) - {tool for _, tool, _ in called}:
        if not policy.singles_out(name, run.agent):
            found[name] = tx.tools.newest(name)
    return {name: spec for name, spec in found.items() if spec and name not in _BUILT_IN}


def named(tx: Tx, run: RunState, name: str) -> ToolSpec:
    if spec := (own := of(tx, run)).get(values.name(name, "A tool's name")):
        return spec
    whose = (
        say("The agent {agent}", agent=run.agent) if run.agent else say("Run {run!r}", run=run.id)
    )
    raise Invalid(
        say(
            "{whose} is not known to have a tool {tool!r}, and a rewind cannot lend it another "
            "agent's. Name one of its own: {known}.",
            whose=whose,
            tool=name,
            known=values.shorten(", ".join(sorted(own)), 500) or say("none"),
        )
    )
