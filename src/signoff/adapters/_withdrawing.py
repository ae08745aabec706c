"""The tool with which a framework's model takes back a call that is pending in another turn.

It only keeps a call from running, so no rule applies to it, and it is no step of its own run.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from signoff import Forbidden, Invalid, NotFound, Signoff
from signoff._core.withdrawing import ARGUMENT, DEFINITION, NAME
from signoff.adapters._calls import Outcome
from signoff.adapters._values import Args

Withdraw = Callable[[str], str]

_MARK = "__signoff_withdraws__"
_ABOUT_ID = DEFINITION["parameters"]["properties"][ARGUMENT]["description"]


def tool_for(so: Signoff, run_id: str) -> Withdraw:
    """A plain function, from which each framework makes a tool of its own kind."""

    def withdraw_call(review_id: str) -> str:
        return so._backend.withdraw_for_agent(run_id, review_id)

    # Frameworks disagree on how a parameter is described, so the tool's own text does that.
    withdraw_call.__doc__ = f"{DEFINITION['description']} `{ARGUMENT}`: {_ABOUT_ID}"
    # A wrapper copies the mark, which leads back to this function.
    setattr(withdraw_call, _MARK, withdraw_call)
    return withdraw_call


def is_ours(function: object) -> bool:
    """Not told by its name, or an application's tool of that name would go round the gate."""
    return inspect.isfunction(getattr(function, _MARK, None))


def run(withdraw: object, args: Args) -> str:
    return str(getattr(withdraw, _MARK)(str(args.get(ARGUMENT, ""))))


def outcome_so_far(so: Signoff, name: str, args: Args) -> Outcome[Any] | None:
    """For an interrupted turn's call that is not stored. None unless it has withdrawn a call."""
    with suppress(Forbidden, Invalid, NotFound):
        if name == NAME and so.reviews.get(str(args.get(ARGUMENT))).withdrawn_by:
            return Outcome("That call is withdrawn, and will not run.")
    return None
