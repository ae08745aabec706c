"""docs/frameworks.md says what the suite runs, and with which versions."""

from conformance import test_conformance
from conformance.frameworks import FRAMEWORKS
from support import ROOT

PAGE = ROOT / "docs/frameworks.md"


def table():
    tests = vars(test_conformance).values()
    features = dict.fromkeys(test.feature for test in tests if hasattr(test, "feature"))
    rows = [["", *(each.title for each in FRAMEWORKS)], ["---"] * (len(FRAMEWORKS) + 1)]
    rows += [[feature, *(cell(each, feature) for each in FRAMEWORKS)] for feature in features]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def cell(framework, feature):
    if feature in framework.gaps:
        return "no"
    partly = {
        "A repeated call id": framework.drops_repeated_ids,
        "A mixed parallel batch": framework.serial,
        "No call of a reply that was cut off runs": framework.hides_endings,
    }
    return "partly" if partly.get(feature) else "yes"


def test_the_table_of_features_is_the_suites():
    assert table() in PAGE.read_text(encoding="utf-8"), f"Put this in the page:\n{table()}"


def test_the_versions_named_are_those_pinned():
    rows = PAGE.read_text(encoding="utf-8").splitlines()
    for each in FRAMEWORKS:
        folder = ROOT / "tests/apart" / each.name if each.apart else ROOT
        pins = (folder / "constraints.txt").read_text().splitlines()
        row = next(row for row in rows if row.startswith(f"| [{each.title}]"))
        assert f"{each.package}=={row.split(' | ')[2]}" in pins
