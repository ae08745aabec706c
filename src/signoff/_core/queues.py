"""The filters on the inbox's lists of reviews, runs and events."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from signoff._core.records import Record, ReviewKind, ReviewStatus, RunStatus


def keyword(typed: Any) -> Any:
    """Normalise a filter's keyword. `all` and the empty string become None, which is no filter."""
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
    """A list's filters, which a page keeps in its query string."""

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
    """`mine` has the reviews that wait for this person, and `groups` those of their groups."""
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
    """The groups for which a person can decide."""

    groups: frozenset[str]
    staffed: frozenset[str] | None
    """For an admin, the groups that have members. Every other group falls to the admins."""
