"""The tools that a rewind may name. Another agent's would be judged by this agent's rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from signoff._model import history, values
from signoff._model.calls import ASK_TOOL, FINAL_ANSWER, ToolSpec
from signoff._model.errors import Invalid
from signoff._service import dossiers, policies
from signoff._store.rows import RunRow

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


def of(tx: Tx, run: RunRow, only: str | None = None) -> dict[str, ToolSpec]:
    """A built-in agent says what it has. Of other code, the store knows only what it has called."""
    goal = tx.steps.by_key(run.id, history.GOAL) if run.kind == "agent" else None
    if goal and "tools" in goal.args:
        return {spec.name: spec for spec in tx.tools.among(goal.args["tools"])}
    names = {only} if only else set(dossiers.trails(tx).tool_names())
    found = {name: _callable(tx, run, name) for name in names - {ASK_TOOL, FINAL_ANSWER}}
    return {name: spec for name, spec in found.items() if spec and not spec.question}


def named(tx: Tx, run: RunRow, name: str) -> ToolSpec:
    if spec := of(tx, run, values.name(name, "A tool's name")).get(name):
        return spec
    whose = f"The agent {run.agent}" if run.agent else f"Run {run.id!r}"
    known = values.shorten(", ".join(sorted(of(tx, run))), 500) or "none"
    raise Invalid(
        f"{whose} is not known to have a tool {name!r}, and a rewind cannot lend it another "
        f"agent's. Name one of its own: {known}."
    )


def _callable(tx: Tx, run: RunRow, name: str) -> ToolSpec | None:
    """One that nobody has called yet is anyone's, unless the policy has an agent in mind for it."""
    if own := tx.runs.last_definition(name, run.agent):
        return tx.tools.get(own)
    if tx.runs.has_called(name) or policies.current(tx).singles_out(name, run.agent):
        return None
    return tx.tools.newest(name)
