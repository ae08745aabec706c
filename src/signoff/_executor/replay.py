"""Knowing a call again when a run is entered again."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from signoff._core import forks, values
from signoff._core.calls import Call, Earlier
from signoff._executor.call_counts import CallCounts

_GIVEN = "key="


@dataclass(eq=False)
class Scope:
    """The block itself, or the inside of one call. Identical calls are counted within it."""

    around: "Scope | None" = None
    key: str | None = None
    repeatable: bool = True
    """False inside a tool that is not idempotent, which could not be entered again."""
    call: Call | None = None
    awaited: bool = False
    """Whether that call was made from an event loop."""
    unstored: str | None = None
    """A tool whose result the code here has been given, and no later pass could be."""
    tally: CallCounts = field(default_factory=CallCounts)

    @property
    def can_be_left(self) -> bool:
        """Whether a later pass could come back to this point."""
        outside = self.around is None or self.around.can_be_left
        return outside and self.repeatable and not self.unstored

    def holds_unstored(self) -> str | None:
        return self.unstored or (self.around.holds_unstored() if self.around else None)


class Replay:
    """The steps of earlier passes, and which of them this pass has come to."""

    def __init__(self, earlier: Iterable[Earlier]) -> None:
        self._lock = threading.Lock()
        self._earlier = {step.key: step for step in earlier}
        self._inside: dict[str | None, list[Earlier]] = defaultdict(list)
        self._unreached: dict[str | None, dict[str, int]] = defaultdict(dict)
        for step in self._earlier.values():
            self._inside[step.within].append(step)
            if step.open:
                self._unreached[step.tool][step.key] = step.number

    def reach(self, scope: Scope, fingerprint: str, key: str | None = None) -> str:
        """Return the key of the next step. Without one, it is made from what the step is.

        Order plays no part in it, so parallel calls may come in any.
        """
        counted = scope.tally.add(fingerprint if key is None else _GIVEN + quote(key))
        with forks.guard(), self._lock:
            for name, before in counted:
                if name.startswith(_GIVEN):
                    reached = unquote(name.removeprefix(_GIVEN))
                else:
                    reached = values.fingerprint(scope.key, name, before)
                if step := self._earlier.get(reached):
                    self._mark(step, step.ended)
        return reached

    def skip_ended(self) -> None:
        """For code that goes on from where it stopped, and so never comes to what has ended."""
        with forks.guard(), self._lock:
            for step in self._earlier.values():
                if step.ended and step.within is None:
                    self._mark(step, True)

    def knows(self, key: str) -> bool:
        return key in self._earlier

    def unreached(self, wanted: Callable[[str], bool]) -> list[int]:
        """The steps that this pass has not come to, of the tools whose names are `wanted`."""
        with forks.guard(), self._lock:
            tools = [steps for tool, steps in self._unreached.items() if tool and wanted(tool)]
            return [number for steps in tools for number in steps.values()]

    def _mark(self, step: Earlier, with_inner: bool) -> None:
        self._unreached[step.tool].pop(step.key, None)
        # A call that has ended is not run again, so the calls inside it are reached with it.
        for inner in self._inside[step.key] if with_inner else ():
            self._mark(inner, True)
