"""Which reviews, runs or events a person is looking through."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from signoff._core.records import Record, ReviewKind, ReviewStatus, RunStatus


def keyword(typed: Any) -> Any:
    """A filter's fixed word in any letter case, where `all` and nothing are no filter."""
    if not isinstance(typed, str):
        return typed
    word = typed.strip().lower()
    return None if word in ("all", "") else word


_KEYWORD = BeforeValidator(keyword)

Scope = Literal["mine", "groups", "all", "closed"]
Name = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
Cursor = Annotated[int, Field(gt=0, lt=2**62)]
Day = Annotated[date, Field(ge=date(1971, 1, 1), lt=date(9999, 1, 1))]


class Search(Record):
    """A list with its filters. It travels in the address of a page."""

    q: Name = ""

    @property
    def query(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    @property
    def filters(self) -> int:
        return len(self.query.keys() - {"scope", "q", "before"})

    @property
    def words(self) -> list[str]:
        return self.q.split()[:8]

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class View(Search):
    """A queue of reviews."""

    scope: Scope = "mine"
    """`mine` waits for this very person, and `groups` for a group of theirs."""
    kind: Annotated[ReviewKind | None, _KEYWORD] = None
    status: Annotated[ReviewStatus | None, _KEYWORD] = None
    tool: Name | None = None
    agent: Name | None = None
    group: Name | None = None
    order: Literal["deadline", "newest", "risk"] | None = None


class RunsView(Search):
    status: Annotated[RunStatus | None, _KEYWORD] = None
    agent: Name | None = None
    conversation: Name | None = None
    before: Cursor | None = None


class EventsView(Search):
    type: Annotated[Name | None, _KEYWORD] = None
    """One type, a family such as `review`, or `edit` for changes that people made to calls."""
    by: Name | None = None
    run: Name | None = None
    review: Name | None = None
    since: Day | None = None
    until: Day | None = None
    before: Cursor | None = None


@dataclass(frozen=True)
class Reach:
    """Whose turns a person can take."""

    groups: frozenset[str]
    staffed: frozenset[str] | None
    """For an admin, the groups that have members. Every other group falls to the admins."""
