"""What a client sees through the proxy, on each transport and in each generation."""

import pytest
from mcp import Client

from signoff import Invalid

from support import eventually, shop_server
from support.mcp_proxy import status, text


def test_all_but_tool_calls_passes_through(agent, shop, portal):
    with portal.wrap_async_context_manager(Client(shop_server.build(shop.folder))) as direct:
        tools = portal.call(direct.list_tools).tools

    assert agent.do("list_tools").tools == tools
    assert agent.client.instructions == "Sells things."
    assert agent.do("read_resource", "shop://hours").contents[0].text == "9 to 5"
    assert agent.do("get_prompt", "greet", {"name": "李"}).messages[0].content.text == "Greet 李."


def test_a_call_that_needs_nobody_runs_each_time_and_is_recorded(agent, shop, order):
    first, second = agent.call("lookup", order=order), agent.call("lookup", order=order)

    assert first.structured_content["result"] < second.structured_content["result"]
    assert len(second.content) == 1
    run = shop.so.runs.get(second.meta["signoff/run"])
    assert (run.agent, run.status, run.steps[0].status) == ("helpdesk", "finished", "done")
    assert run.context == {"read_only": True, "destructive": False}


def test_a_repeat_finds_the_same_review_and_runs_once_it_is_approved(agent, shop, order):
    first = agent.call("refund", order=order, amount=250)
    second = agent.call("refund", amount=250, order=order)

    [review] = shop.reviews(order)
    for answer in (first, second):
        assert answer.is_error
        assert (status(answer), answer.meta["signoff/review"]) == ("pending", review.id)
        assert "pending a person's approval" in text(answer)
        assert "Repeat this call" in text(answer)
    assert (review.agent, review.title) == ("helpdesk", "Refund an order")
    assert review.args == {"order": order, "amount": 250, "region": "eu"}
    assert shop.done(order) == []

    shop.so.reviews.approve(review.id, by="ana")
    result = agent.repeat("refund", order=order, amount=250)

    assert not result.is_error
    assert result.structured_content == {"result": "Refunded 250 in eu."}
    assert status(agent.call("refund", order=order, amount=250)) == "pending"  # A second refund.
    assert shop.done(order) == ["refund"]


def test_an_edit_runs_as_edited_and_the_model_is_told(agent, shop, order):
    agent.call("refund", order=order, amount=250, region="eu")
    edit = {"order": order, "amount": 120, "region": "华东"}  # `region` is mirrored in a header.
    shop.so.reviews.approve(shop.reviews(order)[0].id, by="ana", args=edit, comment="Half.")

    result = agent.repeat("refund", order=order, amount=250, region="eu")

    assert result.content[0].text == "Refunded 120 in 华东."
    assert "ana edited your call" in text(result)
    assert "Half." in text(result)
    assert shop.ledger(order) == [{"tool": "refund", **edit}]


def test_a_rejection_a_denial_and_an_expiry_say_why(agent, shop, order, clock):
    agent.call("refund", order=order, amount=250)
    shop.so.reviews.reject(shop.reviews(order)[0].id, by="ana", comment="Already paid.")
    rejected = agent.call("refund", order=order, amount=250)
    denied = agent.call("refund", order=order, amount=9999)
    agent.call("refund", order=order, amount=300)
    clock.advance("8d")
    assert shop.reviews(order) == []
    expired = agent.call("refund", order=order, amount=300)

    answers = [rejected, denied, expired]
    assert [(status(each), each.is_error) for each in answers] == [
        ("rejected", True),
        ("denied", True),
        ("expired", True),
    ]
    assert "rejected by ana: Already paid." in text(rejected)
    assert shop.done(order) == []


def test_a_persons_answer_stands_in_for_the_result(agent, shop, order):
    def answered(result):
        agent.call("refund", order=order, amount=250)
        shop.so.reviews.respond(shop.reviews(order)[0].id, result, by="ana")
        return agent.call("refund", order=order, amount=250)

    with pytest.raises(Invalid, match="does not fit what refund returns"):
        answered({"paid": True})
    fitting = answered("Paid by hand.")

    assert (fitting.is_error, fitting.structured_content) == (False, {"result": "Paid by hand."})
    assert "did not run. ana, a person, answered in its place: Paid by hand." in text(fitting)
    assert shop.done(order) == []


def test_a_result_is_held_back_until_it_is_verified(agent, shop, order):
    held = agent.call("quote", order=order)
    [review] = shop.reviews(order)
    assert (status(held), held.structured_content) == ("pending", None)
    assert review.result["structuredContent"] == {"price": 7}
    shop.so.reviews.approve(review.id, by="ana")
    assert agent.call("quote", order=order).structured_content == {"price": 7}
    assert shop.done(order) == ["quote"]

    agent.call("quote", order=order)
    assert shop.reviews(order)[0].returns["required"] == ["price"]
    shop.so.reviews.respond(shop.reviews(order)[0].id, {"price": 9}, by="ana")
    assert agent.call("quote", order=order).structured_content == {"price": 9}


def test_a_tools_error_reaches_the_client_as_it_is_and_is_recorded(agent, shop, order):
    result = agent.call("jam", order=order)

    assert result.is_error
    assert text(result).endswith("The printer is jammed.")
    [step] = shop.run(order).steps
    assert step.status == "failed"
    assert "The printer is jammed." in step.problem.message


def test_arguments_that_do_not_fit_are_refused_before_anyone_is_asked(agent, shop, order):
    result = agent.call("refund", order=order, amount="all of it")

    assert result.is_error
    assert "amount: 'all of it' is not of type 'integer'" in text(result)
    assert shop.reviews(order) == shop.done(order) == []


def test_a_started_call_outlives_a_client_that_gives_up(agent, shop, order):
    agent.call("pack", order=order, fragile=True)
    shop.so.reviews.approve(shop.reviews(order)[0].id, by="ana")
    waiting = agent.begin("pack", order=order, fragile=True)
    eventually(lambda: shop.done(order))
    waiting.cancel()
    agent.call("lookup", order="after the cancellation")
    shop.let_finish(order)
    eventually(lambda: shop.run(order).steps[0].status == "done")

    result = agent.call("pack", order=order, fragile=True)

    assert result.content[0].text == "Packed."
    assert "did not run again" in text(result)
    assert shop.done(order) == ["pack", "packed"]
    assert len(shop.reviews(order, status=None)) == 1


def test_progress_reaches_the_client_and_other_calls_go_on_meanwhile(agent, shop, order):
    seen = []

    async def note(progress, total, message):
        seen.append((progress, total))

    waiting = agent.begin("pack", {"progress_callback": note}, order=order)
    eventually(lambda: seen)
    assert not agent.call("lookup", order=order).is_error
    shop.let_finish(order)

    assert text(waiting.result()) == "Packed."
    assert seen == [(1, 2)]


def test_the_server_can_ask_the_client_during_an_approved_call(agent, shop, order):
    agent.call("ship", order=order, speed="air")
    edit = {"order": order, "speed": "sea"}
    shop.so.reviews.approve(shop.reviews(order)[0].id, by="ana", args=edit)

    result = agent.repeat("ship", order=order, speed="air")

    assert result.content[0].text == "Shipped to Oslo, sea."
    assert shop.done(order) == ["ship"]
    assert len(shop.reviews(order, status=None)) == 1


def test_a_call_with_a_key_has_one_outcome_for_good(agent, shop, order):
    keyed = {"meta": {"signoff/key": order}}

    answers = [agent.call("refund", keyed, order=order, amount=5) for _ in range(2)]
    other = agent.call("refund", keyed, order=order, amount=6)

    assert [each.content[0].text for each in answers] == ["Refunded 5 in eu."] * 2
    assert other.is_error
    assert "Give each call its own key" in text(other)
    assert shop.done(order) == ["refund"]


def test_guidance_comes_before_a_call_that_a_hold_kept_back(agent, shop, order):
    shop.so.runs.hold(agent="helpdesk", by="ana")
    try:
        held = agent.call("refund", order=order, amount=90)
        shop.so.runs.guide(held.meta["signoff/run"], "Give 5 only", by="ana")
    finally:
        shop.so.runs.release(agent="helpdesk", by="ana")

    repeated = agent.call("refund", order=order, amount=90)

    assert (status(repeated), shop.done(order)) == ("withdrawn", [])
    assert "Give 5 only" in repeated.content[-1].text
    assert status(agent.call("refund", order=order, amount=5)) == "done"


def test_a_hold_stops_the_next_call_and_guidance_and_a_cancellation_reach_the_model(
    agent, shop, order
):
    shop.so.runs.hold(agent="helpdesk", by="ana")
    try:
        held = agent.call("lookup", order=order)
    finally:
        shop.so.runs.release(agent="helpdesk", by="ana")
    assert (status(held), shop.done(order)) == ("held", [])
    shop.so.runs.guide(held.meta["signoff/run"], "Be brief.", by="ana")
    assert "Be brief." in agent.call("lookup", order=order).content[-1].text

    waiting = agent.call("refund", order=order, amount=250)
    shop.so.runs.cancel(waiting.meta["signoff/run"], by="ana")

    assert status(agent.call("refund", order=order, amount=250)) == "cancelled"
    assert shop.done(order) == ["lookup"]
