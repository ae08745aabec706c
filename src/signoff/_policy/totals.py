"""Sums over earlier calls that can be updated one call at a time."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from signoff._core.forks import cached_property
from signoff._core.values import Args
from signoff._policy import functions, novelty
from signoff._policy.conditions import Path
from signoff._policy.functions import EXACT
from signoff._policy.rules import fits

Amounts = tuple[tuple[Hashable, Decimal], ...]
"""What one call adds: the name of each sum that it adds to, with the amount."""

ZERO, ONE = Decimal(0), Decimal(1)
TOTAL, NOT_A_NUMBER = "total", "not a number"


@dataclass(frozen=True)
class EarlierCall:
    tool: str
    agent: str | None
    args: Args

    @cached_property
    def profile(self) -> novelty.Profile:
        return novelty.profile(self.args)

    def as_fact(self) -> dict[str, Any]:
        """The call as a condition sees it in `run.calls` and `conversation.calls`."""
        return {"tool": self.tool, "agent": self.agent, "args": self.args}


class Measure(Hashable, Protocol):
    """Says what to add up. Equal measures share their sums."""

    def of(self, call: EarlierCall) -> Amounts:
        """What a call adds. This must depend on nothing but the call."""


@dataclass(frozen=True)
class RuleTotal:
    """The `total` of the argument at `path` in the calls that a rule covers, or their `count`."""

    tools: tuple[str, ...]
    agents: tuple[str, ...]
    path: Path | None = None

    def of(self, call: EarlierCall) -> Amounts:
        if not (fits(call.tool, self.tools) and fits(call.agent or "", self.agents)):
            return ()
        if self.path is None:
            return ((TOTAL, ONE),)
        amount = add_sizes(each for each in values_at(call.args, self.path) if each is not None)
        return ((NOT_A_NUMBER, ONE),) if amount is None else ((TOTAL, amount),)


class Totals:
    """The sums of one measure. It remembers what each call added, so a call can be replaced."""

    def __init__(self, measure: Measure, calls: Iterable[tuple[Hashable, EarlierCall]]) -> None:
        self._measure = measure
        self._sums: dict[Hashable, Decimal] = {}
        self._added: dict[Hashable, Amounts] = {}
        for id, call in calls:
            self.put(id, call)

    def __len__(self) -> int:
        return len(self._added)

    def put(self, id: Hashable, call: EarlierCall | None) -> None:
        """Add or replace a call. With None, remove it."""
        for name, amount in self._added.pop(id, ()):
            if left := EXACT.subtract(self._sums.pop(name, ZERO), amount):
                self._sums[name] = left
        if call and (amounts := self._measure.of(call)):
            self._added[id] = amounts
            for name, amount in amounts:
                self._sums[name] = EXACT.add(self._sums.get(name, ZERO), amount)

    def read(self, names: Sequence[Hashable], without: Iterable[Hashable] = ()) -> list[Decimal]:
        """The sums with these names, less what the calls in `without` added."""
        sums = {name: self._sums.get(name, ZERO) for name in names}
        for id in without:
            for name, amount in self._added.get(id, ()):
                if name in sums:
                    sums[name] = EXACT.subtract(sums[name], amount)
        return [sums[name] for name in names]


def add_sizes(values: Iterable[Any]) -> Decimal | None:
    """The sum of the absolute values, or None if one of them is not a number.

    With signed values, a refund of -1,000 would make room for another of 1,000.
    """
    total = ZERO
    for value in values:
        if (amount := functions.number(value)) is None:
            return None
        total = EXACT.add(total, amount.copy_abs())
    return total


def values_at(value: Any, path: Path) -> Iterator[Any]:
    """The values at a path. Where the path meets a list, it continues into every item."""
    if isinstance(value, list):
        for item in value:
            yield from values_at(item, path)
    elif not path:
        yield value
    elif not isinstance(value, dict):
        yield None if value is None else NOT_A_NUMBER  # For example, JSON inside a string.
    elif path[0] in value:
        yield from values_at(value[path[0]], path[1:])
