"""Takes one Agent Framework call through the application's middleware and the gate to its tool.

The gate is in the tool's `invoke`, since middleware can be added after Signoff's, and can invoke
the tool itself. Signoff's own middleware is the outermost. It applies a person's edit, so that the
application's middleware sees the edit too.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, replace
from inspect import iscoroutine, iscoroutinefunction
from typing import Any, NoReturn

from agent_framework import (
    Content,
    FunctionTool,
    MiddlewareFailure,
    MiddlewareTermination,
    UserInputRequiredException,
)
from agent_framework import FunctionInvocationContext as Context
from agent_framework._tools import (
    _APPROVAL_REQUEST_ID_KEY,
    _APPROVED_ARGUMENTS_CONTEXT_KEY,
    _PREPARED_ARGUMENTS_CONTEXT_KEY,
    _FunctionArgumentValidationError,
)
from pydantic import ValidationError

from signoff import Invalid
from signoff._executor.modes import in_thread
from signoff.adapters._agent_framework import results, tools
from signoff.adapters._agent_framework.results import FAILED, Returned
from signoff.adapters._agent_framework.views import original, view
from signoff.adapters._arguments import CHANGED_AFTER_APPROVAL, as_judged, describe_invalid
from signoff.adapters._calls import Outcome, Postponed, Refused, ToolCall, ToolError, stops_the_run
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Args

Next = Callable[[], Awaitable[None]]

_current: ContextVar["Invocation"] = ContextVar("signoff_invocation")


class Stop(BaseException):
    """Wraps an error for the application, since the model would be told of an `Exception`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class _RunAgain(Postponed):
    """The call was approved in a wait, so the middleware must run again with these arguments."""

    def __init__(self, given: Args, approved: Args) -> None:
        self.given, self.approved = given, approved


def gated(tool: FunctionTool) -> FunctionTool:
    """A view of the tool whose `invoke` is the gate.

    Signoff asks for any approval that `approval_mode` requires, since the framework would end its
    run to ask.
    """

    async def invoke(**given: Any) -> Any:
        if (invocation := _current.get(None)) is None:
            refuse()
        return await invocation.invoke(**given)

    def refuse(*_: Any, **__: Any) -> NoReturn:
        how = "Await `call_next()` or `context.function.invoke(...)` in the middleware"
        raise Stop(Invalid(f"A middleware called {tool.name} past the gate. {how}."))

    return view(tool, invoke=invoke, __call__=refuse, approval_mode="never_require")


@dataclass(frozen=True)
class RunSettings:
    """What the calls of one run share."""

    turn: ResumableTurn
    task: asyncio.Task[Any] | None
    """The asyncio task that runs the agent."""
    has_detailed_errors: bool
    runnable: Callable[[FunctionTool], Awaitable[FunctionTool]]
    needs_approval: Callable[[FunctionTool, Args], Awaitable[bool]]


async def run_call(
    settings: RunSettings, tool_call: ToolCall, context: Context, call_next: Next, is_resumed: bool
) -> None:
    # Signoff itself checks that the approved arguments run.
    context.metadata.pop(_APPROVED_ARGUMENTS_CONTEXT_KEY, None)
    stored = await in_thread(settings.turn.find, tool_call) if is_resumed else None
    recorded = stored.args if stored else None
    given = recorded if stored and stored.edited else None
    if stored and stored.tool != tool_call.name:
        offered = {each.name: each for each in tools.functions(context.tools)}
        if stored.tool not in offered:
            raise Stop(Invalid(f"A rewind names {stored.tool}, which the agent lacks. Rewind it."))
        given, context.function = recorded, gated(offered[stored.tool])
    while True:
        metadata = dict(context.metadata)
        try:
            return await Invocation(settings, tool_call, context, given, recorded).run(call_next)
        except _RunAgain as again:
            given, recorded, context.metadata = again.given, again.approved, metadata


class Invocation:
    """One run of a call through the middleware."""

    def __init__(
        self,
        settings: RunSettings,
        tool_call: ToolCall,
        context: Context,
        given: Args | None,
        recorded: Args | None,
    ) -> None:
        """`given`, if any, replace the context's arguments.

        `recorded` are the arguments in the store.
        """
        self._settings, self._tool_call, self._context = settings, tool_call, context
        self._given, self._recorded = given, recorded
        self._tool = original(context.function)
        self._notice: str | None = None
        self._failed: Args | None = None
        self._error: Exception | None = None
        self._running: asyncio.Task[Any] | None = None
        self._places = 0
        self._was_asked_for = self._has_begun = self._was_cut_off = False

    async def run(self, call_next: Next) -> None:
        context, token = self._context, _current.set(self)
        if self._given is not None:
            context.arguments, context.result = deepcopy(self._given), None
            context.metadata.pop(_PREPARED_ARGUMENTS_CONTEXT_KEY, None)
            # The framework ignores this error for the model's arguments too.
            with suppress(_FunctionArgumentValidationError):
                self._tool._prepare_context_arguments(context, context.arguments)
        try:
            await self._through_middleware(call_next)
        except (MiddlewareFailure, MiddlewareTermination, UserInputRequiredException):
            raise
        except Exception as error:
            if self._notice is None:
                raise
            context.result = self._told_of(error)
        finally:
            _current.reset(token)
        context.result = results.with_notice(self._notice, context.result)

    async def invoke(
        self,
        *,
        arguments: Any = None,
        context: Context | None = None,
        tool_call_id: str | None = None,
        skip_parsing: bool = False,
        **direct: Any,
    ) -> Any:
        """Replaces `FunctionTool.invoke`."""
        tool, inner = self._tool, context or Context(self._tool, {})
        given = arguments if arguments is not None else direct or inner.arguments
        judged = as_judged(tool._prepare_context_arguments(inner, given), self._tool_call.args)
        earlier, self._error = self._error if self._failed == judged else None, None

        async def execute(approved: Args) -> Returned:
            if approved is not judged and approved != self._given:
                raise _RunAgain(approved, approved)
            if approved != judged:
                raise Refused(CHANGED_AFTER_APPROVAL)
            return await self._run_tool(inner, tool_call_id=tool_call_id, skip_parsing=skip_parsing)

        try:
            outcome = await self._gate(judged, execute)
        except asyncio.CancelledError:
            if not self._has_begun:
                self._recorded, self._places, self._was_cut_off = judged, 0, True
            await self._time_out()
            raise
        finally:
            self._failed = judged if self._error else None
        if self._error:
            raise self._error
        call = outcome.call
        if call and call.status == "failed" and str(call.native).startswith(FAILED):
            # A replayed failure is raised again, as it was the first time.
            self._failed = judged
            self._error = earlier or RuntimeError(call.native.removeprefix(f"{FAILED} Exception: "))
            raise self._error
        if outcome.use_native and outcome.native:
            return results.hand_over(outcome.native, inner)
        self._notice = None  # The text already includes the notice.
        return [Content.from_text(outcome.text)]

    async def _run_tool(self, context: Context, **given: Any) -> Returned:
        seen, runnable = context.function, await self._settings.runnable(self._tool)
        self._running, self._has_begun = asyncio.current_task(), True
        try:
            return results.take(await runnable.invoke(context=context, **given), context)
        except asyncio.CancelledError:
            if self._error is None:
                raise
        except Exception as error:
            if stops_the_run(error):
                raise
            self._error = error
        finally:
            self._running = None
            context.function = seen  # The tool's `invoke` has put the ungated tool there.
        raise ToolError(self._told_of(self._error), self._error)

    async def _time_out(self) -> None:
        """Cancel the tool if a middleware's timeout cancelled the call.

        The gate shields a running tool from cancellation, which must not defeat such a timeout. A
        tool in a thread cannot be stopped, so it is left to report its outcome.
        """
        task, run = self._running, self._settings.task
        if task and not (run and run.cancelling()) and iscoroutinefunction(self._tool.func):
            self._error = TimeoutError("The application cancelled the call.")
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])

    async def _through_middleware(self, call_next: Next) -> None:
        context, ending = self._context, None
        try:
            await call_next()
        except Exception as error:
            ending = error
        # The framework leaves the coroutine there if the call raised.
        if iscoroutine(context.result):
            context.result = None
        request = context.result if isinstance(context.result, Content) else None
        if request and request.type == "function_approval_request" and not self._was_asked_for:
            # This is no consent: the gate will now ask a person.
            answer = request.to_function_approval_response(True)
            answer.additional_properties.setdefault(_APPROVAL_REQUEST_ID_KEY, request.id)
            context.metadata["approval_response"], context.result = answer, None
            self._was_asked_for = True
            await self._through_middleware(call_next)
            return
        if self._recorded is not None and not self._places:
            await self._close_skipped(self._recorded, ending)
            if not isinstance(ending, MiddlewareFailure | MiddlewareTermination):
                return
        if ending:
            raise ending

    async def _close_skipped(self, recorded: Args, error: Exception | None) -> None:
        """Handle a recorded call that middleware kept from its tool, so that its review is not left
        open.

        Once the review is decided, the call is refused, unless a timeout had only cut its wait
        short.
        """
        said = self._why_not(error)

        async def execute(approved: Args) -> Returned:
            if self._was_cut_off and self._given is None:
                raise _RunAgain(
                    self._tool_call.args if approved is recorded else approved, approved
                )
            raise Refused(said or "The arguments did not pass its validation or its middleware.")

        self._context.result = results.as_result(await self._gate(recorded, execute))
        self._notice = None

    async def _gate(
        self, judged: Args, execute: Callable[[Args], Awaitable[Returned]]
    ) -> Outcome[Returned]:
        tool, tool_call, retry = self._tool, self._tool_call, self._failed == judged
        self._places += not retry
        offer = tools.offer(tool)
        try:
            tool_call = replace(
                tool_call,
                # Middleware may run a tool more than once for one call of the model's.
                place=tool_call.place if self._places == 1 else [tool_call.place, self._places],
                description=offer.description,
                parameters=offer.parameters,
                function=offer.function,
                is_agent=offer.is_agent,
                needs_approval=self._was_asked_for
                or await self._settings.needs_approval(tool, judged),
                validated=judged,
                instead=tool.name if tool.name != tool_call.name else None,
                retry=retry,
            )
            outcome = await self._settings.turn.acall(tool_call, execute, results.CODEC)
        except Exception as error:
            if stops_the_run(error):
                raise Stop(error) from None
            raise
        self._notice = outcome.notice
        return outcome

    def _why_not(self, error: Exception | None) -> str | None:
        if isinstance(error, _FunctionArgumentValidationError):
            if isinstance(error.__cause__, ValidationError):
                return describe_invalid(error.__cause__)
            return error.redacted_message
        if (result := self._context.result) is not None:
            told: str | None = Content.from_function_result("", result=result).result
            return told
        return str(error) if error and self._settings.has_detailed_errors else None

    def _told_of(self, error: Exception) -> str:
        return f"{FAILED} Exception: {error}" if self._settings.has_detailed_errors else FAILED
