"""Checking the options that a caller gives for a run."""

import secrets
from typing import Any, TypedDict

from signoff._core import values
from signoff._core.calls import RunOptions
from signoff._core.errors import Invalid
from signoff._core.values import Limits


class RunKeywords(TypedDict, total=False):
    goal: str | None
    agent: str | None
    conversation: str | None
    parent: str | None
    requested_by: str | None
    context: dict[str, Any] | None


class StartOptions(TypedDict, total=False):
    conversation: str | None
    parent: str | None
    requested_by: str | None
    context: dict[str, Any] | None
    wait: bool | float


def check_run_options(id: str | None, options: RunKeywords, limits: Limits) -> RunOptions:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for option, value in given.items():
        if option == "goal":
            given[option] = values.text(value, "the goal", limits)
        elif option == "context":
            if not isinstance(value, dict):
                raise Invalid(f"A run's `context` must be a dict, not {type(value).__name__}.")
            given[option] = values.plain(value, "the run's context", limits)
        elif option in RunKeywords.__annotations__:
            values.name(value, f"A run's `{option}`")
        else:
            known = ", ".join(RunKeywords.__annotations__)
            raise Invalid(f"A run has no option {option!r}. Its options are: {known}.")
    id = f"run-{secrets.token_hex(8)}" if id is None else values.name(id, "A run's id")
    return RunOptions(id=id, **given)
