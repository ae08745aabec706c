"""The chance that a person would correct a call. Scoring needs no library; see `fitting`."""

import math

from signoff._advice import risk_features
from signoff._advice.risk_features import Sign, Situation
from signoff._core import values
from signoff._core.insight import RiskModel
from signoff._core.records import Factor

_MOST_FACTORS, _NOTABLE = 3, 0.15

_SAYINGS = {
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


def named(call: Situation) -> dict[str, float]:
    return {_name(sign): float(strength) for sign, strength in risk_features.of(call).items()}


def chance(model: RiskModel, strengths: dict[str, float]) -> float:
    known = strengths.keys() & model.weights.keys()
    odds = model.bias + sum(model.weights[name][0] * strengths[name] for name in known)
    return round(1 / (1 + math.exp(-max(-30, min(odds, 30)))), 4)


def score(model: RiskModel, call: Situation) -> tuple[float, list[Factor]]:
    """The risk, and what raises it most above that of an ordinary call."""
    strengths, raised = {}, []
    for sign, strength in risk_features.of(call).items():
        strengths[name := _name(sign)] = strength
        weight, usual = model.weights.get(name, (0, 0))
        if weight > 0 and weight * (strength - usual) > _NOTABLE and sign[0] in _SAYINGS:
            raised.append((weight * (strength - usual), sign))
    factors = [_factor(sign) for _, sign in sorted(raised, reverse=True)]
    return chance(model, strengths), list(dict.fromkeys(factors))[:_MOST_FACTORS]


def _factor(sign: Sign) -> Factor:
    argument = sign[2] if len(sign) > 2 else None
    return Factor(code=sign[0], argument=argument, text=_SAYINGS[sign[0]].format(argument=argument))


def _name(sign: Sign) -> str:
    return sign[0] if len(sign) == 1 else values.fingerprint(*sign)[:16]
