"""What a person may put in place of an agent's final answer."""

import unicodedata
from typing import Any

from signoff._core import values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Invalid
from signoff._core.records import Action
from signoff._core.state import ReviewRow
from signoff._core.translatable import say
from signoff._core.values import Args


def is_replaced_by(review: ReviewRow, action: Action, args: Args | None) -> bool:
    """Whether this is an edit of an answer that is held back, which then takes its place.

    As a retry it would only be held back again, for its own author to release.
    """
    return (
        (review.tool, review.kind) == (FINAL_ANSWER, "verification")
        and action in ("approve", "retry")
        and isinstance(args, dict)
        and list(args) == ["answer"]
        and (action == "approve" or not values.same(args, review.args))
    )


def check_not_empty(new: Any, old: Any, field: str = "") -> None:
    """An empty list can be an answer, but only from an agent that answers in lists."""
    if isinstance(new, str):
        empty = all(each.isspace() or unicodedata.category(each) in ("Cc", "Cf") for each in new)
    else:
        empty = new is None or (new in ([], {}) and type(new) is not type(old))
    if empty:
        why = say("The answer cannot be empty. Write one, or reject it so that none is given.")
        raise Invalid(why, fields={field: why})
