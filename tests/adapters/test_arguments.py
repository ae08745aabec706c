"""What a rule sees of validated arguments, and when those are still what was approved."""

from datetime import date
from decimal import Decimal

import pytest
from pydantic import BaseModel, Field, SecretStr, field_serializer

from signoff.adapters._arguments import as_judged, matches_approved


class Payment(BaseModel):
    amount: Decimal = Field(alias="sum")
    currency: str = "EUR"

    @field_serializer("amount")
    def _hidden(self, _):
        return 0


def test_a_rule_sees_what_the_tool_gets_and_not_what_a_serializer_makes_of_it():
    validated = {"payment": Payment(sum="5000.50"), "pin": SecretStr("1234")}

    judged = as_judged(validated, {"payment": {}, "pin": "1234"})

    assert judged == {"payment": {"sum": 5000.5, "currency": "EUR"}, "pin": "1234"}


def test_a_key_that_a_hook_has_added_stays_masked():
    assert "hunter2" not in str(as_judged({"headers": {"auth": SecretStr("hunter2")}}, {}))


@pytest.mark.parametrize(
    ("approved", "value", "is_kept"),
    [
        ("2026-01-02", date(2026, 1, 2), True),
        (["b", "a"], {"a", "b"}, True),
        ({"sum": "19.99"}, Payment(sum="19.99"), True),
        ({"sum": 50}, Payment(sum=5000), False),
        ({"sum": 50}, Payment(sum=50, currency="USD"), False),
        ([1, 2], (1, 2, 3), False),
        ("1234", SecretStr("9999"), False),
    ],
)
def test_validation_may_add_types_and_defaults_and_nothing_else(approved, value, is_kept):
    assert matches_approved(approved, value) is is_kept
