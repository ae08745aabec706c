"""What a caller of the server may see and do.

Admins and auditors see everything. A reviewer sees the reviews that are open to every reviewer or
have ever asked one of their groups, and the runs of those reviews. An agent sees its own runs, the
runs that it began for its sub-agents, and their reviews. An application reads nothing, and answers
reviews for their requesters.
"""

from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Forbidden
from signoff._core.people import Caller
from signoff._core.state import RunState
from signoff._core.translatable import either, say
from signoff._store import find, policies
from signoff._store.transaction import Tx
from signoff._store.visibility import Visibility

_ROLE_NAMES = {
    "agent": say("an agent"),
    "application": say("an application"),
    "reviewer": say("a reviewer"),
    "admin": say("an admin"),
    "auditor": say("an auditor"),
}


def require(caller: Caller, *roles: str) -> None:
    if caller.role in roles:
        return
    if caller.role == "application":
        raise Forbidden(
            "An application's token can only approve, reject, respond and withdraw for a run's "
            "requester. Use an agent's or a person's token for anything else."
        )
    refusal = say(
        "This takes {needed}, and {name} is {role}. {advice}",
        needed=either(_ROLE_NAMES[role] for role in roles),
        name=caller.name,
        role=_ROLE_NAMES[caller.role],
        advice="Use an agent's token." if roles == ("agent",) else say("Ask someone who is."),
    )
    raise Forbidden(refusal)


def see_review(tx: Tx, caller: Caller, id: str) -> None:
    if not Visibility(tx.reader).review(caller, values.name(id, "A review's id")):
        find.review(tx, id)
        raise _not_visible(caller, say("Review {id}", id=id))


def see_run(tx: Tx, caller: Caller, id: str) -> None:
    if not _sees_run(tx, caller, values.name(id, "A run's id")):
        find.run(tx, id, lock=False)
        raise _not_visible(caller, say("Run {id!r}", id=id))


def act_on_review(tx: Tx, caller: Caller, id: str) -> None:
    """Check the caller's role and that they see the review. The decision checks their group."""
    require(caller, "reviewer", "admin")
    see_review(tx, caller, id)


def steer_run(tx: Tx, caller: Caller, id: str) -> None:
    require(caller, "reviewer", "admin")
    see_run(tx, caller, id)


def may_see_run(tx: Tx, id: str) -> bool:
    """Whether the caller may be told of a run that their request did not name."""
    return tx.caller is None or _sees_run(tx, tx.caller, id)


def checked_run_options(tx: Tx, caller: Caller, options: RunOptions) -> RunOptions:
    """Check the agent's name in the options of a run that a token begins, or fill it in.

    The token must list that name, or an agent could escape a rule by calling itself by another.
    A sub-agent may have another name if the policy treats both names alike.
    """
    existing = tx.runs.get(options.id)
    parent = None if existing or not options.parent else find.run(tx, options.parent, lock=False)
    if related := existing or parent:
        own_run(tx, related)
    agent = options.agent or (related.agent if related else None) or caller.agents[0]
    if agent not in caller.agents:
        is_subagent = (
            existing.owner if existing else parent and (options.parent_step or not options.kind)
        )
        if not related or not is_subagent:
            raise _token_lacks_agent(caller, f"not for the agent {agent}")
        if not policies.current(tx).treats_alike(agent, owner := related.owner or related.agent):
            raise _token_lacks_agent(
                caller, f"and the policy can tell its sub-agent {agent} from {owner}"
            )
    return options.model_copy(update={"agent": agent})


def own_run(tx: Tx, run: RunState) -> None:
    """Refuse a caller whose token is not for this run's agent."""
    if (caller := tx.caller) and not _is_own(caller, run):
        raise _not_visible(caller, f"Run {run.id!r}")


def owner_of(tx: Tx, options: RunOptions, parent: RunState | None) -> str | None:
    """The agent that owns a new sub-agent's run, if the caller's token does not list the sub-agent.

    Without an owner, another agent with the sub-agent's name could reach the run.
    """
    if parent and tx.caller and options.agent not in tx.caller.agents:
        return parent.owner or parent.agent
    return None


def own_agents(tx: Tx, agents: list[str]) -> list[str]:
    """Those of a worker's agents that its token names. Any others can only be sub-agents."""
    if tx.caller is None:
        return agents
    own = [agent for agent in tx.caller.agents if agent in agents]
    if agents and not own:
        raise _token_lacks_agent(tx.caller, f"not for the agent {agents[0]}")
    return own


def _sees_run(tx: Tx, caller: Caller, id: str) -> bool:
    if caller.role == "agent":  # Every call over HTTP comes here, and this is the cheaper read.
        run = tx.runs.get(id)
        return run is not None and _is_own(caller, run)
    return Visibility(tx.reader).run(caller, id)


def _is_own(caller: Caller, run: RunState) -> bool:
    return (run.owner or run.agent) in caller.agents


def _token_lacks_agent(caller: Caller, but: str) -> Forbidden:
    return Forbidden(
        f"This token is for {', '.join(caller.agents)}, {but}. One token can serve several: "
        "repeat `--agent` in `signoff tokens create`."
    )


def _not_visible(caller: Caller, what: str) -> Forbidden:
    if caller.role == "application":
        return _token_lacks_agent(caller, f"and {what.lower()} belongs to another agent")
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
