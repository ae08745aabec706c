"""`so.agent`."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypedDict, Unpack

from signoff._agent import answering, prompts
from signoff._agent.final_answer import FinalAnswer
from signoff._agent.loop import Loop, Setup
from signoff._agent.models import Model, ModelFunction
from signoff._agent.reporting import Reporter
from signoff._agent.runner import run_sessions
from signoff._agent.subagents import delegate
from signoff._agent.toolbox import Toolbox
from signoff._core import clock, images, values
from signoff._core.calls import RunOptions
from signoff._core.errors import Invalid
from signoff._core.forks import cached_property
from signoff._core.records import Run
from signoff._core.streams import Listener, StreamEvent
from signoff._executor import streams
from signoff._executor.executor import Executor
from signoff._executor.modes import AWAITING, BLOCKING, Mode, run_blocking
from signoff._executor.run_options import StartOptions, check_run_options
from signoff._executor.session import Session
from signoff._tools.tool import Condition, Tool, ToolOptions, is_gated, tool_of


class AgentOptions(TypedDict, total=False):
    instructions: str | Callable[[Run], str | None] | None
    output_type: Any
    description: str | None
    verify: Condition | None
    sample: float | None
    reviewers: str | None
    timeout: clock.Duration | None
    ask: bool
    max_steps: int
    window: int
    corrections: int
    summarizer: str | ModelFunction | None
    model_options: Mapping[str, Any] | None


class TurnOptions(StartOptions, total=False):
    instructions: str | None
    images: Sequence[images.Image] | None


class Agent:
    """A model with tools, whose every step is stored. `so.agent` makes one."""

    def __init__(
        self,
        executor: Executor,
        gate: Callable[..., Any],
        name: str,
        model: str | ModelFunction,
        tools: "Sequence[Callable[..., Any] | Agent]",
        options: AgentOptions,
    ) -> None:
        if unknown := options.keys() - AgentOptions.__annotations__.keys():
            known = ", ".join(AgentOptions.__annotations__)
            raise Invalid(f"An agent has no option {min(unknown)!r}. Its options are: {known}.")
        self.name = values.name(name, "An agent's name")
        self._executor, self._backend = executor, executor.backend
        self._gate, self._options = gate, options
        limits, settings = self._backend.limits, options.get("model_options")
        # A function may be a script that expects only the agent's own requests.
        summarizer = options.get("summarizer", model if isinstance(model, str) else None)
        self._setup = Setup(
            model=Model(model, settings, limits),
            toolbox=Toolbox(name, [self._gated(tool) for tool in tools], options.get("ask", True)),
            final_answer=self._final_answer(),
            reviews_answers=bool(options.get("verify") or options.get("sample")),
            max_steps=_count(options.get("max_steps", 50), "max_steps", 1),
            window=_count(options.get("window", 100), "window", 4),
            corrections=_count(options.get("corrections", 0), "corrections", 0),
            summarizer=None if summarizer is None else Model(summarizer, settings, limits),
        )
        if callable(instructions := options.get("instructions")):
            _check_takes_a_run(instructions)
        else:
            self._check_instructions(instructions)
        self._defined = False

    def start(self, goal: str, *, id: str | None = None, **options: Unpack[TurnOptions]) -> Run:
        """Begin a run, and return it at its end or its first pause. Takes `so.run`'s options.

        `instructions` are added to the agent's for this run, and `images` go with the goal.
        Starting it again with the same id and goal resumes it.
        """
        return self._typed(run_blocking(self._start(BLOCKING, goal, id, options)))

    async def astart(
        self, goal: str, *, id: str | None = None, **options: Unpack[TurnOptions]
    ) -> Run:
        return self._typed(await self._start(AWAITING, goal, id, options))

    def resume(self, id: str, *, wait: bool | float = False) -> Run:
        """Go on from where the run stands, in any process."""
        return self._typed(run_blocking(self._run(BLOCKING, self._existing(id), wait)))

    async def aresume(self, id: str, *, wait: bool | float = False) -> Run:
        return self._typed(await self._run(AWAITING, self._existing(id), wait))

    def stream(
        self, prompt: str | None = None, *, id: str | None = None, **options: Unpack[TurnOptions]
    ) -> Iterator[StreamEvent]:
        """As `start`, but yields what happens. With an `id` and no prompt, as `resume`.

        The turn goes on if the caller stops reading.
        """
        work = partial(self._stream, BLOCKING, prompt, id, options)
        return streams.events(lambda listener: run_blocking(work(listener)))

    def astream(
        self, prompt: str | None = None, *, id: str | None = None, **options: Unpack[TurnOptions]
    ) -> AsyncIterator[StreamEvent]:
        return streams.aevents(partial(self._stream, AWAITING, prompt, id, options))

    def as_tool(self, **options: Unpack[ToolOptions]) -> Callable[[str], Any]:
        """This agent as another's tool, which works in a child run. Takes `so.tool`'s options."""
        about = self._options.get("description") or f"Hand a task to the agent {self.name}."
        given = {"name": self.name, "description": about, **options, "idempotent": True}
        tool: Callable[[str], Any] = self._gate(delegate(self.name, self._run), **given)
        return tool

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    async def _stream(
        self,
        mode: Mode,
        prompt: str | None,
        id: str | None,
        options: TurnOptions,
        listener: Listener,
    ) -> Run:
        reporter = Reporter(listener)
        if prompt is None and id and not (options.get("images") or options.get("instructions")):
            run = await self._run(mode, self._existing(id), options.get("wait", False), reporter)
        else:
            run = await self._start(mode, prompt, id, options, reporter)
        if run.status == "finished":
            reporter.rest_of(run.id, run.output)
        return self._typed(run).model_copy(update={"steps": [], "messages": []})

    async def _start(
        self,
        mode: Mode,
        goal: str | None,
        id: str | None,
        options: TurnOptions,
        reporter: Reporter | None = None,
    ) -> Run:
        if not isinstance(goal, str) or not goal.strip():
            raise Invalid(f"{self.name} needs a goal, as in `agent.start('Refund order A1')`.")
        if unknown := options.keys() - TurnOptions.__annotations__.keys():
            known = ", ".join(["id", *TurnOptions.__annotations__])
            raise Invalid(f"A run has no option {min(unknown)!r}. Its options are: {known}.")
        about: Any = {"goal": goal, "agent": self.name, **options}
        wait = about.pop("wait", False)
        instructions = self._check_instructions(about.pop("instructions", None))
        shown = about.pop("images", None)
        urls = None if shown is None else await mode.do(images.checked, shown)
        # The store compares `input` when an id is used again.
        more = {"instructions": instructions, "images": urls and values.fingerprint(urls)}
        began = {name: value for name, value in more.items() if value} or None
        new = check_run_options(id, about, self._backend.limits)
        new = new.model_copy(update={"kind": "agent", "input": began, "images": urls})
        if new.conversation and new.requested_by:
            asking = await mode.do(self._backend.answer_with_message, new, goal)
            new = self._existing(asking) if asking else new
        return await self._run(mode, new, wait, reporter)

    def _typed(self, run: Run) -> Run:
        answer = self._setup.final_answer
        if not (answer.is_typed and run.status == "finished"):
            return run
        return run.model_copy(update={"output": answer.restore(run.output)})

    def _existing(self, id: str) -> RunOptions:
        return RunOptions(
            id=values.name(id, "A run's id"), agent=self.name, kind="agent", resumes=True
        )

    async def _run(
        self, mode: Mode, run: RunOptions, wait: bool | float, reporter: Reporter | None = None
    ) -> Run:
        mode.check(f"A function that {self.name} calls", self._is_async, "agent.astart")
        specs = [tool.spec for tool in self._setup.toolbox.tools.values()]
        if not self._defined:
            await mode.do(self._executor.declarations.define_tools, specs)
            self._defined = True
        run = run.model_copy(update={"tools": [spec.id for spec in specs]})
        body = partial(self._loop, reporter)
        return await run_sessions(self._executor, mode, run, wait, body, reporter)

    async def _loop(self, reporter: Reporter | None, mode: Mode, session: Session) -> None:
        # A rewind names a tool, and another agent in this process may have one of the same name.
        session.tools = self._setup.toolbox.tools
        given = await self._instructions(mode, session.run.id, session.input)
        instructions = "\n\n".join(filter(None, [given, self._setup.final_answer.instructions]))
        await Loop(self._setup, mode, session, instructions, reporter).run()

    async def _instructions(self, mode: Mode, run_id: str, began: Any) -> str:
        """The agent's instructions, and then the run's. `began` is the run's stored input."""
        own = self._options.get("instructions")
        if callable(own):
            run = await mode.do(self._backend.get_run, run_id)
            own = await mode.invoke(partial(own, run), False)
        parts = self._check_instructions(own), (began or {}).get("instructions")
        return "\n\n".join(filter(None, parts))

    def _check_instructions(self, given: Any) -> str | None:
        return values.text(given, "the instructions", self._backend.limits)

    async def _answer(self, mode: Mode, review_id: str, place: int | None = None) -> None:
        """Answer one question on a review, or all that are open. The model is offered no tool."""
        backend, setup = self._backend, self._setup
        review, history = await mode.do(backend.get_question_context, review_id)
        began = await mode.do(backend.get_run_input, review.run_id)
        instructions = await self._instructions(mode, review.run_id, began)
        system = prompts.system(instructions, False, history.guidance, history.segments)
        known = [system, *prompts.without_secrets(history.segments)]
        await answering.answer(
            backend, mode, review, place, lambda how, asked: setup.model.text(how, known + asked)
        )

    def _check_mode(self, mode: Mode) -> None:
        mode.check(f"The model of {self.name}", self._setup.model.is_async, "asyncio.to_thread")

    @cached_property
    def _is_async(self) -> bool:
        return (
            self._setup.model.is_async
            or any(tool.is_async for tool in self._setup.toolbox.tools.values())
            or inspect.iscoroutinefunction(self._options.get("instructions"))
        )

    def _gated(self, given: Any) -> Tool:
        """A plain function goes behind the gate here, so that the policy covers every tool."""
        if isinstance(given, Agent):
            given = given.as_tool()
        elif not is_gated(given):
            if not callable(given):
                raise Invalid(f"The tools of {self.name} must be functions, not {given!r}.")
            given = self._gate(given)
        if (tool := tool_of(given)).store != self._backend.url:
            raise Invalid(f"{tool.name} belongs to another store than the agent {self.name} does.")
        tool.check_callable()
        return tool

    def _final_answer(self) -> FinalAnswer:
        shared = ("verify", "sample", "reviewers", "timeout")
        options = {name: value for name, value in self._options.items() if name in shared}
        kind = self._options.get("output_type") or str
        return FinalAnswer(kind, options, self._backend.limits, self._backend.url)


def _check_takes_a_run(instructions: Callable[..., Any]) -> None:
    try:
        inspect.signature(instructions).bind(None)
    except (TypeError, ValueError):
        raise Invalid(
            "A function for `instructions` must take one argument, the run, as in "
            "`lambda run: f'You serve {run.requested_by}.'`."
        ) from None


def _count(value: int, option: str, least: int) -> int:
    if type(value) is not int or value < least:
        raise Invalid(f"`{option}` is {value!r}. Give a whole number of at least {least}.")
    return value
