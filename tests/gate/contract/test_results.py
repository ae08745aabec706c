"""Results that are not plain JSON, and answers that people give in their place."""

import asyncio
import threading
from dataclasses import dataclass
from decimal import Decimal

import pandas as pd
import pytest
from pydantic import BaseModel, field_validator

from signoff import Invalid, Paused, Unconfirmed
from signoff.testing import ScriptedModel

from support.gate import Shop, in_run, pause, raised, statuses


@dataclass
class Order:
    total: Decimal


class Receipt(BaseModel):
    number: int
    parts: list["Receipt"] = []

    @field_validator("number")
    @classmethod
    def is_ours(cls, number):
        if number == 13:
            raise ValueError("no receipt has that number")
        return number


class Socket:
    def __repr__(self):
        return "Socket(open)"


FRAME = pd.DataFrame(
    {
        "amount": [0.1 + 0.2, None],
        "count": [1, 2**60],
        "名字": ["退款", None],
        "at": pd.to_datetime(["2026-01-02 03:04:05", None], utc=True),
    },
    index=pd.to_datetime(["2026-01-01", "2026-01-02"]),
)


def across_a_pause(so, tool):
    """What `tool` gives on the pass that runs it, and on the one after an approval."""
    shop, got = Shop(so, review=True), []

    def work():
        with so.run("job"):
            got.append(tool())
            shop.refund("A1", 5)

    so.reviews.approve(pause(work).id, by="ana")
    work()
    assert shop.paid == [("A1", 5)]
    return got


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"\x89PNG\r\n\xff",
        lambda: "退款".encode(),
        lambda: Order(Decimal("1.50")),
        lambda: [Receipt(number=1), Receipt(number=2)],
    ],
    ids=["binary", "text as bytes", "dataclass", "models"],
)
def test_a_result_with_no_annotation_is_the_same_on_every_pass(so, make):
    assert across_a_pause(so, so.tool(make, name="look")) == [make(), make()]


def test_a_data_frame_is_the_same_on_every_pass(so):
    for got in across_a_pause(so, so.tool(lambda: FRAME, name="report")):
        pd.testing.assert_frame_equal(got, FRAME)


def test_a_run_that_holds_a_result_it_cannot_store_asks_nobody(so):
    connect, shop = so.tool(lambda: Socket(), name="connect"), Shop(so, review="args.amount > 100")

    def work():
        with so.run("job"):
            assert isinstance(connect(), Socket)
            shop.refund("A1", 5)
            shop.refund("A1", 250)

    raised(Invalid, work, match="result of connect could not be stored.*idempotent=True")

    assert (so.reviews.list(), shop.paid) == ([], [("A1", 5)])
    raised(Unconfirmed, work)


def test_nor_does_it_pass_for_paused_when_a_review_had_opened_before(so):
    connect, shop = so.tool(lambda: Socket(), name="connect"), Shop(so, review=True)

    def work():
        with so.run("job"):
            raised(Paused, shop.refund, "A1", 5)
            connect()

    raised(Invalid, work, match="result of connect could not be stored")
    assert statuses(so, "job")[0] == "failed"


def test_it_can_wait_in_place(so):
    connect, shop = so.tool(lambda: Socket(), name="connect"), Shop(so, review=True)

    async def reviewer():
        while not (waiting := so.reviews.list()):
            await asyncio.sleep(0.02)
        so.reviews.approve(waiting[0].id, by="ana")

    threading.Thread(target=asyncio.run, args=[reviewer()], daemon=True).start()
    with so.run("job", wait=True):
        assert (repr(connect()), shop.refund("A1", 5)) == ("Socket(open)", "refunded 5")


def test_an_idempotent_tool_makes_such_a_result_again(so):
    connect = so.tool(lambda: Socket(), name="connect", idempotent=True)

    assert list(map(repr, across_a_pause(so, connect))) == ["Socket(open)"] * 2


def test_one_that_was_used_up_inside_another_tool_does_not_keep_the_run_from_pausing(so):
    connect = so.tool(lambda: Socket(), name="connect")
    check = so.tool(lambda: repr(connect()), name="check")

    assert across_a_pause(so, check) == ["Socket(open)"] * 2


@pytest.mark.parametrize(
    ("result", "told"),
    [(Socket(), "Socket(open)"), (FRAME, "退款"), (b"\xff\xfe", "2 bytes that are not text")],
    ids=["object", "data frame", "bytes"],
)
def test_an_agents_model_is_told_of_such_a_result(so, result, told):
    model = ScriptedModel([("look", {})], "Done")
    look = so.tool(lambda: result, name="look")

    so.agent("support", model=model, tools=[look]).start("Look", id="job")

    assert told in model.requests[-1][-1]["content"]


@pytest.fixture
def cut_off(so):
    @so.tool(unknown_on=TimeoutError)
    def charge(amount: int) -> Receipt:
        raise TimeoutError

    return lambda: in_run(so, charge, 5)


def test_an_answer_must_fit_what_the_tool_returns(so, cut_off):
    review = pause(cut_off)
    assert review.returns["required"] == ["number"]

    for wrong in ("It went through", None, {"number": "x"}, {"number": 1, "parts": [{}]}):
        raised(Invalid, so.reviews.respond, review.id, wrong, by="ana", match="what charge returns")
    so.reviews.respond(review.id, {"number": 9}, by="ana")

    assert cut_off() == cut_off() == Receipt(number=9)


@pytest.mark.parametrize("option", ["review", "verify"])
def test_so_must_one_in_place_of_a_call_or_of_a_held_result(so, option):
    @so.tool(**{option: True})
    def totals() -> dict[str, int]:
        return {"a": 1}

    review = pause(in_run, so, totals)
    raised(Invalid, so.reviews.respond, review.id, "none", by="ana", match="not of type 'object'")
    so.reviews.respond(review.id, {"a": 2}, by="ana")

    assert in_run(so, totals) == {"a": 2}


def test_an_answer_that_only_a_validator_refuses_is_not_handed_to_the_caller(so, cut_off):
    so.reviews.respond(pause(cut_off).id, {"number": 13}, by="ana")

    raised(Invalid, cut_off, match="no receipt has that number.*Rewind run 'job' to step 1")

    so.runs.rewind("job", 1, by="ana")
    so.reviews.respond(pause(cut_off).id, {"number": 14}, by="ana")
    assert cut_off() == Receipt(number=14)


@pytest.mark.parametrize(("kind", "answer"), [(pd.DataFrame, [{"a": 1}]), (Socket, None)])
def test_text_is_no_answer_for_a_class_with_no_json_form(so, kind, answer):
    @so.tool(review=True)
    def look() -> kind: ...

    review = pause(in_run, so, look)
    raised(Invalid, so.reviews.respond, review.id, "skip it", by="ana", match="what look returns")
    so.reviews.respond(review.id, answer, by="ana")

    got = in_run(so, look)
    assert (got.to_dict("records") if kind is pd.DataFrame else got) == answer


def test_a_frames_sum_is_a_number(so):
    assert across_a_pause(so, so.tool(lambda: FRAME["count"].min(), name="least")) == [1, 1]
