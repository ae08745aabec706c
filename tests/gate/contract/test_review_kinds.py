"""Reviews after a call, and questions: the other rows of the table of answers."""

from datetime import date

import pytest
from pydantic import BaseModel

from signoff import Expired, Invalid, Rejected, ToolFailed, Unconfirmed

from support.gate import Shop, pause, raised, refund_of, statuses


class TestVerification:
    @pytest.fixture
    def shop(self, so):
        return Shop(so, verify=True)

    def test_the_result_is_held_back_until_it_is_approved(self, so, shop):
        review = pause(shop.ticket)
        assert (review.kind, review.result) == ("verification", "refunded 250")
        assert pause(shop.ticket) == review

        so.reviews.approve(review.id, by="ana")

        assert (shop.ticket(), shop.paid) == ("refunded 250", [("A1", 250)])

    def test_a_condition_can_read_the_result(self, so):
        shop = Shop(so, verify="result.endsWith('250')")

        assert shop.ticket(5, "small") == "refunded 5"
        assert pause(shop.ticket).kind == "verification"

    def test_a_rejected_result_is_unconfirmed(self, so, shop):
        so.reviews.reject(pause(shop.ticket).id, by="ana", comment="Wrong card")

        raised(Unconfirmed, shop.ticket, match="ran, but ana rejected its result: Wrong card")
        assert len(shop.paid) == 1

    def test_silence_does_not_release_a_result(self, shop, clock):
        pause(shop.ticket)
        clock.advance("7d")

        raised(Unconfirmed, shop.ticket, match="nobody decided")

    def test_a_response_replaces_the_result(self, so, shop):
        so.reviews.respond(pause(shop.ticket).id, "better", by="ana")

        assert shop.ticket() == "better"

    @pytest.mark.parametrize(("args", "amount"), [(None, 250), (refund_of(5), 5)])
    def test_a_retry_runs_it_again_and_is_verified_again(self, so, shop, args, amount):
        assert so.reviews.retry(pause(shop.ticket).id, by="ana", args=args).status == "retried"

        assert pause(shop.ticket).result == f"refunded {amount}"
        assert shop.paid == [("A1", 250), ("A1", amount)]

    def test_approve_takes_no_arguments(self, so, shop):
        id = pause(shop.ticket).id

        raised(Invalid, so.reviews.approve, id, by="ana", args=refund_of(5), match="retry")

    def test_a_call_can_need_an_approval_and_then_a_verification(self, so):
        shop = Shop(so, review=True, verify=lambda args: args["amount"] > 100)

        kinds = [so.reviews.approve(pause(shop.ticket).id, by="ana").kind for _ in range(2)]

        assert kinds == ["approval", "verification"]
        assert (shop.ticket(), len(shop.paid)) == ("refunded 250", 1)


class TestSample:
    @pytest.mark.parametrize(
        ("action", "given", "status"),
        [("approve", (), "approved"), ("reject", (), "rejected"), ("respond", ["x"], "answered")],
    )
    def test_nothing_waits_and_no_answer_changes_the_result(self, so, action, given, status):
        shop = Shop(so, sample=1)
        assert shop.ticket() == "refunded 250"
        [review] = so.reviews.list()
        assert (review.kind, review.result) == ("sample", "refunded 250")
        assert statuses(so) == ["finished", "done"]

        raised(Invalid, so.reviews.retry, review.id, by="ana")
        assert getattr(so.reviews, action)(review.id, *given, by="ana").status == status

        assert (shop.ticket(), len(shop.paid)) == ("refunded 250", 1)

    def test_only_a_share_of_the_calls_is_sampled(self, so):
        shop = Shop(so, sample=0.25)

        with so.run("batch"):
            for amount in range(40):
                shop.refund("A1", amount)

        assert 3 <= len(so.reviews.list(kind="sample")) <= 18


class TestOutcome:
    @pytest.fixture
    def shop(self, so):
        return Shop(so, TimeoutError("no reply"), unknown_on=TimeoutError, timeout="1h")

    def test_it_never_expires_and_the_call_does_not_repeat(self, so, shop, clock):
        review = pause(shop.ticket)
        clock.advance("400d")

        assert pause(shop.ticket) == review
        assert (review.kind, review.expires_at) == ("outcome", None)
        assert "TimeoutError: no reply" in review.reason
        assert (statuses(so), len(shop.paid)) == (["paused", "unknown"], 1)

    def test_it_does_not_take_approve(self, so, shop):
        offered = "Use reject, respond or retry"
        raised(Invalid, so.reviews.approve, pause(shop.ticket).id, by="ana", match=offered)

    def test_reject_gives_up(self, so, shop):
        so.reviews.reject(pause(shop.ticket).id, by="ana")

        raised(Unconfirmed, shop.ticket, match="may have taken effect")
        assert len(shop.paid) == 1

    def test_respond_says_that_it_happened(self, so, shop):
        so.reviews.respond(pause(shop.ticket).id, "receipt 9", by="ana")

        assert (shop.ticket(), len(shop.paid)) == ("receipt 9", 1)

    def test_retry_runs_it_once_more(self, so, shop):
        so.reviews.retry(pause(shop.ticket).id, by="ana")

        assert shop.ticket() == shop.ticket() == "refunded 250"
        assert len(shop.paid) == 2

    def test_one_retry_allows_one_start(self, so):
        shop = Shop(so, TimeoutError(), TimeoutError(), unknown_on=[OSError])
        first = so.reviews.retry(pause(shop.ticket).id, by="ana")

        second = pause(shop.ticket)
        so.reviews.retry(first.id, by="ana")

        assert (pause(shop.ticket), len(shop.paid)) == (second, 2)

    def test_another_error_is_a_plain_failure(self, so):
        raised(ToolFailed, Shop(so, ValueError(), unknown_on=(TimeoutError,)).ticket)

        assert so.reviews.list() == []

    def test_an_interrupt_during_the_call_leaves_its_outcome_unknown(self, so):
        shop = Shop(so, KeyboardInterrupt())

        raised(KeyboardInterrupt, shop.ticket)

        assert (pause(shop.ticket).kind, len(shop.paid)) == ("outcome", 1)


class Delivery(BaseModel):
    day: date
    floor: int = 0


class TestQuestion:
    @pytest.fixture
    def ask(self, so):
        def block(**options):
            with so.run("ticket-7", requested_by="ana") as run:
                return run.ask("Which one?", **options)

        return block

    def test_even_the_requester_may_answer(self, so, ask):
        review = pause(ask, reviewers="support")
        assert (review.kind, review.question) == ("question", "Which one?")
        assert review.reviewers == "support"

        so.reviews.respond(review.id, "The blue one", by="ana")

        assert ask() == ask() == "The blue one"

    @pytest.mark.parametrize("conversation", [None, "c-7"])
    def test_it_goes_to_the_requester_only_in_a_conversation(self, so, conversation):
        def block():
            with so.run("ticket-7", requested_by="ana", conversation=conversation) as run:
                run.ask("Which one?")

        assert pause(block).for_requester is bool(conversation)

    def test_the_answer_must_be_one_of_the_options(self, so, ask):
        review = pause(ask, options=["red", "blue"])

        raised(Invalid, so.reviews.respond, review.id, "green", by="bo", match="red")
        so.reviews.respond(review.id, "blue", by="bo")

        assert review.options == ["red", "blue"]
        assert ask(options=["red", "blue"]) == "blue"

    @pytest.mark.parametrize(
        ("schema", "wrong", "right", "answer"),
        [
            ({"type": "integer", "minimum": 1}, 0, 2, 2),
            (bool, "yes", False, False),
            (Delivery, {"day": "soon"}, {"day": "2027-01-05"}, Delivery(day=date(2027, 1, 5))),
        ],
    )
    def test_the_answer_must_fit_the_schema(self, so, ask, schema, wrong, right, answer):
        id = pause(ask, schema=schema).id

        raised(Invalid, so.reviews.respond, id, wrong, by="bo")
        so.reviews.respond(id, right, by="bo")

        assert ask(schema=schema) == answer

    def test_it_can_be_declined_but_not_approved_or_retried(self, so, ask):
        id = pause(ask).id

        raised(Invalid, so.reviews.approve, id, by="bo", match="respond")
        raised(Invalid, so.reviews.retry, id, by="bo")
        so.reviews.reject(id, by="bo", comment="Not my area")

        assert raised(Rejected, ask, match="declined").comment == "Not my area"

    def test_it_expires(self, ask, clock):
        pause(ask, timeout="1h")
        clock.advance("1h")

        raised(Expired, ask, timeout="1h")

    def test_one_that_cannot_be_answered_is_refused(self, so, ask):
        raised(Invalid, ask, options=[], match="options")
        raised(Invalid, ask, options="yes", match="options")
        raised(Invalid, ask, schema={"type": "text"}, match="JSON Schema")

        assert so.reviews.list() == []
