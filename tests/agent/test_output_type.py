"""`output_type`."""

from dataclasses import dataclass
from datetime import date
from typing import Literal
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator

from signoff import Invalid, Signoff, Unconfirmed
from signoff.testing import ScriptedModel

from support.desk import refund_call, words
from support.gate import raised
from support.streams import text_of


class Offer(BaseModel):
    amount: int
    until: date
    id: UUID = Field(default_factory=uuid4)

    @field_validator("amount")
    @classmethod
    def is_round(cls, amount):
        if amount % 10:
            raise ValueError("it must be a multiple of ten")
        return amount


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    day: date = Field(alias="Day")


@dataclass
class Point:
    x: int


def offer(amount):
    return f'{{"amount": {amount}, "until": "2030-01-02"}}'


@pytest.fixture
def local(sqlite_url):
    with Signoff(sqlite_url) as so:
        yield so


@pytest.mark.parametrize(
    ("kind", "written", "answer"),
    [
        (list[Point], '```json\n[{"x": 1}]\n```', [Point(1)]),
        (Strict, '{"Day": "2030-01-02"}', Strict(Day=date(2030, 1, 2))),
        (Literal["yes", "no"], '"no"', "no"),
        (bool, "false", False),
        (Point | None, "null", None),
    ],
)
def test_the_answer_has_the_type(local, kind, written, answer):
    agent = local.agent("a", model=ScriptedModel(written), output_type=kind)

    run = agent.start("Go")

    assert (run.status, run.output, agent.resume(run.id).output) == ("finished", answer, answer)


def test_a_wrong_answer_is_sent_back_and_nobody_sees_it(local):
    model = ScriptedModel("Fifteen.", offer(15), offer(20), offer(30))
    agent = local.agent("a", model=model, output_type=Offer)

    events = list(agent.stream("Go", id="t", conversation="c"))

    assert events[-1].result.output == Offer.model_validate_json(text_of(events))
    assert '"until"' in model.requests[0][0]["content"]
    assert "multiple of ten" in model.requests[2][-1]["content"]
    assert words(local.runs.get("t").messages) == f"Go\n{offer(20)}"
    assert agent.start("More", conversation="c").output.amount == 30
    assert "replaced" not in words(model.requests[-1])


def test_a_model_that_keeps_missing_the_type_fails_the_run_which_can_be_resumed(local):
    agent = local.agent("a", model=ScriptedModel("a", "b", "c", offer(20)), output_type=Offer)

    run = agent.start("Go")

    assert (run.status, run.output, "`output_type`" in run.error) == ("failed", None, True)
    assert agent.resume(run.id).output.amount == 20


def test_the_answer_is_typed_again_in_another_process(desk, elsewhere):
    desk.script = [refund_call(250), "No.", '["2030-01-02"]']
    desk.options["output_type"] = set[date]
    desk.start()
    with desk.open()[0] as so:
        so.reviews.approve(so.reviews.list()[0].id, by="ana")

    assert elsewhere(desk.resume).output == desk.resume().output == {date(2030, 1, 2)}


@pytest.fixture
def checked(local):
    model = ScriptedModel(offer('"200"'), offer(50))
    agent = local.agent("a", model=model, output_type=Offer, verify="result.amount > 100")
    assert agent.start("Go", id="t").output is None
    return agent, local.reviews.list()[0]


def test_the_answer_that_is_released_is_the_one_that_was_checked(local, checked):
    agent, review = checked
    local.reviews.approve(review.id, by="ana")

    assert agent.resume("t").output == Offer(**review.result)
    assert review.result["amount"] == 200


def test_a_person_can_replace_the_answer_only_with_one_of_its_type(local, checked):
    agent, review = checked

    raised(Invalid, local.reviews.respond, review.id, "No offer.", by="ana")
    raised(Invalid, local.reviews.approve, review.id, args={"answer": "No offer."}, by="ana")
    local.reviews.respond(review.id, review.result | {"amount": 90}, by="ana")

    assert agent.resume("t").output.amount == 90


def test_a_person_can_send_it_back(local, checked):
    agent, review = checked
    local.reviews.retry(review.id, by="ana")

    assert agent.resume("t").output.amount == 50


def test_a_person_can_reject_it(local, checked):
    agent, review = checked
    local.reviews.reject(review.id, by="ana")

    raised(Unconfirmed, agent.resume, "t")


@pytest.mark.parametrize("kind", [Signoff, 5, "Offer"])
def test_a_type_with_no_json_form_is_refused(local, kind):
    raised(Invalid, local.agent, "a", model=ScriptedModel(), output_type=kind, match="output_type")
