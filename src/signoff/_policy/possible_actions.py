"""What the policy could do to a tool's calls, before their arguments are known."""

from signoff._core.calls import FINAL_ANSWER, ToolSpec
from signoff._core.turns import PossibleActions
from signoff._policy.conditions import expression
from signoff._policy.rules import Policy, Rule, fits


def of(policy: Policy, agent: str | None, tool: ToolSpec | None) -> PossibleActions:
    """With no `tool`, the answer covers any tool, as for a server that does not list its tools."""
    known = {"agent": agent} | ({"tool": tool.name} if tool else {})
    rules = [(each.action, each.when) for each in _covering(policy, agent, tool)]
    for action in ("review", "verify"):
        if own := getattr(tool, action, False):
            rules.append((action, own if isinstance(own, str) else None))
    possible = [
        (action, when)
        for action, when in rules
        if when is None or expression(when).decided_by(known) is not False
    ]
    actions = {action for action, _ in possible}
    by_default = (tool is None or tool.name != FINAL_ANSWER) and any(
        layer.default != "allow" and not _always_allows(layer, agent, tool, known)
        for layer in policy.layers
    )
    return PossibleActions(
        stops=by_default or bool(actions & {"deny", "review"}),
        verifies="verify" in actions,
        reads_confidence=any(when and expression(when).reads("confidence") for _, when in possible),
    )


def _covering(policy: Policy, agent: str | None, tool: ToolSpec | None) -> list[Rule]:
    if tool:
        return list(policy.covering(tool.name, agent))
    return [
        rule
        for rule in policy.rules
        if fits(agent or "", rule.agents) and rule.tools != (FINAL_ANSWER,)
    ]


def _always_allows(
    policy: Policy, agent: str | None, tool: ToolSpec | None, known: dict[str, str | None]
) -> bool:
    return any(
        rule.action == "allow"
        and (tool is not None or "*" in rule.tools)
        and (rule.when is None or expression(rule.when).decided_by(known) is True)
        for rule in _covering(policy, agent, tool)
    )
