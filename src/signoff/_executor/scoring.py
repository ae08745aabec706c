"""Scoring the confidence of each call with the user's `scorer` function."""

import copy
import inspect
import logging
from collections.abc import Callable

from signoff._core.errors import Invalid
from signoff._core.values import Args

Scorer = Callable[[str, Args], float | None]

log = logging.getLogger("signoff")


def checked(scorer: Scorer | None) -> Scorer | None:
    if scorer is not None and (not callable(scorer) or inspect.iscoroutinefunction(scorer)):
        raise Invalid(
            f"`scorer` is {scorer!r}. Give a function of a tool's name and its arguments that is "
            "not async."
        )
    return scorer


def lowest(claimed: float | None, scorer: Scorer, tool: str, args: Args) -> float | None:
    """The lower of the agent's confidence and the scorer's. It is 0 if the scorer fails."""
    try:
        if (score := scorer(tool, copy.deepcopy(args))) is None:
            return claimed
        if not 0 <= (score := float(score)) <= 1:
            raise ValueError("The score is not from 0 to 1.")
    except Exception:
        log.exception("The scorer failed on a call of %s, whose confidence is now 0.", tool)
        return 0.0
    return score if claimed is None else min(score, claimed)
