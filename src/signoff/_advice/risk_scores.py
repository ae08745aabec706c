"""Scores calls with the stored risk model, and saves a new model."""

import logging

from signoff._advice import reviewed_calls, risk, risk_inputs
from signoff._core import values
from signoff._core.insight import RiskExample, RiskExamples, RiskModel
from signoff._core.records import Advice, Factor
from signoff._core.reviewing import Actor
from signoff._core.state import ReviewRow, RunState, StepRow
from signoff._core.values import Args
from signoff._store import find
from signoff._store.transaction import Tx

log = logging.getLogger("signoff")

_AT_ONCE = 200
_GROWTH = 0.05
"""The share of new decisions after which a worker fits the model again."""

_latest: dict[str, RiskModel | None] = {}


def model(tx: Tx) -> RiskModel | None:
    if (id := tx.state.risk_id()) is None:
        return None
    if (found := _latest.get(id)) is None:
        found = reviewed_calls.store(tx).model(id)
        _latest.clear()
        _latest[id] = found
    return found


def of_call(
    tx: Tx, run: RunState, step: StepRow, args: Args | None = None
) -> tuple[float | None, list[Factor]]:
    """The risk is None if there is no model or if it fails, as advice must not block a review."""
    try:
        if (known := model(tx)) and (own := known.for_tenant(_hashed_tenant(run))):
            return risk.score(own, risk_inputs.read(tx, run, step, args))
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        log.exception("The risk of a call of %s could not be scored.", step.tool)
    return None, []


def note(tx: Tx, run: RunState, step: StepRow, review: ReviewRow) -> None:
    """Put a call's risk, and the factors behind it, on its review."""
    if review.kind in ("question", "outcome"):
        return
    review.risk, factors = of_call(tx, run, step)
    if factors or review.advice:
        review.advice = (review.advice or Advice()).model_copy(update={"factors": factors})


def examples(tx: Tx, after: int | None) -> RiskExamples:
    """A page of reviewed calls to fit a model on, newest first."""
    found = []
    rows = reviewed_calls.store(tx).before(after, _AT_ONCE)
    for case in reviewed_calls.from_rows(tx, rows):
        run, step = find.run(tx, case.run_id, lock=False), find.step(tx, case.run_id, case.step)
        features = risk.named_features(risk_inputs.read(tx, run, step))
        id, tenant = values.fingerprint(run.id), _hashed_tenant(run)
        found.append(RiskExample(run=id, tenant=tenant, signs=features, wrong=case.wrong))
    return RiskExamples(lessons=found, next=rows[-1].seq if len(rows) == _AT_ONCE else None)


def save(tx: Tx, model: RiskModel, by: Actor) -> None:
    """Save a new model. Conditions can read the risk, so this is audited like a new policy."""
    state = tx.state.lock()
    state.risk_id = values.fingerprint(model.model_dump(mode="json"))
    reviewed_calls.store(tx).replace_model(state.risk_id, model)
    figures = model.model_dump(include={"decisions", "wrong", "auroc"})
    state.emit("policy.learned", by=by.name or None, model=state.risk_id, **figures)


def rescore(tx: Tx, after: int | None) -> int | None:
    """Score the next few pending reviews again. Returns the next `after`, or None at the end."""
    waiting = reviewed_calls.store(tx).pending(after or 0, 20)
    for _, _, id in sorted(waiting, key=lambda row: row[1]):
        note(tx, *find.locked_review(tx, id))
    return waiting[-1][0] if waiting else None


def is_stale(tx: Tx) -> bool:
    """Whether there is a model, and enough has been decided since to fit it again."""
    known = model(tx)
    return bool(
        known and reviewed_calls.store(tx).count_since(known.at) > known.decisions * _GROWTH
    )


def _hashed_tenant(run: RunState) -> str | None:
    """The model outlives the erasure of its runs, so it holds no tenant's name."""
    return run.tenant and values.fingerprint(run.tenant)
