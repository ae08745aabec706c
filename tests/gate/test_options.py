"""Limits that are set, and options that make no sense."""

import gc
import json

import pytest

from signoff import Invalid, Limits, Signoff, Unconfirmed

from support import shared_data
from support.gate import Shop, in_run, pause, raised


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def small(url):
    with Signoff(url, limits=Limits(args=200, result=300, depth=3)) as so:
        yield so


def test_limits_hold_for_everything_that_a_program_stores(small):
    echo, long = small.tool(lambda value: value, name="echo"), "x" * 200

    with small.run() as run:
        assert echo([[1]]) == [[1]]
        raised(Invalid, echo, [[[1]]], match=r"limit of 3 levels.*Limits\(depth=")
        for block in (
            lambda: echo(long),
            lambda: run.say("user", long),
            lambda: run.ask(long),
            lambda: run.call(echo, {"value": 1}, reason=long),
            lambda: small.run(goal=long),
            lambda: small.run(context={"note": long}),
        ):
            raised(Invalid, block, match=r"limit of 200 bytes.*Limits\(args=")

    assert len(small.runs.get(run.id).steps) == 1


def test_limits_hold_for_what_a_reviewer_sends(small):
    review, long = pause(Shop(small, review=True).ticket), "x" * 300
    edit = {"order_id": long, "amount": 1}

    raised(Invalid, small.reviews.approve, review.id, by="ana", args=edit, match="200 bytes")
    raised(Invalid, small.reviews.reject, review.id, by="ana", comment=long, match="200 bytes")
    raised(Invalid, small.reviews.respond, review.id, long, by="ana", match="300 bytes")
    assert small.reviews.list() == [review]


def test_a_result_over_a_set_limit_is_returned_once(small):
    export = small.tool(lambda: "x" * 300, name="export")

    assert in_run(small, export) == "x" * 300
    raised(Unconfirmed, in_run, small, export, match=r"Limits\(result=")


def test_a_value_is_refused_before_it_is_read_to_its_end(so):
    vast = ["x"] * 1000
    for _ in range(10):
        vast = [vast] * 1000  # 10**33 strings, were it written out.

    raised(Invalid, in_run, so, so.tool(lambda value: 1, name="count"), vast, match="limit of 1 MB")


@pytest.mark.parametrize("given", [{"args": 0}, {"result": 1.5}, {"depth": 1000}])
def test_a_limit_that_makes_no_sense_is_refused(given):
    raised(Invalid, Limits, **given, match=next(iter(given)))


def test_a_tool_option_that_makes_no_sense_is_refused_where_the_tool_is_defined(so):
    for options, named in [
        ({"reviews": True}, "no option 'reviews'"),
        ({"review": "args.amount >"}, "args.amount >"),
        ({"review": 100}, "`review` of refund"),
        ({"sample": 5}, "from 0 to 1"),
        ({"timeout": "soon"}, "12h"),
        ({"timeout": -1}, "length of time"),
        ({"reviewers": ["ana"]}, "a group"),
        ({"key": len}, "CEL expression"),
        ({"unknown_on": "TimeoutError"}, "exception types"),
        ({"idempotent": "no"}, "True or False"),
        ({"parameters": {"type": "dict"}}, "not a valid JSON Schema"),
        ({"parameters": {"pattern": "("}}, "not a valid JSON Schema"),
        ({"parameters": {"default": object()}}, "not a valid JSON Schema"),
    ]:
        raised(Invalid, Shop, so, **options, match=named)


def test_a_call_that_cannot_be_checked_or_stored_by_name_does_not_run(so):
    shop = Shop(so, parameters={"$ref": "#"})
    clashing = so.tool(lambda to, /, **headers: shop.paid.append(to), name="send")

    gc.collect()  # Earlier tests' garbage cannot be finalized at the recursion limit.
    raised(Invalid, shop.ticket, match="schema cannot be applied")
    raised(Invalid, in_run, so, clashing, "ana", to="bo", match="rename")
    assert shop.paid == []


def test_published_schemas_take_their_examples_and_an_edit(so):
    lines = shared_data("schemas.jsonl").read_bytes().splitlines()
    for tool in map(json.loads, lines[::4]):
        about = {name: tool[name] for name in ("name", "description", "parameters")}
        gated = so.tool(lambda **args: args, review=True, **about)
        if example := tool.get("example_args"):
            with so.run(tool["id"]) as run:
                review = pause(run.call, gated, example, key=1)
                so.reviews.approve(review.id, by="ana", args=example)
                assert run.call(gated, example, key=1).items() >= example.items()


def test_a_person_cannot_add_an_argument_that_a_schema_does_not_name(so):
    shape = {"type": "object", "properties": {"value": {"type": "integer"}}}
    voucher = so.tool(lambda **args: args, name="voucher", parameters=shape, review=True)
    with so.run("t") as run:
        review = pause(run.call, voucher, {"value": 50, "note": "x"}, key=1)
        misspelt = review.args | {"valeu": 10}

        raised(Invalid, so.reviews.approve, review.id, by="ana", args=misspelt, match="valeu")
        raised(Invalid, so.runs.rewind, "t", review.step, by="ana", args=misspelt, match="valeu")

        so.reviews.approve(review.id, by="ana", args={"value": 10, "note": "x"})
        assert run.call(voucher, review.args, key=1) == {"value": 10, "note": "x"}


def test_what_cannot_be_gated_is_refused(so):
    def rows():
        yield 1

    raised(Invalid, so.tool, rows, match="generator")
    raised(Invalid, so.workflow, Shop.ticket, match="bound")
    raised(Invalid, so.tool, "args.amount > 100", match="by name")


def test_a_run_option_that_makes_no_sense_is_refused(so):
    for options, named in [
        ({"id": 7}, "id must be text"),
        ({"id": ""}, "id must be text"),
        ({"context": "gold"}, "must be a dict"),
        ({"wait": "5m"}, "number of seconds"),
    ]:
        raised(Invalid, Shop(so).ticket, **options, match=named)
    assert so.runs.list() == []


def test_a_block_can_give_its_run_an_output(so):
    with so.run("ticket-7") as run:
        run.set_output({"refunded": 250})

    assert so.runs.get("ticket-7").output == {"refunded": 250}
