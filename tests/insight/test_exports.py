"""Training data, spreadsheets and the feed of events."""

import csv
import io
import json

import pytest
from pydantic import SecretStr

from signoff._insight import exports
from signoff.testing import ScriptedModel

from support.cli import signoff
from support.history import History
from support.server import serving


def export(so, format, **options):
    return [json.loads(line) for line in so.export(format, **options)]


def amounts(messages):
    calls = (call["function"]["arguments"] for m in messages for call in m.get("tool_calls", ()))
    return [(json.loads(each) if isinstance(each, str) else each)["amount"] for each in calls]


@pytest.fixture
def decided(history, monkeypatch):
    monkeypatch.setattr(exports, "_REVIEWS_IN_A_PAGE", 2)
    history.decided(10, agent="a"), history.decided(20, 15), history.decided(30, "reject")
    history.ask(40)


def test_sft_has_conversations_as_people_left_them(so, decided):
    approved, edited = export(so, "sft", system="Be fair.")

    roles = [message["role"] for message in edited["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant"]
    assert (amounts(approved["messages"]), amounts(edited["messages"])) == ([10], [15])
    call, result = edited["messages"][2]["tool_calls"][0], edited["messages"][3]
    assert (result["tool_call_id"], result["content"]) == (call["id"], "refunded 15")
    assert isinstance(call["function"]["arguments"], str)
    assert edited["tools"][0]["function"]["parameters"]["required"] == ["order_id", "amount"]


def test_an_edit_is_a_preference_pair_and_each_verdict_a_label(so, decided):
    [trl], [openai] = export(so, "dpo"), export(so, "dpo", dialect="openai")

    assert (amounts(trl["chosen"]), amounts(trl["rejected"])) == ([15], [20])
    assert (amounts(openai["preferred_output"]), amounts(openai["non_preferred_output"])) == (
        [15],
        [20],
    )
    assert (
        trl["prompt"]
        == openai["input"]["messages"]
        == [{"role": "user", "content": "Please refund order At-2."}]
    )
    labels = [(*amounts(each["completion"]), each["label"]) for each in export(so, "kto")]
    assert labels == [(10, True), (20, False), (15, True), (30, False)]


@pytest.mark.parametrize("format", ["sft", "dpo", "kto"])
def test_an_export_is_the_same_however_small_its_pages_are(so, history, monkeypatch, format):
    for amount in range(10, 15):
        history.decided(amount, amount - 5, conversation="c")
    for amount in (1, 2):
        call = so.calls.request(history.refund, {"order_id": "A1", "amount": amount}, run="twice")
        so.reviews.approve(call.review.id, by="ana", args=call.args | {"amount": 7})
        so.calls.complete(so.calls.claim(call), "refunded")
    whole = export(so, format)

    monkeypatch.setattr(exports, "_STEPS_IN_A_PAGE", 1)

    assert export(so, format) == whole
    assert len(whole) == {"sft": 6, "dpo": 7, "kto": 14}[format]


def test_an_example_begins_at_most_fifty_turns_earlier(history):
    for amount in range(53):
        history.decided(amount, conversation="c")

    assert amounts(export(history.so, "kto")[-1]["prompt"]) == list(range(2, 52))


def test_filters_and_erasure_leave_examples_out(so, decided, clock):
    clock.advance("2d")
    so.runs.erase("t-2", by="dpo")

    assert [len(export(so, "kto", **each)) for each in ({}, {"agent": "a"}, {"tool": "x"})] == [
        2,
        1,
        0,
    ]
    assert [len(export(so, "sft", **each)) for each in ({"since": "1d"}, {"until": "1d"})] == [0, 1]


def test_a_rewritten_answer_is_a_pair_and_earlier_turns_lead_to_it(lite):
    agent = lite.agent("a", model=ScriptedModel("Hello.", "No."), verify="result == 'No.'")
    agent.start("Hi", id="1", conversation="c"), agent.start("Refund?", id="2", conversation="c")
    lite.reviews.respond(lite.reviews.list()[0].id, "Of course.", by="ana")
    agent.resume("2")

    [pair], [whole] = export(lite, "dpo"), export(lite, "sft")

    assert [each["content"] for each in pair["prompt"]] == ["Hi", "Hello.", "Refund?"]
    assert (pair["chosen"][0]["content"], pair["rejected"][0]["content"]) == ("Of course.", "No.")
    assert whole["messages"] == pair["prompt"] + pair["chosen"]


@pytest.mark.parametrize("format", ["sft", "dpo", "kto", "csv", "events"])
def test_no_export_holds_a_secret(lite, sqlite_url, format):
    def pay(amount: int, pin: SecretStr) -> dict:
        return {"pin": pin.get_secret_value()}

    model = ScriptedModel(("pay", {"amount": 2, "pin": "hunter2"}), "Paid with hunter2.")
    agent = lite.agent("a", model=model, tools=[lite.tool(pay, review=True)])
    agent.start("Pay", id="r")
    lite.reviews.approve(lite.reviews.list()[0].id, by="ana", args={"amount": 1, "pin": "hunter3"})
    model._replies = (*model._replies[:1], "Paid." if format == "events" else "Paid with hunter3.")
    agent.resume("r")

    written = signoff("export", "--format", format, url=sqlite_url).out

    assert ("amount" in written, "hunter" in written) == (True, False)


def test_the_exports_load_in_datasets(lite, sqlite_url, tmp_path):
    from datasets import Dataset

    History(lite, review=True).decided(20, 15, note="中文")
    other = lite.calls.request(
        "send", {"to": ["a"], "amount": "all"}, run="r", options={"review": True}
    )
    lite.reviews.approve(other.review.id, by="ana", args={"to": ["b"], "amount": "all"})
    lite.calls.complete(lite.calls.claim(other), "sent")
    for format, columns in {
        "sft": {"messages", "tools"},
        "sft --dialect trl": {"messages", "tools"},
        "dpo": {"prompt", "chosen", "rejected", "tools"},
        "kto": {"prompt", "completion", "label", "tools"},
    }.items():
        file = tmp_path / f"{format}.jsonl"
        assert signoff("export", "--format", *format.split(), "-o", file, url=sqlite_url).code == 0

        loaded = Dataset.from_json(str(file), cache_dir=str(tmp_path))

        assert set(loaded.column_names) == columns
        written = json.loads(file.read_text().splitlines()[-1])
        key = next(name for name in ("messages", "chosen", "completion") if name in columns)
        assert amounts(loaded[-1][key][:1]) == amounts(written[key][:1]) == ["all"]


def test_the_spreadsheet_opens_as_text(lite, sqlite_url, tmp_path):
    history = History(lite, review=True)
    history.decided(5, "reject", "x" * 40_000, by="=cmd()", comment='太多了;\n=1+1,"', agent=" @x")

    signoff("export", "--format", "CSV", "-o", tmp_path / "r.csv", url=sqlite_url)

    written = (tmp_path / "r.csv").read_bytes()
    [row] = csv.DictReader(io.StringIO(written.decode("utf-8-sig"), newline=""))
    assert written.startswith(b"\xef\xbb\xbf")
    assert (row["decided_by"], row["agent"][0]) == ("'=cmd()", "'")
    assert row["comments"] == "'=cmd(): 太多了;\n=1+1,\""
    assert (len(row["args"]) < 32_767, "cut: it has" in row["args"]) == (True, True)


def test_the_feed_resumes_after_the_last_id_and_exports_work_with_a_token(so, url, decided):
    lines = signoff("export", "--format", "events", url=url).out.splitlines()

    rest = signoff("export", "--format", "events", "--after", json.loads(lines[4])["id"], url=url)

    assert (len(lines), rest.out.splitlines()) == (len(so.audit.events(limit=999)), lines[5:])
    assert "sft, dpo" in signoff("export", "--format", "xml", url=url).refusal
    with serving(url) as server:
        remote = server.remote(server.user("eve", "auditor"))
        assert all(list(remote.export(each)) == list(so.export(each)) for each in ("kto", "csv"))


def test_an_agent_is_told_the_latest_corrections_of_its_own_calls(so, history):
    history.decided(80, 16, comment="Only 20%.", agent="support")
    history.decided(70, "reject", comment="Another agent's.", agent="other")
    history.decided(60, comment="Fine.", agent="support")
    told, untold = ScriptedModel("Hi."), ScriptedModel("Hi.")

    so.agent("support", model=told, tools=[history.refund], corrections=3).start("Hello")
    so.agent("support", model=untold, tools=[history.refund]).start("Hello")

    lesson = told.requests[0][0]["content"].splitlines()[-1]
    assert lesson == '- refund: {"amount": 80} was changed to {"amount": 16}. They said: Only 20%.'
    assert "corrected" not in untold.requests[0][0]["content"]
