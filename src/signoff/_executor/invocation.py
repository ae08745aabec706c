"""What an entry point hands to the executor: one call, and how to run it."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from signoff._core.calls import Call, Proposal, RunOptions
from signoff._core.errors import Invalid
from signoff._executor.scope import Scope, current
from signoff._executor.transcript import Transcript
from signoff._tools.results import StoredResult
from signoff._tools.tool import Tool

if TYPE_CHECKING:
    from signoff._executor.session import Session


@dataclass(eq=False, kw_only=True)
class Invocation:
    """One call for the executor. It changes `tool` and `proposal` if a rewind replaced the tool."""

    run: RunOptions
    tool: Tool | None
    """None for a question, which a person answers."""
    proposal: Proposal

    execute: Callable[[Call], Any] | None = None
    """Runs a claimed call, and is async for an async caller. By default the tool's function runs.

    Besides the tool's own errors, it may raise those in `exceptions.py`.
    """
    encode: Callable[[Any], StoredResult] | None = None
    """Says what to store for a result. By default, the result of `execute` is stored as it is, and
    that of the tool's function is stored with its type."""
    reraise: bool = True
    """Whether to raise the tool's error once it is recorded. Either way it is put in `error`."""
    find_tool: Callable[[str], Tool | None] | None = None
    """Finds the tool that a rewind has put in this call's place. If None, `Rerouted` is raised."""
    on_request: Callable[[Call], None] | None = None
    """Is given the call once the store has it, before it runs or waits."""

    wait: bool | float = False
    """How long to wait for a person, as in `so.run`."""
    deadline: float = math.inf
    """A `time.monotonic()` at which all waiting ends, for a client that would time out."""
    refresh: Callable[[], Awaitable[None]] | None = None
    """Runs after each wait and before the next request. It may replace `tool` and `proposal`."""

    scope: Scope | None = field(default_factory=current.get)
    """Where the call is made."""
    session: Session | None = None
    """The session that gave the call its key, and that makes the call again on a replay."""
    transcript: Transcript | None = None
    """The conversation in which a model asked for the call. The call keeps it up to date."""
    is_last: bool = False
    """True for the last call of a reply, after which the session reads on or pauses."""

    error: BaseException | None = field(default=None, init=False)


def wait_seconds(wait: bool | float) -> float:
    if not isinstance(wait, int | float) or not wait >= 0:
        raise Invalid(f"`wait` is {wait!r}. Give True, False, or a number of seconds.")
    return math.inf if wait is True else float(wait)
