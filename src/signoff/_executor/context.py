"""What the code inside a run can do."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from signoff._core import clock, values
from signoff._core.calls import ASK_TOOL, Proposal, ToolSpec
from signoff._core.errors import Invalid
from signoff._core.schema import Schema, check_schema
from signoff._core.values import Args
from signoff._executor.calls import explicit_key
from signoff._executor.in_flight import Flight
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.session import Session, current
from signoff._executor.settling import Settling, Shortcut
from signoff._runs import directions, leases
from signoff._tools import signature
from signoff._tools.tool import Tool, tool_of


class RunContext:
    """A run, as the code inside its block sees it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._service = session.parts.service
        self._output: Any = None

    @property
    def id(self) -> str:
        return self._session.origin.id

    @property
    def goal(self) -> str | None:
        """The goal as it is now. A person may have changed it."""
        return self._service.write(directions.read, self.id, "goal")[0]

    @property
    def guidance(self) -> list[str]:
        """What people have told this run. Where two conflict, the later in the list prevails."""
        given = self._service.write(directions.read, self.id, "guidance")[1]
        return [each.text for each in sorted(given, key=lambda each: each.priority)]

    def set_output(self, output: Any) -> None:
        """Give the run this JSON as its `output`, if the block ends by finishing it."""
        self._output = values.plain(output, "the run's output", self._service.limits, "result")

    def say(self, role: str, content: Any) -> None:
        """Add a message for reviewers to read. A later pass does not add it again."""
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
        return run_blocking(self._ask(BLOCKING, question, options, schema, reviewers, timeout))

    async def aask(
        self,
        question: str,
        *,
        options: Sequence[Any] | None = None,
        schema: Schema | type | None = None,
        reviewers: str | None = None,
        timeout: clock.Duration | None = None,
    ) -> Any:
        return await self._ask(AWAITING, question, options, schema, reviewers, timeout)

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
        key = None if key is None else explicit_key(key)
        known, args = tool_of(tool).take(args)
        return run_blocking(self._call(BLOCKING, known, args, key, reason, confidence))

    async def acall(
        self,
        tool: Callable[..., Any],
        args: Args,
        *,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
    ) -> Any:
        key = None if key is None else explicit_key(key)
        known, args = tool_of(tool).take(args)
        return await self._call(AWAITING, known, args, key, reason, confidence)

    async def _call(
        self,
        mode: Mode,
        tool: Tool,
        passed: Args,
        key: str | None = None,
        reason: str | None = None,
        confidence: float | None = None,
        repeats: int | None = None,
        shortcut: Shortcut | None = None,
    ) -> Any:
        mode.check(tool.name, tool.is_async, "run.acall")
        tool.check_callable()
        session, scope = self._session, self._session.scope
        # Before anything is awaited, so that identical calls are counted in the order written.
        fingerprint = tool.identify(passed)
        reach = partial(session.replay.reach, scope, fingerprint, key)
        keyed = nullcontext(reach()) if key else scope.tally.call(fingerprint, reach)

        async def work(flight: Flight) -> Any:
            is_new = key is None and not session.replay.knows(known_as)
            proposal = await mode.do(
                session.parts.calls._propose,
                *(tool, passed, known_as, fingerprint, reason, confidence),
                replayed=session.replay.knows(known_as),
                within=scope.key,
                may_pause=session.may_pause(scope),
                repeats=repeats,
                **(self._lookalikes(tool) if is_new and not tool.spec.idempotent else {}),
            )
            return await Settling(session, scope, mode, flight, tool, proposal, shortcut).outcome()

        with keyed as known_as:
            return await session.fly(mode, work)

    def _lookalikes(self, tool: Tool) -> dict[str, Any]:
        """Earlier steps that a new call may be again, with other arguments or another name."""
        unreached, defined = self._session.replay.unreached, self._session.parts.tools
        return {
            "unreached": [] if tool.spec.key else unreached(lambda name: name == tool.name),
            "undefined": unreached(lambda name: name != tool.name and name not in defined),
            "passed_over": unreached(lambda name: name != tool.name and name in defined),
        }

    async def _ask(
        self,
        mode: Mode,
        question: str,
        options: Sequence[Any] | None,
        schema: Schema | type | None,
        reviewers: str | None,
        timeout: clock.Duration | None,
        key: str | None = None,
    ) -> Any:
        if not isinstance(question, str) or not question.strip():
            raise Invalid("A question needs its text, as in `run.ask('Which order?')`.")
        if options is not None and (isinstance(options, str) or not options):
            raise Invalid("`options` must be a list with at least one choice in it.")
        asked = {"question": question} | ({} if options is None else {"options": list(options)})
        args = values.plain(asked, "the question", self._service.limits)
        adapter = None if schema is None or isinstance(schema, dict) else TypeAdapter[Any](schema)
        shape: Any = signature.json_schema(adapter) if adapter else schema
        if options is not None:
            shape = (shape or {}) | {"enum": args["options"]}
        spec = ToolSpec(
            name=ASK_TOOL,
            question=True,
            idempotent=True,
            parameters=shape and check_schema(shape, "The question's `schema`"),
            reviewers=None
            if reviewers is None
            else values.name(reviewers, "`reviewers`, a group,"),
            timeout=None
            if timeout is None
            else clock.duration(timeout, "The question's `timeout`"),
        )
        session, scope = self._session, self._session.scope
        fingerprint = values.fingerprint(ASK_TOOL, args)
        proposal = Proposal(
            tool=spec,
            args=args,
            key=session.replay.reach(scope, fingerprint, key),
            fingerprint=fingerprint,
            within=scope.key,
            may_pause=session.may_pause(scope),
        )
        answer = await session.fly(
            mode, lambda flight: Settling(session, scope, mode, flight, None, proposal).outcome()
        )
        return signature.restore(adapter, answer) if adapter else answer

    async def _say(self, mode: Mode, role: str, content: Any) -> None:
        limits = self._service.limits
        content = (
            values.text(content, "the message", limits) if isinstance(content, str) else content
        )
        said = {"role": values.name(role, "A message's role"), "content": content}
        message = values.plain(said, "the message", limits)
        key = self._session.replay.reach(self._session.scope, values.fingerprint(message))
        if not self._session.replay.knows(key):
            await mode.do(
                self._service.write, leases.say, self.id, self._session.lease, key, message
            )


def context_for(tool: Tool) -> RunContext:
    if (here := current.get()) is None:
        raise Invalid(
            f"{tool.name} was called outside any run, so it did not run. Call it inside "
            "`with so.run(id) as run:`. From another thread, use "
            f"`run.call({tool.name}, {{…}})`, since a thread does not inherit the run. A "
            "process that was not forked inside the block needs a run of its own."
        )
    return RunContext(here[0])
