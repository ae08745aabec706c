"""A rewind may name only a tool that is the agent's own."""

import pytest

from signoff import Invalid, Signoff
from signoff.testing import ScriptedModel

from support.gate import raised

ONLY_BILLING = [
    "{name: r, tools: [wire], agents: [billing], action: review}",
    """{name: r, tools: [wire], when: "agent == 'billing'", action: review}""",
]


class Firm:
    def __init__(self, so):
        self.so, self.ran = so, []
        self.lookup, self.note, self.wire = map(self.tool, ("lookup", "note", "wire"))

    def tool(self, name, mark=None):
        def act(order: str) -> None:
            self.ran.append(mark or name)

        return self.so.tool(act, name=name)

    def agent(self, name, *tools):
        model = ScriptedModel(("lookup", {"order": "A1"}), "Done.", "Done again.")
        return self.so.agent(name, model=model, tools=[self.lookup, *tools])

    def block(self, id, agent, tool):
        with self.so.run(id, agent=agent):
            tool("A1")


def test_an_agent_is_not_rewound_to_another_agents_tool(so):
    firm = Firm(so)
    firm.agent("billing", firm.wire).start("Look", id="b")
    support = firm.agent("support", firm.note)
    support.start("Look", id="t")

    for tool in ("wire", firm.wire, "final_answer"):
        raised(Invalid, so.runs.rewind, "t", 3, tool=tool, by="bo", match="own: lookup, note")

    assert (support.resume("t").output, firm.ran) == ("Done.", ["lookup", "lookup"])


def test_of_two_tools_with_one_name_the_agents_own_runs(so):
    firm = Firm(so)
    support = firm.agent("support", firm.note)
    support.start("Look", id="t")
    firm.agent("billing", firm.tool("note", "billing's note"))

    so.runs.rewind("t", 3, tool="note", by="bo")

    assert (support.resume("t").status, firm.ran) == ("finished", ["lookup", "note"])


def test_a_tool_that_a_new_version_lacks_does_not_run_and_one_that_it_adds_may(so):
    firm = Firm(so)
    firm.agent("support", firm.wire).start("Look", id="t")
    so.runs.rewind("t", 3, tool="wire", by="bo")
    newer = firm.agent("support", firm.note)

    run = newer.resume("t")

    assert (run.status, firm.ran) == ("finished", ["lookup"])
    [call] = [step for step in run.steps if step.tool == "wire"]
    so.runs.rewind("t", call.number, tool="note", by="bo")
    assert (newer.resume("t").status, firm.ran) == ("finished", ["lookup", "note"])


def test_an_agent_behind_a_token_says_which_tools_it_has(over_http, sqlite_url):
    firm = Firm(over_http("support", "billing"))
    firm.agent("billing", firm.wire).start("Look", id="b")
    firm.agent("support", firm.note).start("Look", id="t")

    with Signoff(sqlite_url) as so:
        raised(Invalid, so.runs.rewind, "t", 3, tool="wire", by="bo")
        assert so.runs.rewind("t", 3, tool="note", by="bo").steps[-1].tool == "note"


@pytest.mark.parametrize("agent", ["support", None])
def test_a_block_is_not_rewound_to_a_tool_that_only_others_call(so, agent):
    firm = Firm(so)
    firm.block("b", "billing", firm.wire)
    firm.block("t", agent, firm.lookup)

    raised(Invalid, so.runs.rewind, "t", 1, tool="wire", by="bo", match="another agent's")

    firm.block("earlier", agent, firm.wire)
    so.runs.rewind("t", 1, tool="wire", by="bo")


@pytest.mark.parametrize("rule", ONLY_BILLING)
def test_a_tool_that_nobody_has_called_is_anyones_unless_a_rule_says_whose(so, tmp_path, rule):
    firm = Firm(so)
    (policy := tmp_path / "policy.yaml").write_text(f"rules: [{rule}]")
    so.policy.apply(policy, by="ana")
    firm.block("t", "support", firm.lookup)

    raised(Invalid, so.runs.rewind, "t", 1, tool="wire", by="bo")

    so.runs.rewind("t", 1, tool="note", by="bo")
    firm.block("t", "support", firm.lookup)
    assert firm.ran == ["lookup", "note"]
