"""docs/frameworks.md says what the suite runs, and with which versions."""

from collections import defaultdict

from conformance import (
    test_answers,
    test_calls,
    test_chat,
    test_differential,
    test_processes,
    test_steering,
    test_turns,
)
from conformance.frameworks import FRAMEWORKS
from support import ROOT

PAGE = ROOT / "docs/frameworks.md"


def table():
    modules = [test_differential, test_calls, test_answers, test_steering, test_turns]
    modules += [test_chat, test_processes]
    tests = [each for module in modules for each in vars(module).values()]
    features = dict.fromkeys(test.feature for test in tests if hasattr(test, "feature"))
    rows = [["", *(each.title for each in FRAMEWORKS)], ["---"] * (len(FRAMEWORKS) + 1)]
    rows += [[feature, *(cell(each, feature) for each in FRAMEWORKS)] for feature in features]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", *notes()])


def notes():
    titles = defaultdict(dict)
    for each in FRAMEWORKS:
        for feature, why in (each.gaps | shortfalls(each)).items():
            titles[why].setdefault(each.title, []).append(feature)
    for why, rows in titles.items():
        features = dict.fromkeys(feature for each in rows.values() for feature in each)
        yield f"- {', '.join(rows)}, on *{'*, *'.join(features)}*: {why}"


def shortfalls(framework):
    found = dict(framework.partly)
    if framework.drops_repeated_ids:
        found["The model reuses a call id"] = (
            "The framework drops such a call. "
            "The suite checks only that no call starts twice or without approval."
        )
    if framework.serial:
        found["Parallel calls with different decisions"] = (
            "It makes calls one at a time, so their reviews open one at a time."
        )
    return found


def cell(framework, feature):
    if feature in framework.gaps:
        return "no"
    return "partly" if feature in shortfalls(framework) else "yes"


def test_the_table_of_features_is_the_suites():
    assert table() in PAGE.read_text(encoding="utf-8"), f"Put this in the page:\n{table()}"


def test_the_versions_named_are_those_pinned():
    rows = PAGE.read_text(encoding="utf-8").splitlines()
    for each in FRAMEWORKS:
        folder = ROOT / "tests/apart" / each.name if each.apart else ROOT
        pins = (folder / "constraints.txt").read_text().splitlines()
        row = next(row for row in rows if row.startswith(f"| [{each.title}]"))
        assert f"{each.package}=={row.split(' | ')[2]}" in pins
