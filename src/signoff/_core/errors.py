"""What a caller can catch, grouped by what it can do next.

BaseException
└── Paused              come back later
Exception
└── SignoffError
    ├── Rejected        the call did not run
    │   ├── Expired     nobody decided in time
    │   └── Denied      the policy forbids it
    ├── Unconfirmed     the call ran or may have, and no result was accepted
    ├── ToolFailed      the tool raised
    ├── Cancelled       a person ended the run
    ├── Conflict        the request does not fit what is stored
    ├── Invalid         the request is wrong in itself
    ├── NotFound
    ├── Forbidden
    └── Unavailable     the store cannot be used; try again
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from signoff._core.records import Finding, Review

PauseReason = Literal["review", "held", "busy"]


class Paused(BaseException):
    """The run cannot go on yet. Enter it again later, in any process.

    It is not an `Exception`, so that an `except Exception` around a tool cannot swallow it.
    """

    def __init__(
        self, reason: PauseReason = "review", run_id: str = "", reviews: Sequence["Review"] = ()
    ) -> None:
        super().__init__(reason, run_id)
        self.reason = reason
        self.run_id = run_id
        self.reviews = list(reviews)
        self._hint: str | None = None
        self._store_option = ""
        self._review_ids: list[str] = []

    def __str__(self) -> str:
        run = f"Run {self.run_id!r}"
        if self.reason == "busy":
            return (
                f"{run} is busy: another process is at work on it. Enter it again when that "
                "process has left, or, if it died, when its lease has run out."
            )
        if self.reason == "held":
            return f"{run} is held by a person. Enter it again once it has been released."
        if not self.reviews:
            which = ", ".join(self._review_ids) or "see `signoff reviews list`"
            return f"{run} paused for a review ({which}). Once it is decided, enter the run again."
        lines = [f"  {r.id}  {r.kind} of {r.tool}: {r.reason}" for r in self.reviews]
        count = "a review" if len(lines) == 1 else f"{len(lines)} reviews"
        return "\n".join(
            [
                f"{run} waits for {count}:",
                *lines,
                f"See `signoff reviews show {self.reviews[0].id}{self._store_option}` or the inbox "
                "(`signoff serve`). Once it is decided, enter the run again.",
                *([self._hint] if self._hint else []),
            ]
        )


class SignoffError(Exception):
    """The base of every error that Signoff raises."""


class _Decided(SignoffError):
    """A call was ended by a person, the policy or a deadline."""

    def __init__(
        self,
        message: str,
        *,
        comment: str | None = None,
        by: str | None = None,
        review: "Review | None" = None,
    ) -> None:
        super().__init__(message)
        self.comment = comment
        self.by = by
        self.review = review


class Rejected(_Decided):
    """The call did not run and never will. `comment`, `by` and `review` say why."""


class Expired(Rejected):
    """The review reached its deadline undecided."""


class Denied(Rejected):
    """The policy forbids the call."""

    _findings: Sequence["Finding"] = ()
    """The reasons as data, so that a page can translate them."""


class Unconfirmed(_Decided):
    """The call ran or may have run, and no result was accepted."""


class ToolFailed(SignoffError):
    """The tool raised. The original error is the `__cause__`, except on a replay."""

    def __init__(self, message: str, *, run_id: str = "", step: int | None = None) -> None:
        super().__init__(message)
        self.run_id = run_id
        self.step = step


class Cancelled(SignoffError):
    """A person cancelled the run, or withdrew the call."""


class Conflict(SignoffError):
    """The request does not fit what is already stored."""


class Invalid(SignoffError):
    """The request is wrong in itself. `fields` maps an argument's path to what is wrong with it."""

    def __init__(self, message: str, *, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = dict(fields or {})


class NotFound(SignoffError):
    """There is no such record."""


class Forbidden(SignoffError):
    """This person may not do that."""


class Unavailable(SignoffError):
    """The store cannot be used. No call starts while that lasts."""
