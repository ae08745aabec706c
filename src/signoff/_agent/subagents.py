"""An agent as another's tool. The call is idempotent: making it again resumes the child run."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from pydantic import Field

from signoff._agent.loop import SubAgentFailed
from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Paused, Rejected, Unavailable, Unconfirmed
from signoff._core.records import Run
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.session import current
from signoff._reviews import reviews

Drive = Callable[[Mode, RunOptions, bool], Awaitable[Run]]
_Task = Annotated[str, Field(description="What to do, with all that it needs to know.")]
_ALL = 10_000


def delegate(agent: str, drive: Drive) -> Callable[..., Any]:
    def hand_over(task: _Task) -> Any:
        here = current.get()
        assert here, "the gate calls a tool only inside a run"
        # The child's async tools belong on the event loop of its parent's, if that has one.
        if here[1].awaited:
            return _work(AWAITING, agent, drive, task)
        return run_blocking(_work(BLOCKING, agent, drive, task))

    return hand_over


async def _work(mode: Mode, agent: str, drive: Drive, task: str) -> Any:
    session, scope = current.get() or (None, None)
    assert session
    assert scope
    assert scope.call
    parent, step, service = session.origin.id, scope.call.step, session.parts.service

    async def listed(run: str, status: str, kind: str | None = None) -> list[Any]:
        return await mode.do(service.peek, reviews.page, status, run, None, kind, _ALL, None)

    # When a person has the call run again, the work begins anew in a run of its own.
    retried = await listed(parent, "retried", "verification") if scope.call.review else []
    again = sum(review.step == step for review in retried)
    id = f"{parent}~{step}" + (f".{again}" if again else "")
    id = id if len(id) <= 200 else f"run-{values.fingerprint(id)}"
    child = RunOptions(id=id, goal=task, agent=agent, parent=parent, parent_step=step, kind="agent")
    try:
        run = await drive(mode, child, False)
    except (Rejected, Unconfirmed) as refusal:
        return f"{agent} has no answer to give. {refusal}"
    except Unavailable:
        raise
    except Exception as error:
        raise SubAgentFailed(f"run {id!r}: {values.describe(error)}") from error
    if run.status == "finished":
        return run.output
    if run.status == "cancelled":
        return f"A person cancelled {agent} before it finished. What it did until then stands."
    if run.status == "failed":
        raise SubAgentFailed(f"run {id!r}: {run.error}")
    if run.status == "paused":
        raise Paused("review", parent, await listed(id, "pending"))
    raise Paused("held" if run.status == "held" else "busy", parent)
