"""The policy file as people write and save it, and the commands that try it."""

import codecs
import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from signoff import Invalid

from support import ROOT, shared_data
from support.cli import signoff
from support.gate import raised

CLEAN = """\
groups:
  finance: [cy, 李娜]
rules:
  - name: large
    tools: [refund]
    when: args.amount > 100
    action: review
    reviewers: finance
    timeout: 12h
"""
EXAMPLE = ROOT / "examples" / "support-policy.yaml"


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", " \n\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\t\n\t\n").encode(),
        CLEAN.replace("\n", "\t# A comment.\n").replace(": ", ":\t").encode(),
        CLEAN.replace("\n", "\u2028").encode(),
        CLEAN.replace(" > 100", "\n      \t> 100").encode(),
        CLEAN.replace("rules:", "\ufeff# A file that was joined on.\nrules:").encode(),
        f"%YAML 1.1\n---\n{CLEAN}".encode(),
        CLEAN.replace("action: review", "<<: {action: review, timeout: 1h}").encode(),
        CLEAN.replace("12h", "12 hours").encode(),
        CLEAN.replace("12h", "12H").encode(),
        CLEAN.replace("action: review", "Action: Review").encode(),
        CLEAN.replace("[refund]", "refund").encode(),
        CLEAN.replace("[cy, 李娜]", "cy; 李娜").encode(),
        CLEAN.replace("action: review", "action: ｒｅｖｉｅｗ").encode(),
        f"{CLEAN}    description:\n".encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(lite, tmp_path, saved):
    (tmp_path / "saved.yaml").write_bytes(saved)

    clean = lite.so.policy.apply(lite.write(CLEAN), by="root")

    assert lite.so.policy.apply(tmp_path / "saved.yaml", by="root").id == clean.id


@pytest.mark.parametrize(
    ("old", "new", "line", "fix"),
    [
        ("timeout:", "timout:", 9, "Did you mean `timeout`?"),
        ("timeout: 12h", "action: allow", 9, "repeated from line 7"),
        ("args.amount > 100", "args.amount >", 6, "bad condition"),
        ("args.amount > 100", "arg.amount > 100", 6, "args"),
        ("args.amount > 100", "! has(args.id)", 6, "inside quotes"),
        ("reviewers: finance", "reviewers: finanse", 8, "Did you mean `finance`?"),
        ("timeout: 12h", "quorum: 3", 9, "Lower it to 2"),
        ("12h", "12:30", 9, "such as 90s"),
        ("action: review", "action: reveiw", 7, "Did you mean `review`?"),
        ("    when", "\twhen", 6, "not tabs"),
        ("args.amount > 100", "&& args.amount > 100", 6, "as an anchor"),
        ("large", r'"\ud800"', 4, "invalid Unicode escape"),
        ("large", r'"\UFFFFFFFF"', 4, "invalid Unicode escape"),
        ("large", "large\a", 4, "control character"),
        ("groups:", "```yaml\ngroups:", 1, "Markdown fence"),
        ("action: review", "action:\xa0review", 7, "no-break or wide space"),
        ("    when", "\u3000\u3000when", 6, "no-break or wide space"),
        ("action: review", "action：review", 7, "full-width colon"),
    ],
)
def test_check_names_the_line_and_the_likely_fix(lite, old, new, line, fix):
    message = signoff("policy", "check", lite.write(CLEAN.replace(old, new))).refusal

    assert f"policy.yaml, line {line}:" in message
    assert fix in message


@pytest.mark.parametrize("name", ["no", "on", "010", "0x1f", "12:30", "1e3", "a?b"])
def test_a_name_that_yaml_could_take_for_something_else_stays_as_typed(lite, name):
    lite.rules(f"name: {name}, when: args.amount > 1, action: review")

    assert [finding.rule for finding in lite.pay(5).findings] == [name]


def test_a_file_in_another_encoding_is_refused_with_its_line(lite, tmp_path):
    (file := tmp_path / "old.yaml").write_bytes(("# A comment.\n" * 2000 + CLEAN).encode("gbk"))

    raised(Invalid, lite.so.policy.apply, file, by="root", match="line 2002: .* Save the file as")


def test_a_program_with_no_policy_file_does_not_load_the_yaml_library(sqlite_url):
    program = f"import signoff, sys; signoff.Signoff({sqlite_url!r}).close(); print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)

    assert "signoff" in loaded
    assert "yaml" not in loaded


def test_a_quorum_of_a_group_from_accounts_is_only_a_warning(lite):
    text = CLEAN.replace("[cy, 李娜]", "[]").replace("timeout: 12h", "quorum: 3")

    done = signoff("policy", "check", lite.write(text))

    assert (done.code, "line 9: warning" in done.err) == (0, True)


def test_an_alias_bomb_and_an_oversized_file_are_refused(lite):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    bomb = "\n".join(["a0: &a0 x", *levels])

    for text, limit in ((bomb, "100,000 values"), ("#" * 1_000_001, "1 MB"), ("[" * 99, "64")):
        raised(Invalid, lite.so.policy.apply, lite.write(text), by="root", match=limit)


def test_apply_publishes_and_warns_of_a_name_that_is_close_to_a_known_one(lite, sqlite_url):
    lite.pay(5)

    done = signoff(
        "policy", "apply", lite.write(CLEAN.replace("refund", "refund_order")), url=sqlite_url
    )

    assert "Did you mean `refund`?" in done.err
    assert "refund_order" in signoff("policy", "show", url=sqlite_url).out


def test_the_shipped_schema_is_current_and_takes_the_example():
    shipped = json.loads((ROOT / "docs" / "policy.schema.json").read_bytes())
    editor = Draft202012Validator(shipped)

    assert signoff("policy", "schema").json == shipped
    assert editor.is_valid(YAML().load(EXAMPLE.read_bytes()))
    assert not editor.is_valid(YAML().load(CLEAN.replace("timeout", "timout")))


def test_cases_beside_a_policy_pass_or_fail_with_their_line(lite):
    assert "7 passed, 0 failed" in signoff("policy", "test", EXAMPLE).out
    policy = lite.write(CLEAN)
    assert "policy.test.yaml" in signoff("policy", "test", policy).refusal

    lite.write("cases:\n  - {tool: refund, args: {amount: 500}, expect: allow}", "policy.test.yaml")
    done = signoff("policy", "test", policy)

    assert done.code == 1
    assert "line 2: refund: expected allow, but it is review by finance" in done.out


def test_simulate_plays_the_history_and_changes_nothing(lite, sqlite_url):
    lite.rules("name: huge, when: args.amount > 1000, action: review")
    for amount in (50, 500, 600):
        lite.pay(amount)
    lite.so.reviews.reject(lite.pay(5000).id, by="ana")
    before = lite.so.audit.events()

    report = signoff("policy", "simulate", lite.write(CLEAN), "--json", url=sqlite_url).json

    assert (report["calls"]["review"], report["calls"]["allow"]) == (3, 1)
    assert [(each["before"], each["after"], each["calls"]) for each in report["changes"]] == [
        ("allow", "review by finance", 2),
        ("review", "review by finance", 1),
    ]
    assert report["labelled"] == {"calls": 1, "stopped": 1, "wrong": 1, "wrong_stopped": 1}
    assert lite.so.audit.events() == before


def test_simulate_reads_conversations_and_names_a_bad_line(lite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    calls = [{"function": {"name": "refund", "arguments": a}} for a in ('{"amount": 500}', "{")]
    line = json.dumps({"messages": [{"role": "assistant", "tool_calls": calls}]})
    file = tmp_path / "talks.jsonl"
    command = "policy", "simulate", lite.write(CLEAN), "--conversations", file

    file.write_bytes(f"{line}\r\n\r\n{line}".encode("utf-16"))
    done = signoff(*command)
    assert "2 of 2 (100.0%) runs would wait" in done.out
    assert "Left out 2 calls" in done.err

    file.write_text(f"{line}\nnot json")
    assert "line 2: this is not JSON" in signoff(*command).refusal


PAY = {"name": "refund", "id": "1"}
LARGE, PAID = {"amount": 500}, '{"paid": 500}'
USE = {"type": "tool_use", "input": LARGE} | PAY
LOGS = {
    "anthropic": [
        {"role": "assistant", "content": [{"type": "text", "text": "One moment."}, USE]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": PAID}]},
    ],
    "langchain": [
        {"type": "human", "content": "Help"},
        {"type": "ai", "content": [USE], "tool_calls": [PAY | {"args": LARGE}]},
        {"type": "tool", "tool_call_id": "1", "content": PAID},
    ],
    "langchain's dicts": [
        {"type": "ai", "data": {"content": "", "tool_calls": [PAY | {"args": LARGE}]}},
        {"type": "tool", "data": {"tool_call_id": "1", "content": PAID}},
    ],
    "langchain's dumps": [
        {"type": "constructor", "kwargs": {"type": "ai", "tool_calls": [PAY | {"args": LARGE}]}},
        {"type": "constructor", "kwargs": {"type": "tool", "tool_call_id": "1", "content": PAID}},
    ],
    "responses": [
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "call_id": "c", "arguments": json.dumps(LARGE)} | PAY,
        {"type": "function_call_output", "call_id": "c", "output": PAID},
    ],
}


@pytest.mark.parametrize("form", LOGS)
def test_a_log_gives_each_call_once_with_its_result_in_any_known_form(lite, tmp_path, form):
    (file := tmp_path / "talks.jsonl").write_text(json.dumps({"messages": LOGS[form]}))
    when = "args.amount == 500 && result.paid == 500"
    policy = lite.write(f"rules: [{{tools: refund, when: {when}, action: verify}}]")

    report = signoff("policy", "simulate", policy, "--conversations", file, "--json").json

    assert sum(report["calls"].values()) == 1
    assert [(rule["calls"], rule["unevaluable"]) for rule in report["rules"]] == [(1, 0)]


@pytest.mark.parametrize(
    "reply",
    [
        {"content": [{"toolUse": {"name": "refund", "input": LARGE}}]},
        {"content": [{"type": "tool-call", "toolName": "refund", "input": LARGE}]},
        {"parts": [{"functionCall": {"name": "refund", "args": LARGE}}]},
        {"content": "", "toolCalls": [{"name": "refund"}]},
        {"content": '<tool_call>{"name": "refund"}</tool_call>'},
    ],
)
def test_a_log_with_calls_in_an_unknown_form_is_refused(lite, tmp_path, reply):
    (file := tmp_path / "talks.jsonl").write_text(json.dumps([{"role": "assistant"} | reply]))

    done = signoff("policy", "simulate", lite.write(CLEAN), "--conversations", file)

    assert "line 1, message 1: this holds a call in a form" in done.refusal


def test_the_example_policy_does_better_than_chance_on_the_shared_conversations(tmp_path):
    file = tmp_path / "some.jsonl"
    file.write_bytes(b"\n".join(shared_data("trajectories.jsonl").read_bytes().splitlines()[::4]))

    options = "--conversations", file, "--against", EXAMPLE, "--json"
    writes = signoff("policy", "simulate", EXAMPLE, *options).json["labelled"]

    assert writes["wrong_stopped"] / writes["wrong"] > writes["stopped"] / writes["calls"] + 0.1


def test_grants_and_absences_have_commands(lite, sqlite_url):
    lite.rules("when: args.amount > 1, action: review, reviewers: managers, waivable: true")

    def run(*words):
        return signoff(*words, url=sqlite_url)

    id = run("grants", "create", "refund", "--conversation", "c", "--uses", 2).out.strip()
    assert lite.pay(50, conversation="c") is None
    assert "1 of 2" in run("grants", "list").out
    run("grants", "revoke", id)
    review = lite.pay(50, conversation="c")

    run("away", "set", "ana", "--until", "7d", "--stand-in", "fay", "--by", "ana")
    assert "fay" in run("away", "list").out
    assert "assigned to fay" in run("reviews", "assign", review.id, "fay", "--by", "bo").out
    run("away", "end", "ana", "--by", "ana")
    assert run("away", "list", "--json").json == []
