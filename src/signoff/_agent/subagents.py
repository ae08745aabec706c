"""An agent as another's tool. The call is idempotent: making it again resumes the child run."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from pydantic import Field

from signoff._agent.loop import SubAgentFailed
from signoff._backends.protocol import Backend
from signoff._core import values
from signoff._core.calls import Call, RunOptions
from signoff._core.errors import Paused, Rejected, Unavailable, Unconfirmed
from signoff._core.records import Review, Run
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.scope import current

Start = Callable[[Mode, RunOptions, bool], Awaitable[Run]]
_Task = Annotated[str, Field(description="What to do, with all that it needs to know.")]
_ALL = 10_000


def delegate(agent: str, start: Start) -> Callable[..., Any]:
    def hand_over(task: _Task) -> Any:
        scope = current.get()
        assert scope, "the gate calls a tool only inside a run"
        assert scope.call
        # If the parent runs on an event loop, the child's async tools belong on that loop too.
        if scope.awaited:
            return _run_child(AWAITING, scope.executor.backend, scope.call, agent, start, task)
        return run_blocking(
            _run_child(BLOCKING, scope.executor.backend, scope.call, agent, start, task)
        )

    return hand_over


async def _run_child(
    mode: Mode, backend: Backend, call: Call, agent: str, start: Start, task: str
) -> Any:
    parent, step = call.run_id, call.step

    async def listed(run: str, status: str, kind: str | None = None) -> list[Review]:
        return await mode.do(backend.list_reviews, status, run, None, kind, _ALL, None)

    # When a person has the call run again, the child starts over in a new run.
    retried = await listed(parent, "retried", "verification") if call.review else []
    again = sum(review.step == step for review in retried)
    id = f"{parent}~{step}" + (f".{again}" if again else "")
    id = id if len(id) <= 200 else f"run-{values.fingerprint(id)}"
    child = RunOptions(id=id, goal=task, agent=agent, parent=parent, parent_step=step, kind="agent")
    try:
        run = await start(mode, child, False)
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
