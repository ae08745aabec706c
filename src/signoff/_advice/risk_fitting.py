"""Fits the risk model. Only this module needs the `insight` extra."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from signoff._core import clock, extras
from signoff._core.errors import Invalid
from signoff._core.insight import Regression, RiskExample, RiskModel, TenantRegression

try:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
except ImportError:
    raise Invalid(extras.missing("Learning", "insight")) from None

_FEWEST, _FEWEST_OF_EACH = 20, 3
_FEWEST_RUNS = 3  # A feature of fewer runs describes those runs, and predicts nothing.
_HELD_OUT = 5  # Every fifth run is kept out of the fit that is measured.


def fit(examples: Sequence[RiskExample]) -> RiskModel:
    """Each tenant that has enough decisions gets a model from those alone."""
    by_tenant: defaultdict[str | None, list[RiskExample]] = defaultdict(list)
    for each in examples:
        by_tenant[each.tenant].append(each)
    fitted = {tenant: _regression(own) for tenant, own in by_tenant.items() if _is_enough(own)}
    wrong, has_tenants = sum(each.wrong for each in examples), any(by_tenant)
    if not fitted:
        raise Invalid(
            f"There is too little to learn from: {len(examples)} judged calls, of which people "
            f"corrected {wrong}. It takes {_FEWEST}, with {_FEWEST_OF_EACH} approved and "
            f"{_FEWEST_OF_EACH} edited or rejected{', in one tenant' * has_tenants}. Try again "
            "after more reviews."
        )
    if not has_tenants:
        return RiskModel(**dict(fitted[None]))
    return RiskModel(
        bias=0,
        weights={},
        decisions=len(examples),
        wrong=wrong,
        auroc=None,
        at=clock.now(),
        tenants=[TenantRegression(tenant=tenant, **dict(own)) for tenant, own in fitted.items()],
    )


def _regression(examples: Sequence[RiskExample]) -> Regression:
    names, rows, model = _fit(examples)
    means = rows.mean(axis=0).flat
    weights = zip(names.feature_names_, model.coef_[0], means, strict=True)
    return Regression(
        bias=model.intercept_[0],
        weights={name: (round(weight, 5), round(mean, 5)) for name, weight, mean in weights},
        decisions=len(examples),
        wrong=sum(each.wrong for each in examples),
        auroc=_held_out_auroc(examples),
        at=clock.now(),
    )


def _fit(examples: Sequence[RiskExample]) -> tuple[Any, Any, Any]:
    runs = Counter(name for name, _ in {(n, each.run) for each in examples for n in each.signs})
    fewest = min(_FEWEST_RUNS, max(runs.values()))
    names = DictVectorizer().fit([{name: 1 for name in runs if runs[name] >= fewest}])
    rows = names.transform([each.signs for each in examples])
    model = LogisticRegression(C=0.3, max_iter=1000).fit(rows, [each.wrong for each in examples])
    return names, rows, model


def _held_out_auroc(examples: Sequence[RiskExample]) -> float | None:
    left_out = set(list(dict.fromkeys(each.run for each in examples))[::_HELD_OUT])
    known = [each for each in examples if each.run not in left_out]
    unseen = [each for each in examples if each.run in left_out]
    if not (_is_enough(known) and _is_enough(unseen)):
        return None
    names, _, model = _fit(known)
    scores = model.decision_function(names.transform([each.signs for each in unseen]))
    return round(float(roc_auc_score([each.wrong for each in unseen], scores)), 3)


def _is_enough(examples: Sequence[RiskExample]) -> bool:
    wrong = sum(each.wrong for each in examples)
    return len(examples) >= _FEWEST and min(wrong, len(examples) - wrong) >= _FEWEST_OF_EACH
