"""The value of a tool's business key for one call."""

from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.translatable import say
from signoff._policy.conditions import Unevaluable, expression
from signoff._policy.verdict import Case


def key_id(case: Case) -> str:
    """Only a hash of the key is kept, so that it can outlive the erasure of its run."""
    assert case.tool.key
    try:
        value = expression(case.tool.key).value(case.facts)
        if value is None or value == "":
            raise Unevaluable("it is empty")
    except Unevaluable as error:
        raise Invalid(
            say(
                "{tool} cannot run, because its key `{key}` has no value for these arguments: "
                "{why}. Pass what the key reads, or correct the tool's `key`.",
                tool=case.tool.name,
                key=case.tool.key,
                why=error,
            )
        ) from None
    return values.digest(case.tool.name, values.plain(value, "the key", values.Limits()))
