"""What a caller of the server may see and do.

Admins and auditors see everything. A reviewer sees the reviews that ask or have asked one of
their groups, or anyone, and the runs of those. An agent sees its own runs, those that it began for
its sub-agents, and their reviews.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Forbidden
from signoff._core.people import Caller
from signoff._core.state import RunRow
from signoff._core.translatable import either, say
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx
    from signoff._store.visibility import Visibility

_WHO = {
    "agent": say("an agent"),
    "reviewer": say("a reviewer"),
    "admin": say("an admin"),
    "auditor": say("an auditor"),
}


def require(caller: Caller, *roles: str) -> None:
    if caller.role in roles:
        return
    refusal = say(
        "This takes {needed}, and {name} is {role}. {advice}",
        needed=either(_WHO[role] for role in roles),
        name=caller.name,
        role=_WHO[caller.role],
        advice="Use an agent's token." if roles == ("agent",) else say("Ask someone who is."),
    )
    raise Forbidden(refusal)


def see_review(tx: Tx, caller: Caller, id: str) -> None:
    if not _sight(tx).review(caller, values.name(id, "A review's id")):
        find.review(tx, id)
        raise _hidden(caller, say("Review {id}", id=id))


def see_run(tx: Tx, caller: Caller, id: str) -> None:
    if not _sight(tx).run(caller, values.name(id, "A run's id")):
        find.run(tx, id, lock=False)
        raise _hidden(caller, say("Run {id!r}", id=id))


def act_on_review(tx: Tx, caller: Caller, id: str) -> None:
    """Whether it is this person's turn is for the decision itself to say."""
    require(caller, "reviewer", "admin")
    see_review(tx, caller, id)


def steer_run(tx: Tx, caller: Caller, id: str) -> None:
    require(caller, "reviewer", "admin")
    see_run(tx, caller, id)


def may_see_run(tx: Tx, id: str) -> bool:
    """For an operation that comes upon a run which its request did not name."""
    return tx.caller is None or _sight(tx).run(tx.caller, id)


def own_origin(tx: Tx, caller: Caller, origin: RunOptions) -> RunOptions:
    """A run that an agent begins is its own, so it cannot choose whose rules apply to it.

    Only a sub-agent may have a name that the token lacks, and only one that changes no verdict.
    """
    known = tx.runs.get(origin.id)
    parent = None if known or not origin.parent else find.run(tx, origin.parent, lock=False)
    if near := known or parent:
        own_run(tx, near)
    agent = origin.agent or (near.agent if near else None) or caller.agents[0]
    if agent not in caller.agents:
        below = known.owner if known else parent and (origin.parent_step or not origin.kind)
        if not near or not below:
            raise _unnamed(caller, f"not for the agent {agent}")
        if not policies.current(tx).treats_alike(agent, owner := near.owner or near.agent):
            raise _unnamed(caller, f"and the policy can tell its sub-agent {agent} from {owner}")
    return origin.model_copy(update={"agent": agent})


def own_run(tx: Tx, run: RunRow) -> None:
    if (caller := tx.caller) and (run.owner or run.agent) not in caller.agents:
        raise _hidden(caller, f"Run {run.id!r}")


def owner_of(tx: Tx, origin: RunOptions, parent: RunRow | None) -> str | None:
    """So that the token and the workers of a real agent of that name have no part in the run."""
    if parent and tx.caller and origin.agent not in tx.caller.agents:
        return parent.owner or parent.agent
    return None


def own_agents(tx: Tx, agents: list[str]) -> list[str]:
    """Those of a worker's agents that its token names. Any others can only be sub-agents."""
    if tx.caller is None:
        return agents
    own = [agent for agent in tx.caller.agents if agent in agents]
    if agents and not own:
        raise _unnamed(tx.caller, f"not for the agent {agents[0]}")
    return own


def _unnamed(caller: Caller, but: str) -> Forbidden:
    return Forbidden(
        f"This token is for {', '.join(caller.agents)}, {but}. One token can serve several: "
        "repeat `--agent` in `signoff tokens create`."
    )


def _hidden(caller: Caller, what: str) -> Forbidden:
    if caller.role == "agent":
        return Forbidden(
            f"{what} belongs to another agent, and this token is for {', '.join(caller.agents)}. "
            "Use another run id, or that agent's token."
        )
    return Forbidden(
        say(
            "{what} is for groups that {name} is not in. Ask an admin.", what=what, name=caller.name
        )
    )


def _sight(tx: Tx) -> Visibility:
    from signoff._store.visibility import Visibility

    return tx.part(Visibility)
