"""One call of a framework: what is judged, and what its own checks, retries and pauses do."""

from contextlib import suppress

import pytest

from signoff import Invalid, Limits, Paused, Signoff
from signoff.adapters._calls import Postponed, Refused, Suspended, ToolCall, ToolError
from signoff.adapters._setup import refuse_ungated
from signoff.adapters._turn import Turn

SHAPE = {"type": "object", "properties": {"amount": {"type": "integer"}}}


def refund(amount, **more):
    return ToolCall("refund", {"amount": amount}, 1, parameters=SHAPE, **more)


def turn(so, **options):
    return Turn(so, "t", {"agent": "support"}, tools={"refund": options})


def approved(so, gate, tool_call, **how):
    with pytest.raises(Paused):
        gate.call(tool_call, pytest.fail)
    [review] = so.reviews.list()
    so.reviews.approve(review.id, by="ana", **how)
    return review


def statuses(so):
    return [step.status for step in so.runs.get("t").steps]


def test_what_was_approved_runs_though_a_hook_gives_other_values_later(so):
    gate = turn(so, review="args.amount > 100")
    review = approved(so, gate, refund(5, validated={"amount": 500}))

    outcome = gate.call(refund(5, validated={"amount": 9000}), lambda args: args)

    assert review.args == outcome.native == {"amount": 500}


def test_an_edit_that_the_application_refuses_has_not_started(so):
    gate = turn(so, review=True)
    approved(so, gate, refund(250), args={"amount": 5000})

    def capped(args):
        raise Refused("Over the cap.")

    outcome = gate.call(refund(250), capped)

    assert outcome.is_error
    assert "ana edited your call" in outcome.text
    assert "did not run. The application's own check refused it: Over the cap." in outcome.text
    assert statuses(so) == ["refused"]
    assert gate.call(refund(250), pytest.fail) == outcome


def test_a_tool_that_pauses_its_own_framework_is_entered_again_with_no_question(so):
    def asking(args):
        raise Suspended(LookupError())

    with pytest.raises(Suspended):
        turn(so).call(refund(5), asking)

    assert turn(so).call(refund(5), lambda args: "paid").native == "paid"
    assert (statuses(so), so.reviews.list(None)) == (["done"], [])


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, ["failed", "done"]),
        ({"idempotent": True, "review": True}, ["done"]),
        ({"review": True}, ["failed"]),
    ],
)
def test_the_applications_retry_repeats_no_approved_effect(so, options, steps):
    def failing(args):
        raise ToolError("Try later.")

    gate = turn(so, **options)
    if options:
        approved(so, gate, refund(5))
    assert gate.call(refund(5), failing).text == "Try later."
    assert gate.call(refund(5), pytest.fail).text == "Try later."

    gate.call(refund(5, retry=True), lambda args: "paid")

    assert statuses(so) == steps


@pytest.mark.parametrize(
    ("amount", "review", "fate"),
    [("5", True, "asked"), ("lots", True, "sent back"), ("lots", False, "ran")],
)
def test_arguments_are_refused_only_if_a_person_would_be_asked_in_vain(so, amount, review, fate):
    got = "asked"
    with suppress(Paused):
        outcome = turn(so, review=review).call(refund(amount), lambda args: "ran")
        got = "sent back" if "do not fit" in outcome.text else outcome.text

    assert got == fate


def test_unknown_on_holds_where_the_framework_words_the_error_for_its_model(so):
    def timing_out(args):
        raise ToolError("An error occurred.", TimeoutError())

    with pytest.raises(Paused):
        turn(so, unknown_on=TimeoutError).call(refund(5), timing_out)

    assert [review.kind for review in so.reviews.list()] == ["outcome"]


def test_a_branch_withdraws_what_waits_and_keeps_the_totals(so):
    gate = turn(so, review="run.total.amount > 100")
    gate.call(refund(90), lambda args: "paid")
    gate.finish("Done.")
    gate.branch()
    review = approved(so, gate, refund(20))

    gate.branch()

    assert (statuses(so)[-1], so.reviews.get(review.id).status) == ("refused", "cancelled")


@pytest.mark.parametrize(
    ("policy", "tool", "is_refused"),
    [
        ("default: deny", "search", True),
        ("default: review", None, True),
        ("{default: deny, rules: [{tools: [search], action: allow}]}", "search", False),
        ("{default: deny, rules: [{tools: [search], action: allow}]}", None, True),
        ("{default: deny, rules: [{when: args.safe, action: allow}]}", "search", True),
        ("rules: [{tools: [refund], action: review}]", "search", False),
        ("rules: [{tools: [refund], action: review}]", None, True),
        ("rules: [{tools: [search], action: verify}]", "search", True),
        ("rules: [{tools: [final_answer], action: verify}]", None, False),
        ("rules: [{agents: [billing], action: deny}]", None, False),
        ("rules: [{when: tool == 'refund' && args.amount > 1, action: deny}]", "search", False),
        ("rules: [{when: has(args.query), action: deny}]", "search", True),
        ("rules: [{when: confidence != null, action: deny}]", "search", True),
    ],
)
def test_a_tool_past_the_gate_is_refused_if_a_rule_could_stop_it(
    sqlite_url, tmp_path, policy, tool, is_refused
):
    (file := tmp_path / "policy.yaml").write_text(policy)
    refusal = None
    with Signoff(sqlite_url, policy=file) as so:
        try:
            refuse_ungated(so, {}, "support", tool, "It is hosted.")
        except Invalid as error:
            refusal = str(error)

    assert ("It is hosted." in (refusal or "")) == is_refused


def test_a_call_that_is_postponed_has_not_started_and_keeps_its_approval(so):
    gate = turn(so, review=True)
    approved(so, gate, refund(250))

    def later(args):
        raise Postponed

    with pytest.raises(Postponed):
        gate.call(refund(250), later)

    assert gate.call(refund(250), lambda args: "paid").text == "paid"
    assert len(so.reviews.list("approved")) == 1


def test_a_run_that_has_failed_says_why_and_its_next_call_takes_it_on(so):
    gate = turn(so)
    gate.record()

    gate.fail(RuntimeError("No turns left."))

    assert so.runs.get("t").status == "failed"
    assert "No turns left." in so.runs.get("t").error
    gate.call(refund(5), lambda args: "paid")
    assert so.runs.get("t").status == "running"


def test_an_update_from_an_outdated_copy_stores_nothing_and_gets_the_saved_state(so):
    first = turn(so).update(state={"by": "first"}, state_version=0)
    said = [{"role": "user", "content": "Hello"}]

    second = turn(so).update(said, state={"by": "second"}, state_version=0)

    assert (first.applied, second.applied, second.state) == (True, False, {"by": "first"})
    assert (so.calls.load("t"), so.runs.get("t").messages) == ({"by": "first"}, [])
    assert turn(so).update(said, state={"by": "second"}, state_version=second.state_version).applied


def test_a_state_that_is_too_large_is_refused(sqlite_url):
    with Signoff(sqlite_url, limits=Limits(result=1000)) as so:
        with pytest.raises(Invalid, match="the framework's state"):
            turn(so).update(state={"history": "x" * 2000})

        assert so.runs.list() == []
