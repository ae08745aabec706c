"""Telling the store which tools and agents this process has, so that a misspelt name is found."""

import inspect
import linecache
import logging
import re
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

from signoff._backends.local import Service
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Forbidden, Invalid, NotFound, Unavailable
from signoff._core.values import is_name
from signoff._policy import spelling
from signoff._publishing import names
from signoff._tools.tool import Tool

log = logging.getLogger("signoff")

_REST = 30
"""Seconds without a try after the store was out of reach, so that no import waits for each tool."""
_DEFINITION = re.compile(r"""^\s*(?:async )?def (\w+)|^\s*@.*\bname=["']([^"']+)""", re.MULTILINE)


class Declarations:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._tools = {FINAL_ANSWER}
        self._sent: set[object] = set()
        self._checked: dict[str, dict[str, Any]] = {}
        self._rests_until = 0.0

    def check_options(self, options: Any) -> None:
        """Options of `so.tool` by a tool's name. A wrong one is better found now than at a call."""
        if not isinstance(options, Mapping) or not all(
            isinstance(each, Mapping) for each in options.values()
        ):
            raise Invalid('Give each tool its options, as in `tools={"refund": {"review": True}}`.')
        for name, given in options.items():
            if self._checked.get(name) != given:
                named: Any = {**given, "name": name}
                Tool(lambda **_: None, named, self._service.limits, self._service.url)
                self._checked[name] = dict(given)

    def of_function(self, name: str, function: Callable[..., Any]) -> None:
        try:
            self.declare(None, [name])
        except Invalid:
            # The policy may mean `get_users`, which the same file defines after `get_user`. If
            # that turns out to be no tool, the first call of this one is refused.
            others = _neighbours(function) - {name, getattr(function, "__name__", name)}
            if not any(spelling.misspelt(each, [name]) for each in others):
                raise

    def declare(
        self, agent: str | None, tools: Collection[str], configured: Collection[str] | None = None
    ) -> None:
        """`configured` are the names that have options, if `tools` are all of the agent's."""
        tools = sorted(set(filter(is_name, tools)))
        self._tools.update(tools)
        idle = None if configured is None else self._idle(agent, tools, configured)
        said = agent, tuple(tools), None if idle is None else tuple(idle)
        if said in self._sent or not (agent or tools) or time.monotonic() < self._rests_until:
            return
        try:
            self._service.write(names.declare, agent, tools, idle)
        except (Forbidden, NotFound, Unavailable):
            # Nothing can run either, and the store checks each call's names for itself.
            self._rests_until = time.monotonic() + _REST
            return
        self._sent.add(said)
        for name in idle or ():
            log.warning("%s has no tool `%s`, so its options do nothing.", _whose(agent), name)

    def _idle(self, agent: str | None, tools: list[str], configured: Collection[str]) -> list[str]:
        """A name that another agent of this process has is no mistake: they may share options."""
        idle = sorted(set(configured) - self._tools)
        bare = [tool for tool in tools if tool not in configured]
        for name in idle:
            if meant := spelling.misspelt(name, bare) or spelling.renamed(name, bare):
                raise Invalid(
                    f"{_whose(agent)} has no tool `{name}`, so the options for it would do "
                    f"nothing. Did you mean `{meant}`? Correct the name, or remove it."
                )
        return [*filter(is_name, idle)]


def _whose(agent: str | None) -> str:
    return f"The agent {agent}" if agent else "The agent"


def _neighbours(function: Callable[..., Any]) -> set[str]:
    """The names that the file of a function defines."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    source = "".join(linecache.getlines(code.co_filename)) if code else ""
    return {plain or given for plain, given in _DEFINITION.findall(source)}
