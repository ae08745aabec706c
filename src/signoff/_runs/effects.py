"""Calls that a rewind left behind after they had started. Their effects are not undone."""

from collections.abc import Iterable

from signoff._core import model_text, values
from signoff._core.records import Effect, Finding
from signoff._core.state import RunState, StepRow
from signoff._store import policies
from signoff._store.transaction import Tx

_MOST_NAMED = 5


def of(tx: Tx, steps: Iterable[StepRow]) -> list[Effect]:
    """The effects of these steps. A call that failed or was cut off may have had one too."""
    return [
        Effect(
            run_id=step.run_id,
            step=step.number,
            tool=step.tool,
            args=policies.masked(tx, step.tool_id, step.args),
            status=step.status,
        )
        for step in steps
        if step.tool and step.status and step.starts and not step.idempotent
    ]


def with_caution(run: RunState, step: StepRow) -> list[Finding]:
    """A step's cautions, with one more if it could repeat an effect that stands.

    Its arguments play no part: a refund of 20 after one of 25 still pays twice.
    """
    same = [effect for effect in run.effects or () if effect.tool == step.tool]
    if not same or step.idempotent or any(each.code == "rewound" for each in step.cautions):
        return step.cautions
    return [*step.cautions, *map(_caution, same[-_MOST_NAMED:])]


def _caution(effect: Effect) -> Finding:
    text = (
        f"{effect.tool} already started before a rewind, with "
        f"{values.shorten(model_text.as_text(effect.args), 500)} (step {effect.step} of run "
        f"{effect.run_id!r}). That was not undone, so this call may repeat it."
    )
    seen = {"run": effect.run_id, "step": effect.step, "args": effect.args}
    return Finding(rule="rewound", code="rewound", text=text, values=seen)
