"""Giving a call's result by hand, and a cut-off call whose process lives."""

import socket

import pytest
from pydantic import BaseModel, SecretStr

from support import cut_off
from support.cli import signoff
from support.cut_off import RECEIPT, interrupted, request


def respond(office, review):
    return office.open("ana", review).follow("Respond")


def test_a_result_is_asked_for_field_by_field_and_checked(office):
    page = respond(office, interrupted(office.so, RECEIPT))

    page = page.press("Respond", {"Id": "007", "Cents": "0"})
    assert (page.status, "Cents: Enter 1 or more." in page) == (422, True)
    page.press("Respond", {"Cents": "4900"})

    assert request(office.so, RECEIPT).outcome() == {"id": "007", "cents": 4900}


@pytest.mark.parametrize(
    ("returns", "typed", "result"),
    [
        ({"type": "integer"}, {"Result": "12"}, 12),
        ({"type": ["integer", "null"]}, {}, None),
        ({"type": "null"}, {}, None),
    ],
)
def test_a_result_has_the_type_that_the_tool_returns(office, returns, typed, result):
    respond(office, interrupted(office.so, returns)).press("Respond", typed)

    assert request(office.so, returns).outcome() == result


def test_a_person_chooses_the_type_where_the_tool_states_none(office):
    page = respond(office, interrupted(office.so)).press("Number")

    page.press("Respond", {"Result": "12"})

    assert request(office.so).outcome() == 12


def test_of_an_mcp_result_the_part_that_has_a_schema_is_corrected(office):
    def ask():
        options = {"returns": RECEIPT, "verify": True}
        return office.so.calls.request("charge_card", {}, run="r", options=options)

    result = {"content": [], "structuredContent": {"id": "ch_1", "cents": 5}}
    review = office.so.calls.complete(office.so.calls.claim(ask()), result).review

    respond(office, review).press("Respond", {"Cents": "6"})

    assert ask().outcome() == {"id": "ch_1", "cents": 6}


@pytest.mark.parametrize(
    ("returns", "wanted", "fitting", "result"),
    [
        (
            RECEIPT,
            "a JSON object with id, cents",
            '{"id": "7", "cents": 5}',
            {"id": "7", "cents": 5},
        ),
        ({"type": "integer"}, "a whole number", "12", 12),
        ({"type": "null"}, "null", "null", None),
    ],
)
def test_the_command_line_reads_an_answer_by_its_type(so, url, returns, wanted, fitting, result):
    review = interrupted(so, returns)

    assert f"Respond with  {wanted}" in signoff("reviews", "show", review.id, url=url).out
    assert f"Give {wanted}" in signoff("reviews", "respond", review.id, "paid", url=url).refusal
    signoff("reviews", "respond", review.id, fitting, url=url)

    assert request(so, returns).outcome() == result


def test_a_live_process_is_named_and_retry_waits_for_its_end(office, sqlite_url, spawn, clock):
    process = cut_off.silent(sqlite_url, spawn, clock)
    [review] = office.so.reviews.list()
    named = f"Process {process.pid} on {socket.gethostname()}"

    page = office.open("ana", review)
    assert named in page
    assert not page.all("button", value="retry")
    assert not page.all("a", **{"data-key": "e"})
    assert named in signoff("reviews", "show", review.id, url=sqlite_url).out
    assert named in signoff("reviews", "retry", review.id, url=sqlite_url).refusal

    process.kill()
    page = office.open("ana", review)
    assert named not in page
    page.press("Retry")
    assert office.now(review).status == "retried"


def test_a_late_result_says_that_the_call_may_have_run_twice(office, clock):
    so = office.so
    first = so.calls.claim(request(so))
    clock.advance("1m")
    so.reviews.retry(so.reviews.list()[0].id, by="ana")
    so.calls.claim(request(so))
    so.calls.complete(first, "ch_1")

    page = office.open("ana", so.reviews.list()[0])

    assert "billing may have run Charge a card twice" in page
    assert ("stays paused" in page, "it ran twice" in page) == (False, True)


def test_a_secret_in_a_tools_result_is_masked_and_outlasts_a_correction(office):
    class Login(BaseModel):
        user: str
        password: SecretStr

    @office.so.tool(verify=True)
    def create_login() -> Login:
        return Login(user="kim", password=SecretStr("hunter2"))

    got = []
    review = office.shop.enter("r", lambda _: got.append(create_login()))
    assert "hunter2" not in office.open("ana", review).html
    respond(office, review).press("Respond", {"User": "lee"})
    office.shop.enter("r", lambda _: got.append(create_login()))

    assert got == [Login(user="lee", password=SecretStr("hunter2"))]
