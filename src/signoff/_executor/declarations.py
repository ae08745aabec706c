"""Telling the store which tools and agents this process has, so that a misspelt name is found."""

import inspect
import linecache
import logging
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from signoff._backends.protocol import Backend
from signoff._core.calls import FINAL_ANSWER, ToolSpec
from signoff._core.errors import Forbidden, Invalid, NotFound, Unavailable
from signoff._core.values import is_name
from signoff._policy import spelling
from signoff._tools.tool import Tool

log = logging.getLogger("signoff")

_RETRY_AFTER = 30
"""Seconds to skip declarations after the store was unreachable, so an import waits only once."""
_DEFINITION = re.compile(r"""^\s*(?:async )?def (\w+)|^\s*@.*\bname=["']([^"']+)""", re.MULTILINE)


class Declarations:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._tools = {FINAL_ANSWER}
        self._sent: set[object] = set()
        self._defined: set[str] = set()
        self._checked: dict[str, dict[str, Any]] = {}
        self._retry_at = 0.0

    def check_options(self, options: Any) -> None:
        """Check options of `so.tool`, given by tool name, so that no mistake waits for a call."""
        if not isinstance(options, Mapping) or not all(
            isinstance(each, Mapping) for each in options.values()
        ):
            raise Invalid('Give each tool its options, as in `tools={"refund": {"review": True}}`.')
        for name, given in options.items():
            if self._checked.get(name) != given:
                named: Any = {**given, "name": name}
                Tool(lambda **_: None, named, self._backend.limits, self._backend.url)
                self._checked[name] = dict(given)

    def define_tools(self, specs: Sequence[ToolSpec]) -> None:
        """Store definitions ahead of their calls, so that a rewind can name these tools."""
        if new := [spec for spec in specs if spec.id not in self._defined]:
            self._backend.define_tools(new)
            self._defined.update(spec.id for spec in new)

    def declare_function(self, name: str, function: Callable[..., Any]) -> None:
        try:
            self.declare(None, [name])
        except Invalid:
            # The policy may mean `get_users`, which the same file defines after `get_user`. If
            # that turns out to be no tool, the first call of this one is refused.
            others = _names_in_same_file(function) - {name, getattr(function, "__name__", name)}
            if not any(spelling.misspelt(each, [name]) for each in others):
                raise

    def declare(
        self, agent: str | None, tools: Collection[str], configured: Collection[str] | None = None
    ) -> None:
        """`configured` are the names that have options, if `tools` are all of the agent's."""
        tools = sorted(set(filter(is_name, tools)))
        self._tools.update(tools)
        idle = None if configured is None else self._unused_options(agent, tools, configured)
        declaration = agent, tuple(tools), None if idle is None else tuple(idle)
        if declaration in self._sent or not (agent or tools) or time.monotonic() < self._retry_at:
            return
        try:
            self._backend.declare_names(agent, tools, idle)
        except (Forbidden, NotFound, Unavailable):
            # Nothing can run either, and the store checks each call's names for itself.
            self._retry_at = time.monotonic() + _RETRY_AFTER
            return
        self._sent.add(declaration)
        for name in idle or ():
            log.warning("%s has no tool `%s`, so its options do nothing.", _describe(agent), name)

    def _unused_options(
        self, agent: str | None, tools: list[str], configured: Collection[str]
    ) -> list[str]:
        """The configured names that no agent of this process has. Agents may share options."""
        idle = sorted(set(configured) - self._tools)
        bare = [tool for tool in tools if tool not in configured]
        for name in idle:
            if meant := spelling.misspelt(name, bare) or spelling.renamed(name, bare):
                raise Invalid(
                    f"{_describe(agent)} has no tool `{name}`, so the options for it would do "
                    f"nothing. Did you mean `{meant}`? Correct the name, or remove it."
                )
        return [*filter(is_name, idle)]


def _describe(agent: str | None) -> str:
    return f"The agent {agent}" if agent else "The agent"


def _names_in_same_file(function: Callable[..., Any]) -> set[str]:
    """The names that the file of a function defines."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    source = "".join(linecache.getlines(code.co_filename)) if code else ""
    return {plain or given for plain, given in _DEFINITION.findall(source)}
