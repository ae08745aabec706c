"""Pydantic AI.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

import copy
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("pydantic-ai"):
    from pydantic_ai import (
        AgentRunResult,
        DeferredToolRequests,
        FunctionToolset,
        ModelRetry,
        RunContext,
        UnexpectedModelBehavior,
    )
    from pydantic_ai._agent_graph import GraphAgentState
    from pydantic_ai.agent import AbstractAgent, WrapperAgent
    from pydantic_ai.capabilities import AbstractCapability, NativeTool
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, TextPart

from signoff import Invalid, Run, Signoff
from signoff.adapters._calls import enclosing_call
from signoff.adapters._helpers import with_value
from signoff.adapters._pydantic_ai import messages, outputs, patches
from signoff.adapters._pydantic_ai.batch import Progress, place_inside
from signoff.adapters._pydantic_ai.events import Events
from signoff.adapters._pydantic_ai.run import USAGE, First, GatedRun, Last, refuse_hosted
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, check_agent, refuse_ungated
from signoff.adapters._values import Message

__all__ = ["SignoffAgent"]

_Agent = AbstractAgent[Any, Any]


class _Runner(Runner[AgentRunResult[Any]]):
    _shares_usage = False
    _answers_for: GatedRun | None = None

    def __init__(
        self,
        so: Signoff,
        agent: _Agent,
        name: str | None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None,
        tools: list[str] | None,
        options: Options,
    ) -> None:
        super().__init__(so, name, run_options, tools, **options)
        self.agent, self.output_type = agent, agent.output_type

    def _store_prompt(self, prompt: Any) -> Any:
        return messages.dump_prompt(prompt)

    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, AgentRunResult[Any]]:
        options = dict(turn.run_options)
        # These options only set up the start of a turn, and the saved messages already reflect
        # them.
        if turn.state:
            for name in ("conversation", "deferred_tool_results", "compact"):
                options.pop(name, None)
            options["message_history"] = history = messages.load(turn.state)
            if options.get("run_id") in {each.run_id for each in history}:
                options["run_id"] = None
        turn.track_context("deps", options.get("deps"))
        if turn.withdraw:
            added = FunctionToolset[Any]([turn.withdraw])
            options["toolsets"] = [*(options.get("toolsets") or ()), added]
        functions = outputs.names(options.get("output_type") or self.agent.output_type)
        run = GatedRun(turn, list(functions), self._shares_usage)
        # A sub-agent that has no adapter of its own has its parent's options, which name these.
        if not isinstance(self, SignoffAgent):
            run.other_names += self._options.get("tools", ())
        own = list(options.get("capabilities") or ())
        options["capabilities"] = [First(run), *own, Last(run)]
        handler = options.get("event_stream_handler") or self.agent.event_stream_handler
        if turn.is_streamed or handler or any(map(_listens, [self.agent.root_capability, *own])):
            options["capabilities"].append(Events(run, handler, self._answers_for))
        try:
            with with_value(patches.at_agent, partial(self._wrap_start, around=run)):
                result = await self.agent.run(messages.load_prompt(turn.prompt), **options)
            # An error hook may have turned a pause or an error into an answer.
            run.batch.raise_if_stopped()
        except BaseException:
            await run.interrupted()
            raise
        if isinstance(result.output, DeferredToolRequests):
            raise Invalid(
                "Signoff cannot resume a call that is deferred to your own code. Answer it within "
                "the run, with the capability `HandleDeferredToolCalls`."
            )
        run.note_progress()
        vars(turn)["held"] = run.held
        return result.output, messages.dump(result.all_messages()), result

    async def _validate_answer(self, turn: ResumableTurn, answer: Any) -> Any:
        agent, options = _unwrapped(self.agent), turn.run_options
        turn.track_context("deps", options.get("deps"))
        for validator in agent._output_validators:
            progress = Progress.of(turn)
            ctx = RunContext(
                deps=agent._get_deps(options.get("deps")),
                model=agent._get_model_outside_run(options.get("model")),
                usage=USAGE.validate_python(progress.usage or {}),
                agent=agent,
                prompt=messages.load_prompt(progress.prompt),
                messages=messages.load(turn.state),
            )
            try:
                answer = await validator.validate(answer, ctx)
            except ModelRetry as refusal:
                # Raise what Pydantic AI raises when the model has no retries left.
                why = f"An output validator refused the answer that a person wrote: {refusal}"
                raise UnexpectedModelBehavior(why) from refusal
        return answer

    async def _on_release(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        for release in vars(turn).pop("held", ()) if is_unchanged else ():
            await release()

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        return await in_thread(messages.after, earlier, notes)

    async def _explain(self, run: Run, said: list[Message]) -> str:
        options, agent = self._options_for(run), _unwrapped(self.agent)
        saved = await in_thread(self._so.calls.load, run.id) or {}
        sent = [e for e in messages.load(saved.get("state")) if isinstance(e, ModelRequest)]
        instructions = sent[-1].instructions if sent else None
        asked: list[ModelMessage] = [
            ModelResponse([TextPart(each["content"])])
            if each["role"] == "assistant"
            else ModelRequest.user_text_prompt(each["content"], instructions=instructions)
            for each in said
        ]
        override = agent._override_model.get()
        if not (model := override.value if override else options.get("model") or agent.model):
            raise Invalid(f"{self.name} has no model of its own. Give one in `run_options`.")
        return (await model_request(model, asked)).text or ""

    def _wrap_start(
        self, agent: _Agent, name: str, own: Any, around: GatedRun | None = None
    ) -> Any:
        """Wrap `own`, a method that starts an agent.

        That is this adapter's agent, or one that a tool of the run `around` starts.
        """

        def enter(*given: Any, **options: Any) -> Any:
            added = options.get("capabilities") or ()
            if first := next((each for each in added if isinstance(each, First)), None):
                started = own(*given, **options)
                return _entered(first.run, started) if name == "iter" else started
            parent = enclosing_call.get()
            if parent and name == "run":
                return self._delegate(agent, parent.tool, around, *given, **options)
            if owner := vars(_unwrapped(agent)).get(patches.OWNER):
                raise Invalid(
                    f"{owner.name} is gated, and its own `run`, `run_stream` and `iter` would go "
                    "round the gate. Use `start` or `stream` of its SignoffAgent."
                )
            if parent:
                why = f"{parent.tool} starts an agent with `run_stream` or `iter`. Use its `run`."
                if self._options.get("tools", {}).keys() & set(_names(agent) or ()):
                    raise Invalid(f"Signoff cannot gate this agent's tools. {why}")
                refuse_ungated(self._so, self._options, agent.name or parent.tool, None, why)
            return own(*given, **options)

        return enter

    async def _delegate(
        self, agent: _Agent, tool: str, around: GatedRun | None, user_prompt: Any = None, **run: Any
    ) -> AgentRunResult[Any]:
        """Run an agent that a tool has started, gated and in a child run."""
        if owner := vars(_unwrapped(agent)).get(patches.OWNER):
            child: _Runner = copy.copy(owner)
        else:
            options = self._options | Options(verify=False)
            name = tool if agent.name in (None, self.name) else agent.name
            child = _Runner(self._so, agent, name, None, None, options)
            child.abilities = ("rewind",)  # A worker does not know this agent, so cannot ask it.
        child._run_options, child.output_type = run, run.get("output_type") or agent.output_type
        usage = run.get("usage")
        child._shares_usage = bool(around and around.native and usage is around.native.usage)
        child._answers_for = around if around and tool in around.output_functions else None
        prompt, history = user_prompt or messages.NO_PROMPT, run.get("message_history") or ()
        place = place_inside(child.name, messages.dump_prompt(prompt), messages.said(history))
        result = await child.astart(prompt, id=f"run-{place}")
        if result.native:
            return result.native
        # It ended in an earlier process, or a person changed its answer.
        turn = child._new_turn(result.id)
        turn.saved = await in_thread(self._so.calls.load, result.id)
        progress = Progress.of(turn)
        usage = usage or USAGE.validate_python(progress.usage)
        state = GraphAgentState(message_history=messages.load(turn.state), usage=usage)
        return AgentRunResult(result.output, None, state, len(history))


class SignoffAgent(_Runner):
    """Gates every tool and output function of an agent, and of the agents that those run.

    `run_options` go to `agent.run`, such as `deps`: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: _Agent,
        *,
        name: str | None = None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        check_agent(agent, AbstractAgent)
        patches.install()
        super().__init__(so, agent, name or agent.name, run_options, _names(agent), options)
        added: list[AbstractCapability[Any]] = []
        agent.root_capability.apply(added.append)
        refuse_hosted(so, options, self.name, [e.tool for e in added if isinstance(e, NativeTool)])
        vars(_unwrapped(agent))[patches.OWNER] = self


@asynccontextmanager
async def _entered(run: GatedRun, started: Any) -> AsyncIterator[Any]:
    async with started as native:
        run.enter(native)
        yield native


def _unwrapped(agent: _Agent) -> Any:
    return _unwrapped(agent.wrapped) if isinstance(agent, WrapperAgent) else agent


def _listens(capability: object) -> bool:
    return any(getattr(capability, e, False) for e in ("has_wrap_run_event_stream", "has_on_event"))


def _names(agent: _Agent) -> list[str] | None:
    plain = [each for each in agent.toolsets if isinstance(each, FunctionToolset)]
    names = [*(name for each in plain for name in each.tools), *outputs.names(agent.output_type)]
    return names if len(plain) == len(agent.toolsets) else None
