"""Tools that take an object, a session or a framework's context."""

import asyncio
import functools
import sqlite3
from dataclasses import dataclass

import pytest
from agents import RunContextWrapper
from langchain_core.runnables import RunnableConfig
from pydantic_ai import RunContext

from signoff import Invalid, Paused
from signoff.testing import ScriptedModel

from support.gate import in_run, pause, raised


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.execute("CREATE TABLE refunds (amount)")
    yield connection
    connection.close()


@pytest.fixture
def refund(so):
    @so.tool(review="args.amount > 100", passthrough=["db"])
    def refund(db: sqlite3.Connection, amount: int) -> str:
        db.execute("INSERT INTO refunds VALUES (?)", [amount])
        return "ok"

    return refund


def paid(db):
    return [amount for (amount,) in db.execute("SELECT amount FROM refunds")]


def test_a_session_reaches_the_tool_and_is_neither_shown_nor_stored(so, db, refund):
    review = pause(in_run, so, refund, object(), 250)
    assert (review.args, list(review.parameters["properties"])) == ({"amount": 250}, ["amount"])
    so.reviews.approve(review.id, by="ana", args={"amount": 120})

    assert in_run(so, refund, db, 250) == in_run(so, refund, db=object(), amount=250) == "ok"
    assert paid(db) == [120]


def test_a_call_by_name_takes_it_among_the_arguments_or_from_a_partial(so, db, refund):
    with so.run("job") as run:
        run.call(refund, {"db": db, "amount": 1})
        run.call(functools.partial(refund, db), {"amount": 2})
        raised(Invalid, run.call, refund, {"amount": 3}, match="no value for db")
        raised(Invalid, run.call, functools.partial(refund, db, 4), {}, match="not behind")

    assert (paid(db), len(so.runs.get("job").steps)) == ([1, 2], 2)


def test_the_error_for_an_argument_that_cannot_be_stored_names_the_option(so, db):
    forgot = so.tool(lambda db, amount: None, name="forgot")

    raised(Invalid, in_run, so, forgot, db, 5, match=r"db is of type Connection.*passthrough=")


def test_a_misspelt_name_is_refused(so):
    define = functools.partial(so.tool, lambda db, amount: None, name="pay")

    raised(Invalid, define, passthrough=["bd"], match="'bd', which is not one of.*db, amount")
    raised(Invalid, define, passthrough=True, match="names of parameters")


def test_methods_of_each_kind_are_gated(so):
    class Till:
        shop = "north"

        def __init__(self):
            self.paid = []

        @so.tool(review=True)
        def refund(self, amount: int) -> int:
            self.paid.append(amount)
            return amount

        @so.tool
        async def count(self) -> int:
            return len(self.paid)

        @classmethod
        @so.tool
        def where(cls, floor: int) -> str:
            return f"{cls.shop} {floor}"

        @so.tool
        @staticmethod
        def tax(amount: int) -> int:
            return amount // 10

    def work(till):
        with so.run("job") as run:
            return (
                till.refund(5),
                asyncio.run(till.count()),
                till.where(2),
                till.tax(50),
                run.call(till.where, {"floor": 3}),
            )

    first, second = Till(), Till()
    so.reviews.approve(pause(work, first).id, by="ana")

    assert work(second) == work(first) == (5, 1, "north 2", 5, "north 3")
    assert (first.paid, second.paid) == ([], [5])


def test_an_approval_or_a_result_does_not_go_to_another_object(so):
    closed = []

    class Account:
        def __init__(self, id):
            self.id = id

        @so.tool(review=True)
        def close(self) -> str:
            closed.append(self.id)
            return self.id

    class Loan(Account):
        pass

    so.reviews.approve(pause(in_run, so, Account("A").close).id, by="ana")

    for other in (Account("B"), Loan("A")):
        raised(Paused, in_run, so, other.close)
    assert (in_run(so, Account("A").close), closed) == ("A", ["A"])


@dataclass
class Card:
    number: str


def test_an_annotated_self_and_a_plain_functions_cls_are_arguments(so):
    @so.tool(review=True)
    def block(self: Card): ...

    @so.tool(review=True)
    def upgrade(cls, seat: int): ...

    pause(in_run, so, block, Card("41"))
    card, seat = raised(Paused, in_run, so, upgrade, "first", 3).reviews
    assert (card.args, seat.args) == ({"self": {"number": "41"}}, {"cls": "first", "seat": 3})


@pytest.mark.parametrize(
    "kind",
    [RunContext[str], RunContextWrapper[dict] | None, RunnableConfig, "ToolRuntime[Unimported]"],
)
def test_a_frameworks_context_passes_through_by_itself(so, kind):
    @so.tool
    def refund(ctx: kind, amount: int) -> bool:
        return ctx is context

    context = object()

    assert in_run(so, refund, context, 5) is True
    assert so.runs.get("job").steps[0].args == {"amount": 5}


def test_a_default_serves_when_nothing_is_passed(so):
    @so.tool(passthrough=["client"])
    def send(client="the usual", to="nobody", /, **headers) -> str:
        return f"{client} {to} {headers}"

    with so.run("job") as run:
        assert run.call(send, {"to": "bo", "x": 1}) == "the usual bo {'x': 1}"


def test_neither_a_model_nor_a_reviewer_can_supply_it(so):
    seen = []

    @so.tool(review=True, passthrough=["tenant"])
    def delete(tenant: str, **where) -> str:
        seen.append((tenant, where))
        return "deleted"

    model = ScriptedModel(
        [("delete", {"tenant": "theirs", "id": 1})], [("delete", {"id": 1})], "Done"
    )
    agent = so.agent("support", model=model, tools=[functools.partial(delete, "ours")])
    agent.start("Delete it", id="job")
    [review] = so.reviews.list()
    assert review.args == {"id": 1}
    so.reviews.approve(review.id, by="ana", args={"id": 1, "tenant": "theirs"})

    agent.resume("job")

    assert seen == []
    raised(Invalid, so.agent, "support", model=model, tools=[delete], match="no value for tenant")
