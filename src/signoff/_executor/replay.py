"""Matching the calls of a session with the steps that earlier sessions stored."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote

from signoff._core import forks, values
from signoff._core.calls import EarlierStep
from signoff._executor.scope import Scope

_GIVEN = "key="
"""Marks an explicit key among the fingerprints in a scope's call counts."""


class Replay:
    """The steps of earlier sessions, and which of them this session has reached."""

    def __init__(self, earlier: Iterable[EarlierStep]) -> None:
        self._lock = threading.Lock()
        self._earlier = {step.key: step for step in earlier}
        self._inside: dict[str | None, list[EarlierStep]] = defaultdict(list)
        self._unreached: dict[str | None, dict[str, int]] = defaultdict(dict)
        for step in self._earlier.values():
            self._inside[step.within].append(step)
            if step.open:
                self._unreached[step.tool][step.key] = step.number

    def reach(self, scope: Scope, fingerprint: str, key: str | None = None) -> str:
        """Return the key of the next step, and note that the step has been reached.

        Without an explicit `key`, it is made from the fingerprint and the number of identical
        calls before it. Other calls play no part, so parallel calls may come in any order.
        """
        counted = scope.counts.add(fingerprint if key is None else _GIVEN + quote(key))
        with forks.guard(), self._lock:
            for name, before in counted:
                if name.startswith(_GIVEN):
                    reached = unquote(name.removeprefix(_GIVEN))
                else:
                    reached = values.fingerprint(scope.key, name, before)
                if step := self._earlier.get(reached):
                    self._mark_reached(step, step.ended)
        return reached

    def skip_ended(self) -> None:
        """Count every ended step as reached, for an agent, which continues instead of replaying."""
        with forks.guard(), self._lock:
            for step in self._earlier.values():
                if step.ended and step.within is None:
                    self._mark_reached(step, True)

    def knows(self, key: str) -> bool:
        return key in self._earlier

    def unreached(self, wanted: Callable[[str], bool]) -> list[int]:
        """The steps that this session has not reached, for the tools whose names are `wanted`."""
        with forks.guard(), self._lock:
            tools = [steps for tool, steps in self._unreached.items() if tool and wanted(tool)]
            return [number for steps in tools for number in steps.values()]

    def _mark_reached(self, step: EarlierStep, with_inner: bool) -> None:
        self._unreached[step.tool].pop(step.key, None)
        # A call that has ended is not run again, so the calls inside it are reached with it.
        for inner in self._inside[step.key] if with_inner else ():
            self._mark_reached(inner, True)
