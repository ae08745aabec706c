"""What `start` and `resume` do in every framework, on SQLite, PostgreSQL and over HTTP."""

import asyncio
import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass
from datetime import date

import pytest

from signoff import Conflict, Invalid, Signoff
from signoff.adapters._turn_record import list_turns

from support import eventually
from support.toy import Toy

REVIEW = {"refund": {"review": "args.amount > 100"}}
LARGE, SMALL = ("refund", {"amount": 250}), ("refund", {"amount": 5})


@dataclass
class Receipt:
    day: date
    scan: bytes


def refund(context, amount):
    context.setdefault("paid", []).append(amount)
    return f"paid {context['paid']}"


def lookup(context, place):
    return f"found in {place}"


def receipt(context):
    return Receipt(date(2026, 1, 2), b"\xff\x00")


def approve(so):
    [review] = so.reviews.list()
    so.reviews.approve(review.id, by="ana")


everywhere = pytest.mark.parametrize(
    ("backend", "remote"), [("sqlite", False), ("postgres", False), ("sqlite", True)]
)


@pytest.fixture
def ends(request, url, remote):
    """The agent's `Signoff`, and a reviewer's."""
    with Signoff(url) as so:
        yield request.getfixturevalue("over_http")("toy") if remote else so, so


@pytest.fixture
def so(sqlite_url):
    with Signoff(sqlite_url) as gate:
        yield gate


@everywhere
def test_a_rewind_takes_the_state_back_as_often_as_it_is_asked(ends):
    own, so = ends
    plan = [("lookup", {"place": "A"}), ("lookup", {"place": "B"}), LARGE, "Done."]
    toy = Toy(own, plan, [lookup, refund], tools=REVIEW | {"lookup": {"idempotent": True}})
    toy.start("Go", id="t")

    for index, place, seen in [(1, "C", ["A", "C"]), (0, "D", ["D", "B"])]:
        steps = [e.number for e in so.runs.get("t").steps if e.tool and not e.abandoned]
        so.runs.rewind("t", steps[index], args={"place": place}, by="ana")
        assert toy.resume("t").status == "paused"
        history, told = toy.asked[-1]
        assert [text[-1] for role, text in history if role == "result"] == seen
        assert "ana, a person, rewound this run" in told


@everywhere
def test_a_result_that_is_verified_keeps_its_type(ends):
    own, so = ends
    toy = Toy(own, [("receipt", {}), "Done."], [receipt], tools={"receipt": {"verify": True}})
    toy.start("Go", id="t")
    approve(so)

    assert toy.resume("t").output == "Done."
    assert toy.results == [receipt(None)]


@everywhere
def test_a_turn_that_is_resumed_late_and_the_next_one_hear_of_each_other(ends):
    own, so = ends
    toy = Toy(own, [LARGE, "Soon.", "Goodbye."], [refund], tools=REVIEW)
    toy.start("Refund", id="first", conversation="c")
    assert toy.start("Any news?", conversation="c").output == "Soon."
    assert "pending a person's approval" in toy.asked[-1][0][2][1]
    approve(so)

    assert toy.resume("first").status == "finished"
    assert "Soon." in toy.asked[-1][1]

    toy.start("Thanks", conversation="c")
    assert "paid [250]" in toy.asked[-1][0][-2][1]
    with pytest.raises(Conflict, match="Only its last turn"):
        so.runs.rewind("first", 2, by="ana")


def test_what_tools_wrote_to_the_context_is_kept_and_the_rest_is_not_stored(so, sqlite_url):
    toy = Toy(so, [SMALL, LARGE, "Done."], [refund], lambda: {"key": "hunter2"}, tools=REVIEW)
    toy.start("Go", id="t")
    assert "hunter2" not in str(so.calls.load("t"))
    approve(so)

    toy.resume("t")

    assert toy.results[-1] == "paid [5, 250]"


def test_a_run_does_not_pause_with_a_context_that_it_would_lose(so):
    def connect(context):
        context["db"] = threading.Lock()

    toy = Toy(so, [("connect", {}), LARGE, "Done."], [connect, refund], tools=REVIEW)

    with pytest.raises(Invalid, match=r"cannot be stored: `db` \(it is a lock\)"):
        toy.start("Go")


def test_a_rewind_reaches_a_run_that_is_at_work(so):
    def rewinding(context):
        if not so.runs.get("t").effects:
            so.runs.rewind("t", 2, args={"place": "B"}, by="ana")

    plan = [("lookup", {"place": "A"}), ("rewinding", {}), "Done."]
    toy = Toy(so, plan, [lookup, rewinding], tools={"lookup": {"idempotent": True}})

    assert toy.start("Go", id="t").status == "paused"  # `rewinding` has had its effect.
    assert "found in B" in toy.asked[-1][0][2][1]


def test_a_rewind_to_the_answer_has_it_written_again(so):
    toy = Toy(so, ["First.", "Second."], [])
    toy.start("Go", id="t")

    so.runs.rewind("t", so.runs.get("t").steps[-1].number, by="ana")

    assert toy.resume("t").output == "Second."


def test_a_rewind_is_refused_where_a_saved_state_is_past_its_step(so):
    so.calls.run("lookup", {}, lambda call: "found", run="t")
    so.calls.save("t", {"history": ["found"]})

    with pytest.raises(Conflict, match="no saved state from before step 1"):
        so.runs.rewind("t", 1, by="ana")


def test_the_states_for_a_rewind_grow_in_step_with_the_run(so, sqlite_url):
    def size(id, count):
        plan = [("lookup", {"place": f"{n}" * 500}) for n in range(count)]
        Toy(so, [*plan, "Done."], [lookup]).start("Go", id=id)
        query = f"SELECT length(state) + length(earlier) FROM signoff_saved WHERE run_id = '{id}'"
        with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as database:
            return database.execute(query).fetchone()[0]

    assert size("long", 9) < 4 * size("short", 3)


@everywhere
def test_only_the_latest_turn_and_the_unfinished_ones_keep_a_state(ends):
    own, so = ends
    toy = Toy(own, ["Hello.", LARGE, "Soon.", "Goodbye."], [refund], tools=REVIEW)

    for id in ("greeting", "paused", "question", "thanks"):
        toy.start(id, id=id, conversation="c")

    states = [so.calls.load(id) for id in ("greeting", "paused", "question", "thanks")]
    assert [each and each["run"] for each in states] == [None, "paused", "paused", "thanks"]


def test_an_agents_token_is_not_shown_the_state_of_another_agents_turn(so, over_http):
    Toy(so, [LARGE, "Done."], [refund], tools=REVIEW).start("Refund", id="t", conversation="c")

    own, other = (list_turns(over_http(agent), "c", "paused") for agent in ("toy", "other"))

    assert ([each.state["run"] for each in own], other) == (["t"], [])


def test_a_new_turn_does_not_escape_a_hold(so):
    toy = Toy(so, [LARGE, "Done."], [refund], tools=REVIEW)
    toy.start("Refund", id="t", conversation="c")
    so.runs.hold("t", by="ana")

    with pytest.raises(Conflict, match="is held"):
        toy.start("Again", conversation="c")


def test_a_reviewers_question_shows_the_model_no_secret(so, tmp_path):
    (file := tmp_path / "policy.yaml").write_text("secrets: [place]")
    so.policy.apply(file, by="ana")
    toy = Toy(so, [("lookup", {"place": "vault"}), LARGE, "Done."], [lookup, refund], tools=REVIEW)
    toy.functions["lookup"] = lambda context, place: "a parcel"
    [review] = toy.start("Go").reviews
    toy.opinion = "It was lost."

    assert so.reviews.ask_agent(review.id, "Why?", by="ana") == "It was lost."
    shown = str(toy.asked[-1][0])
    assert ("a parcel" in shown, "vault" in shown) == (True, False)


@pytest.mark.parametrize(
    ("opinion", "confidence"),
    [
        ("0.9", 0.9),
        ("**Confidence:** 85%\nThe order is clear.", 0.85),
        ('{"confidence": 1}', 1),
        (".1", 0.1),
        ("Refunded 1 order.", None),
        ("1 order was refunded.", None),
        ("-0.9", None),
        ("9", None),
    ],
)
def test_only_a_plain_number_counts_as_confidence(so, opinion, confidence):
    toy = Toy(so, [SMALL, "Done."], [refund], tools={"refund": {"review": "confidence < 0.7"}})
    toy.opinion = opinion

    result = toy.start("Go", id="t")

    assert so.runs.get("t").steps[1].confidence == confidence
    assert result.status == ("finished" if (confidence or 0) > 0.7 else "paused")


def test_the_approval_of_an_answer_shows_it_and_takes_an_edit(so):
    toy = Toy(so, ["Nope."], [], tools={"final_answer": {"review": True}})
    [review] = toy.start("Go", id="t").reviews
    assert review.args == {"answer": "Nope."}

    so.reviews.approve(review.id, by="ana", args={"answer": "Sorry, no."})

    assert toy.resume("t").output == "Sorry, no."


def test_a_stream_tells_of_calls_results_and_reviews(so):
    toy = Toy(so, [SMALL, LARGE, "Done."], [refund], tools=REVIEW)

    events = list(toy.stream("Go"))

    assert [each.type for each in events] == ["call", "result", "call", "review", "end"]
    assert events[3].review_id == so.reviews.list()[0].id
    assert events[4].result.status == "paused"


def test_the_rest_of_a_paused_turn_is_streamed_by_its_prompt_and_id(so):
    toy = Toy(so, [LARGE, "Done."], [refund], tools=REVIEW)
    so.reviews.approve(toy.start("Go", id="t").reviews[0].id, by="ana")

    events = list(toy.stream("Go", id="t"))

    assert [each.type for each in events] == ["call", "result", "text", "end"]
    assert events[-1].result.output == "Done."


def test_a_turn_goes_on_when_its_reader_walks_away(so):
    toy = Toy(so, [SMALL, SMALL, "Done."], [refund])

    async def read_one_event():
        events = toy.astream("Go", id="t")
        await anext(events)
        await events.aclose()
        await asyncio.to_thread(eventually, lambda: so.runs.get("t").status == "finished")

    asyncio.run(read_one_event())

    assert so.runs.get("t").output == "Done."


def test_a_run_that_has_answered_is_not_finished_while_a_call_waits_for_a_person(so):
    def stray(context):
        so.calls.request("pay", {}, run="t", options={"review": True})

    toy = Toy(so, [("stray", {}), "Done."], [stray])

    result = toy.start("Go", id="t")

    assert (result.status, result.output, result.reviews) == ("paused", "Done.", so.reviews.list())
    so.reviews.reject(result.reviews[0].id, by="ana")
    assert (toy.resume("t").status, len(toy.asked)) == ("finished", 2)


def test_an_agent_in_the_place_of_the_gate_is_refused(so):
    with pytest.raises(Invalid, match="Give the `Signoff` first"):
        Toy(["Done."], so, [])
