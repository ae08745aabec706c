"""The chance that a person would correct a call. The model comes from `risk_fitting`."""

import math

from signoff._advice import risk_features
from signoff._advice.risk_features import CallInContext, Feature
from signoff._core import values
from signoff._core.insight import Regression
from signoff._core.records import Factor

_MOST_FACTORS, _SMALLEST_FACTOR = 3, 0.15

_EXPLANATIONS = {
    "tool": "People often correct calls of this tool.",
    "agent": "People often correct this agent.",
    "doubt": "The confidence is low.",
    "size": "{argument} has many items.",
    "amount": "{argument} is large.",
    "magnitude": "People often correct calls with {argument} of about this size.",
    "value": "People often correct calls with this {argument}.",
    "repeat": "The very same call was made before.",
    "same_tool": "The agent has called this tool before.",
    "same_record": "The agent has called this tool on the same record before.",
    "writes": "The agent has made other changes already.",
    "lookups": "The agent has looked up a lot.",
    "errors": "Earlier calls ended in errors.",
    "retry": "The last call of this tool ended in an error.",
    "corrected": "A person has corrected an earlier call here.",
    "unfounded": "It has an id that no user and no result gave.",
    "unchecked": "It has an id that the user gave, and that no result confirms.",
    "turns": "The conversation is long.",
    "unattended": "The agent has done much since the user last spoke.",
    "unannounced": "It has an id that the agent did not just show to the user.",
}


def named_features(call: CallInContext) -> dict[str, float]:
    """A call's features, under the hashed names by which a model knows them."""
    return {_name(feature): float(value) for feature, value in risk_features.of(call).items()}


def chance(model: Regression, features: dict[str, float]) -> float:
    known = features.keys() & model.weights.keys()
    log_odds = model.bias + sum(model.weights[name][0] * features[name] for name in known)
    return round(1 / (1 + math.exp(-max(-30, min(log_odds, 30)))), 4)


def score(model: Regression, call: CallInContext) -> tuple[float, list[Factor]]:
    """The risk, and the features that raise it most above that of an average call."""
    features, raised = {}, []
    for feature, value in risk_features.of(call).items():
        features[name := _name(feature)] = value
        weight, mean = model.weights.get(name, (0, 0))
        if (
            weight > 0
            and weight * (value - mean) > _SMALLEST_FACTOR
            and feature[0] in _EXPLANATIONS
        ):
            raised.append((weight * (value - mean), feature))
    factors = [_factor(feature) for _, feature in sorted(raised, reverse=True)]
    return chance(model, features), list(dict.fromkeys(factors))[:_MOST_FACTORS]


def _factor(feature: Feature) -> Factor:
    argument = feature[2] if len(feature) > 2 else None
    return Factor(
        code=feature[0], argument=argument, text=_EXPLANATIONS[feature[0]].format(argument=argument)
    )


def _name(feature: Feature) -> str:
    return feature[0] if len(feature) == 1 else values.fingerprint(*feature)[:16]
