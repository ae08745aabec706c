"""Each event is told truly, plain and erased, on the page, in the CLI and in exports."""

import csv
import json

import pytest

from signoff._core.records import Event
from signoff._server.inbox import history
from signoff.testing import ScriptedModel

from support.cli import signoff
from support.pages import Page


def log(office, **query):
    page = office.open("eve", "/audit", **query)
    found = [each for each in page.all("li") if "log" in each.within[-1].get("class", "")]
    # What follows is the folded raw event, which must not be needed.
    raw = [next(e.text for e in page.all(kind="sources") if e.inside(each)) for each in found]
    return "\n".join(each.text.removesuffix(tail) for each, tail in zip(found, raw, strict=True))


def printed(url, run):
    return signoff("audit", "events", "--run", run, url=url).out


@pytest.fixture
def rewound(office):
    shop = office.shop
    model = ScriptedModel(
        ("refund", {"order_id": "A1", "amount": 50}), ("refund", {"order_id": "A1", "amount": 500})
    )
    run = office.so.agent("desk", model=model, tools=[shop.refund, shop.find_order]).start(
        "Refund A1", id="r"
    )
    step = next(each.number for each in run.steps if each.tool == "refund")
    office.so.runs.rewind("r", step=step, tool="find_order", args={"order_id": "A2"}, by="ana")
    return step


def test_a_rewind_names_both_tools_and_what_it_did_not_undo(office, rewound, sqlite_url):
    told = log(office, type="run.rewound")
    assert f"ana rewound the run to step {rewound}, and replaced refund with find_order" in told
    assert "Not undone refund" in told
    assert f"to step {rewound}, refund -> find_order" in printed(sqlite_url, "r")


def test_a_rewind_that_the_first_release_recorded_names_its_tool_too(any_office, sql):
    review = any_office.shop.approval()
    any_office.so.runs.rewind(review.run_id, step=review.step, by="ana")
    sql(f"""UPDATE signoff_events SET data = '{{"to":{review.step}}}' WHERE type = 'run.rewound'""")
    assert f"to step {review.step}, a call of refund" in log(any_office, type="run.rewound")


def test_a_response_is_shown_with_its_secrets_masked(office, sqlite_url):
    review, asked = office.shop.purchase(), office.shop.question()
    office.so.reviews.respond(review.id, "Ordered by phone", by="bo")
    office.so.reviews.respond(asked.id, "A refund", by="bo")

    told = log(office, type="review.decided")
    assert ("Response Ordered by phone" in told, "Response A refund" in told) == (True, True)
    assert "sk-live" not in told
    assert 'result "Ordered by phone"' in printed(sqlite_url, review.run_id)
    rows = csv.DictReader(office.so.export("csv"))
    assert [row["response"] for row in rows] == ['"Ordered by phone"', '"A refund"']


def test_a_response_of_none_is_shown_until_its_run_is_erased(office, sqlite_url):
    review = office.so.calls.request(
        "ping", {}, run="t", options={"review": True, "returns": {"type": "null"}}
    ).review
    office.so.reviews.respond(review.id, None, by="bo")
    assert "Response" in log(office, type="review.decided")
    assert "result null" in printed(sqlite_url, review.run_id)

    office.so.runs.cancel(review.run_id, by="ana")
    office.so.runs.erase(review.run_id, by="ana")
    assert "Response" not in log(office, type="review.decided")
    assert "result null" not in printed(sqlite_url, review.run_id)


def test_an_erased_run_still_says_who_did_what_and_nothing_false(any_office, url):
    office, so = any_office, any_office.so
    review = office.shop.approval("t", amount=1840.0)
    so.reviews.assign(review.id, "bo", by="ana")
    review = so.reviews.approve(review.id, by="bo", args=review.args | {"amount": 1500.0})
    so.reviews.reject(review.id, by="cy", comment="Too dear", digest=review.digest)
    so.runs.cancel("t", by="ana")
    so.runs.erase("t", by="ana")

    told = log(office, run="t")
    for true in (
        "The review opened · refund",
        "The assignee changed",
        "bo edited and approved · refund",
        "cy rejected · refund",
        "refund did not run",
        "ana cancelled the run",
        "ana erased the run",
    ):
        assert true in told
    for false in ("every reviewer", "No longer assigned", "Too dear", "1500", "review.", "call."):
        assert false not in told
    assert told.count("Details erased") == len(so.audit.events("t")) - 1
    assert log(office, type="edit").count("Details erased") == 1
    assert "bo edited and approved" in log(office, type="edit")
    assert "cy rejected" in office.open("ana", review)

    lines = printed(url, "t")
    assert "edit and approve refund, details erased" in lines
    assert ("reject refund, details erased" in lines, "None" in lines) == (True, False)
    fed = map(json.loads, signoff("export", "--format", "events", url=url).out.splitlines())
    last = [each for each in fed if each["type"] == "review.decided"][-1]
    assert (last["erased"], last["data"]) == (True, {})
    assert last["from_run"] == {"tool": "refund", "action": "reject"}
    [row] = csv.DictReader(so.export("csv"))
    assert (row["erased"], row["args"], row["edited"]) == ("yes", "", "yes")


def test_every_event_of_a_run_has_a_sentence_once_it_is_erased(office):
    office.shop.email("t")
    sample = office.so.audit.events("t")[0].model_dump()
    types = {name.split(":")[0] for name in history._EVENTS}
    of_runs = [each for each in types if each.startswith(("review.", "call.", "run."))]
    erased = {"erased": True, "data": {}, "by": "ana", "from_run": {"tool": "refund"}}

    told = {each: history.entry(Event(**sample | erased | {"type": each})) for each in of_runs}
    assert [each for each, entry in told.items() if each in entry.sentence] == []


def test_a_broken_trail_is_explained_in_chinese(any_office, sql):
    any_office.shop.email("t")
    sql("UPDATE signoff_events SET actor = 'x' WHERE type = 'review.opened'")
    client = any_office.client("eve")
    client.headers["accept-language"] = "zh-CN"

    assert "（review.opened）被修改过" in Page(client, client.get("/audit")).press("校验")
