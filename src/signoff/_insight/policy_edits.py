"""Applies a suggested change to a policy file's text, keeping its comments and layout."""

import difflib
import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from signoff._insight.tuning import Amendment
from signoff._policy.rules import Policy


def amended(source: str, policy: Policy, change: Amendment) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    dash = re.search(r"^( *)- ", source, re.MULTILINE)
    offset = len(dash[1]) if dash else 2
    yaml.indent(sequence=offset + 2, offset=offset)
    document = yaml.load(source) or {}
    rules = document["rules"] = document.get("rules") or []
    taken = {rule.name for rule in policy.rules}
    added = [_as_yaml(rule, taken) for rule in change.added]
    place = policy.rules.index(change.rule) if change.rule else len(rules) - 1
    for later, rule in enumerate(added, place + 1):
        rules.insert(later, rule)
    if change.when:
        rules[place]["when"] = change.when
    elif change.rule:
        del rules[place]
    yaml.dump(document, text := io.StringIO())
    return text.getvalue()


def diff(before: str, after: str) -> str:
    old, new = before.splitlines(), after.splitlines()
    found = difflib.unified_diff(old, new, "policy.yaml", "policy.yaml", lineterm="")
    return "\n".join(found) + "\n"


def _as_yaml(rule: dict[str, Any], taken: set[str]) -> dict[str, Any]:
    written = dict(rule)
    while written["name"] in taken:
        written["name"] += "-more"
    for key in written.keys() & {"tools", "agents"}:
        written[key] = CommentedSeq(written[key])
        written[key].fa.set_flow_style()
    return written
