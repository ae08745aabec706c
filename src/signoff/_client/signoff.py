"""`Signoff`, the entry point of the library."""

import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Iterator, Sequence
from datetime import date
from typing import Any, Self, TypeVar, Unpack, overload

from signoff._agent.agent import Agent, AgentOptions
from signoff._agent.explaining import Explain, Explainer, FrameworkModel
from signoff._agent.models import ModelFunction
from signoff._agent.workflow import Workflow
from signoff._backends import location
from signoff._client import exporting
from signoff._client.audit import Audit
from signoff._client.exporting import ExportOptions
from signoff._client.grants import Grants
from signoff._client.policy import Policies
from signoff._client.reviews import Reviews
from signoff._client.runs import Runs
from signoff._core import clock, values
from signoff._core.errors import Invalid
from signoff._core.insight import ExportFormat, Stats
from signoff._core.values import Limits
from signoff._executor import previews
from signoff._executor.block import Block
from signoff._executor.calls import Calls
from signoff._executor.context import RunContext
from signoff._executor.decorator import decorate
from signoff._executor.embedding import Embed, Embedder
from signoff._executor.executor import Executor
from signoff._executor.modes import AWAITING
from signoff._executor.run_options import RunKeywords, check_run_options
from signoff._executor.scope import current, current_session
from signoff._executor.scoring import Scorer, checked
from signoff._tools.tool import Tool, ToolOptions

F = TypeVar("F", bound=Callable[..., Any])


class Signoff:
    """Gates an application's tool calls, and gives access to the reviews and runs in its store.

    - `url`: a database or a server. The default is `SIGNOFF_URL`, or `sqlite:///signoff.db`. A
      database is created or upgraded as needed. A program finds the same file at a relative path
      whichever folder it is started in.
    - `token`: needed with a server's URL, `https://…`. The default is `SIGNOFF_TOKEN`.
    - `policy`: the path of a policy file to publish. Without it, the stored policy applies.
    - `lease`: the seconds without a heartbeat after which a process counts as dead.
    - `scorer`: a function of a tool's name and arguments that gives the policy a `confidence`
      from 0 to 1, or None.
    - `embeddings`: lets `novelty` and similar cases compare prose by its meaning. It is
      `"onnx:MODEL"`, `"openai:MODEL"`, or a function from a text to a vector.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        policy: str | os.PathLike[str] | None = None,
        token: str | None = None,
        lease: clock.Duration = 30,
        limits: Limits | None = None,
        scorer: Scorer | None = None,
        embeddings: str | Embed | None = None,
    ) -> None:
        length = clock.duration(lease, "`lease`")
        self._backend = location.connect(url, token, limits or Limits())
        self._tools: dict[str, Tool] = {}
        self._agents: dict[str, Explainer] = {}
        self._resumers: dict[str, Callable[[str], Awaitable[Any]]] = {}
        embedder = None if embeddings is None else Embedder(embeddings)
        self._executor = Executor(self._backend, length, self._tools, checked(scorer), embedder)
        self.calls = Calls(self._executor)
        after_edit = functools.partial(previews.renew_after_edit, self._backend, self._tools)
        self.reviews = Reviews(self._backend, self._agents, after_edit)
        self.runs = Runs(self._backend, self._tools)
        self.audit = Audit(self._backend)
        self.grants = Grants(self._backend)
        self.policy = Policies(self._backend)
        if policy is not None:
            self.policy._start_with(policy)

    @overload
    def tool(self, function: F, /, **options: Unpack[ToolOptions]) -> F: ...

    @overload
    def tool(self, /, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...

    def tool(self, function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
        """Put a sync or async function behind the gate. It keeps its signature.

        With no option the call is recorded and the policy decides.

        - `review`, `verify`: ask a person before the call, or about its result. `True`, a CEL
          condition such as `"args.amount > 100"`, or a function of the arguments dict.
        - `sample`: the share of calls to review afterwards, from 0 to 1.
        - `reviewers`, `timeout`: the group that decides, and how long it has (7 days).
        - `idempotent`: safe to repeat, so it is tried again after a crash.
        - `key`: a CEL expression. The tool runs once per key, across all runs.
        - `unknown_on`: exception types after which a person is asked whether it took effect.
        - `preview`: a function of the arguments dict that tells the reviewer the call's impact.
        - `passthrough`: parameters, such as a database session, that are not judged or stored.
        - `name`, `title`, `description`, and `parameters`, a JSON Schema for `**kwargs`.
        - `returns`: a JSON Schema for a person's answer, in place of the return annotation.
        """
        if function is None:
            return functools.partial(self.tool, **options)
        tool = Tool(function, options, self._backend.limits, self._backend.url)
        self._executor.declarations.declare_function(tool.name, function)
        self._tools[tool.name] = tool
        return decorate(function, tool)

    def run(
        self,
        id: str | None = None,
        *,
        goal: str | None = None,
        agent: str | None = None,
        conversation: str | None = None,
        parent: str | None = None,
        requested_by: str | None = None,
        context: dict[str, Any] | None = None,
        wait: bool | float = False,
    ) -> Block:
        """Enter a run, with `with` or `async with`. Entering it again replays it.

        A call that needs a person raises `Paused`, unless `wait` is True, which blocks until the
        decision, or a number, which blocks for that many seconds first.
        """
        about = RunKeywords(
            goal=goal,
            agent=agent,
            conversation=conversation,
            parent=parent,
            requested_by=requested_by,
            context=context,
        )
        return Block(self._executor, check_run_options(id, about, self._backend.limits), wait)

    def current_run(self) -> RunContext:
        """The run that this code is in: for a tool to `ask`, or to read its `id` or `context`."""
        if session := current_session():
            return RunContext(session)
        if (scope := current.get()) and scope.is_external:
            raise Invalid(
                "A tool cannot use `current_run` while its framework runs the agent by itself. "
                "Run the agent with `SignoffAgent.start` or `chat_router`, or let its model ask "
                "the user in its answer."
            )
        raise Invalid("This code is in no run. Call it from a tool, a workflow or a block.")

    def agent(
        self,
        name: str,
        *,
        model: str | ModelFunction,
        tools: Sequence[Callable[..., Any] | Agent] = (),
        **options: Unpack[AgentOptions],
    ) -> Agent:
        """A model with tools, whose runs any process can resume.

        `model` is `"openai:NAME"`, `"anthropic:NAME"`, or a function of the messages and the tools
        that returns an assistant message. A plain function among `tools` is put behind the gate.

        - `instructions`: for the model, as text or a function of the `Run`.
        - `description`: for another agent that has it as a tool.
        - `output_type`: the type of its answer, such as a Pydantic model (`str`).
        - `verify`, `sample`, `reviewers`, `timeout`: as for a tool, on the final answer.
        - `ask`: whether it has the built-in tool to ask a person (True).
        - `max_steps`: the most replies of the model between two pauses (50).
        - `window`: the most messages to send before older ones become a summary (100).
        - `summarizer`: the model that writes it. None keeps the beginning of each message.
        - `corrections`: how many of reviewers' latest corrections of each tool it is told (0).
        - `model_options`: further arguments for the provider's SDK, such as `max_tokens`.
        """
        made = Agent(self._executor, self.tool, name, model, tools, options)
        self.calls.declare(made.name)
        self._agents[made.name], self._resumers[made.name] = made, made.aresume
        return made

    @overload
    def workflow(self, function: Callable[..., Any], /, *, name: str | None = None) -> Workflow: ...

    @overload
    def workflow(self, /, *, name: str | None = None) -> Callable[[Any], Workflow]: ...

    def workflow(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Give a sync or async function `start` and `resume`, so that a worker can resume it."""
        if function is None:
            return functools.partial(self.workflow, name=name)
        made = Workflow(self._executor, function, name)
        self.calls.declare(made.name)
        self._resumers[made.name] = made.aresume
        return made

    def resumer(self, agent: str, resume: Callable[[str], Any]) -> None:
        """Have a worker call `resume(run_id)` whenever a run of `agent` can go on.

        This is for runs that your own code or a framework drives. It may be sync or async, and may
        be called more than once for one decision.
        """
        if not callable(resume):
            raise Invalid(f"A resumer is a function of a run's id, not {resume!r}.")
        is_async = inspect.iscoroutinefunction(resume)
        self._resumers[values.name(agent, "An agent's name")] = lambda id: AWAITING.invoke(
            functools.partial(resume, id), is_async
        )

    def explainer(self, agent: str, explain: Explain) -> None:
        """Have `explain(run, messages)` answer reviewers' questions to `agent`. It may be async.

        It sends the messages, each a `role` and text as `content`, to the agent's model with no
        tool on offer, and returns the text of the reply.
        """
        if not callable(explain):
            raise Invalid(f"An explainer is a function of a run and messages, not {explain!r}.")
        model = FrameworkModel(self._backend, explain, inspect.iscoroutinefunction(explain))
        self._agents[values.name(agent, "An agent's name")] = model

    def stats(
        self,
        *,
        since: date | clock.Duration | None = None,
        until: date | clock.Duration | None = None,
        by: str = "tool",
    ) -> Stats:
        """What was asked and decided, in the last 30 days by default.

        A time is a date, or an age such as `"7d"`. `by` is tool, agent, rule, reviewer, day, week,
        month or `context.NAME`.
        """
        start, end = clock.when(since, "`since`"), clock.when(until, "`until`")
        return self._backend.get_stats(start, end, values.name(by, "`by`"))

    def export(self, format: ExportFormat, **options: Unpack[ExportOptions]) -> Iterator[str]:
        """The lines of training data (`sft`, `dpo`, `kto`), or of a spreadsheet (`csv`).

        - `since`, `until`, `tool`, `agent`: which reviews.
        - `dialect`: `"openai"` or `"trl"`. `system`: a prompt to begin each example with.
        """
        return exporting.lines(self._backend, format, options)

    def close(self) -> None:
        """Close idle connections to the store. Further use opens new ones."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Signoff({self._backend.url!r})"
