"""What the code inside a run can do."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

from signoff._core import clock, values
from signoff._core.schema import Schema
from signoff._core.values import Args
from signoff._executor import session_calls
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.proposals import explicit_key
from signoff._executor.session import Session
from signoff._tools.tool import tool_of


class RunContext:
    """A run, as the code inside its block sees it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._backend = session.backend
        self._output: Any = None

    @property
    def id(self) -> str:
        return self._session.run.id

    @property
    def requested_by(self) -> str | None:
        """Whom the run acts for, as the application said when it began."""
        return self._session.requested_by

    @property
    def context(self) -> dict[str, Any]:
        """A copy of the context that the run began with. No model sees or sets it."""
        return copy.deepcopy(self._session.run_context)

    @property
    def goal(self) -> str | None:
        """The goal as it is now. A person may have changed it."""
        return self._backend.read_directions(self.id, "goal")[0]

    @property
    def guidance(self) -> list[str]:
        """What people have told this run. Where two conflict, the later in the list prevails."""
        given = self._backend.read_directions(self.id, "guidance")[1]
        return [each.text for each in sorted(given, key=lambda each: each.priority)]

    def set_output(self, output: Any) -> None:
        """Give the run this JSON as its `output`, if the block ends by finishing it."""
        self._output = values.plain(output, "the run's output", self._backend.limits, "result")

    def say(self, role: str, content: Any) -> None:
        """Add a message for reviewers to read. A replay does not add it again."""
        run_blocking(self._say(BLOCKING, role, content))

    async def asay(self, role: str, content: Any) -> None:
        await self._say(AWAITING, role, content)

    def ask(
        self,
        question: str,
        *,
        options: Sequence[Any] | None = None,
        schema: Schema | type | None = None,
        reviewers: str | None = None,
        timeout: clock.Duration | None = None,
    ) -> Any:
        """Return a person's answer: one of `options`, or a value that fits `schema`.

        `schema` is a JSON Schema or a type, such as a Pydantic model.
        """
        asked = question, options, schema, reviewers, timeout
        return run_blocking(session_calls.ask(self._session, BLOCKING, *asked))

    async def aask(
        self,
        question: str,
        *,
        options: Sequence[Any] | None = None,
        schema: Schema | type | None = None,
        reviewers: str | None = None,
        timeout: clock.Duration | None = None,
    ) -> Any:
        asked = question, options, schema, reviewers, timeout
        return await session_calls.ask(self._session, AWAITING, *asked)

    def call(
        self,
        tool: Callable[..., Any],
        args: Args,
        *,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
    ) -> Any:
        """Call a decorated function in this run, from any thread."""
        return run_blocking(self._call(BLOCKING, tool, args, key, reason, confidence))

    async def acall(
        self,
        tool: Callable[..., Any],
        args: Args,
        *,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
    ) -> Any:
        return await self._call(AWAITING, tool, args, key, reason, confidence)

    async def _call(
        self,
        mode: Mode,
        function: Callable[..., Any],
        args: Args,
        key: str | None,
        reason: str | None,
        confidence: float | None,
    ) -> Any:
        key = None if key is None else explicit_key(key)
        tool, args = tool_of(function).take(args)
        return await session_calls.call_tool(
            self._session, mode, tool, args, key=key, reason=reason, confidence=confidence
        )

    async def _say(self, mode: Mode, role: str, content: Any) -> None:
        limits = self._backend.limits
        content = (
            values.text(content, "the message", limits) if isinstance(content, str) else content
        )
        given = {"role": values.name(role, "A message's role"), "content": content}
        message = values.plain(given, "the message", limits)
        session = self._session
        key = session.replay.reach(session.scope.in_session(), values.fingerprint(message))
        if not session.replay.knows(key):
            await mode.do(self._backend.add_message, self.id, session.lease, key, message)
