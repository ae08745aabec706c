"""Puts the gate into the loop of the OpenAI Agents SDK, which has no middleware.

Five of its functions are wrapped, once in a process: the runner, to find sub-agents; a step, to
save the state; the choice of a model, to resume from a saved reply; the Chat Completions request,
to see how a reply ended; and the choice of a result as the answer, which must not be a refusal.
Outside a gated run, they behave as before.
"""

import dataclasses
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

import agents
from agents import Agent, RunConfig
from agents.run import AgentRunner, get_default_agent_runner, set_default_agent_runner
from agents.run_config import CallModelData, ModelInputData
from agents.run_internal import run_loop, turn_resolution
from agents.tool_context import ToolContext

from signoff import Invalid
from signoff._executor.modes import in_thread
from signoff.adapters._helpers import awaited
from signoff.adapters._openai_agents import hooks, sessions, tools
from signoff.adapters._openai_agents.items import calls_in, has_calls
from signoff.adapters._openai_agents.nested import SubAgents, next_run_owner
from signoff.adapters._openai_agents.run import GatedRun, current
from signoff.adapters._openai_agents.setup import gate, team
from signoff.adapters._openai_agents.state import Progress, ReplayModel, input_is_accepted


def install() -> None:
    _wrap_functions()
    if not isinstance(runner := get_default_agent_runner(), _Runner):
        set_default_agent_runner(_Runner(runner))


class _Runner(AgentRunner):
    """Every run of the SDK starts here, even that of an agent with a `run_config` of its own."""

    def __init__(self, inner: AgentRunner) -> None:
        self._inner = inner

    async def run(self, starting_agent: Any, input: Any, **options: Any) -> Any:
        run = part = next_run_owner.get()
        context = options.get("context") if run else None
        if isinstance(run, SubAgents):
            run = await in_thread(run.begin, starting_agent)
        with _inside(run, starting_agent, options):
            if run and run is not part and run.is_resumed:
                input = await run.restored(starting_agent, options.pop("context", None))
            elif run and run is not part and isinstance(input, agents.RunState):
                run.adopt(input)
            try:
                result = await self._inner.run(starting_agent, input, **options)
            except Exception as error:
                if run and isinstance(part, SubAgents):
                    part.outputs[run] = tools.cause_of(error)
                raise
        if isinstance(context, ToolContext):  # For `custom_output_extractor`.
            result._restore_agent_tool_invocation(context)
        if run and isinstance(part, SubAgents):
            check_ended(run, result)
            part.outputs[run] = result.final_output
        return result

    def run_sync(self, starting_agent: Any, input: Any, **options: Any) -> Any:
        runner: Any = super() if next_run_owner.get() or current.get() else self._inner
        return runner.run_sync(starting_agent, input, **options)

    def run_streamed(self, starting_agent: Any, input: Any, **options: Any) -> Any:
        run = next_run_owner.get()
        if isinstance(part := run, SubAgents):
            if state := part.streamed(run := part.begin(starting_agent)):
                input = state
            elif isinstance(input, agents.RunState):
                run.adopt(input)
        assert not isinstance(run, SubAgents)
        with _inside(run, starting_agent, options):
            return self._inner.run_streamed(starting_agent, input, **options)


def check_ended(run: GatedRun, result: Any) -> None:
    if run.failure:
        raise run.failure
    for item in result.interruptions:
        raise Invalid(
            f"{item.tool_name} asks for an approval that Signoff cannot give, since it does not "
            "run the call. For a hosted MCP server, use one in `mcp_servers` instead."
        )


@contextmanager
def _inside(run: GatedRun | None, agent: Agent[Any], options: dict[str, Any]) -> Iterator[None]:
    if run:
        sessions.check(options)
        for member in team(agent):
            gate(member)
        options["run_config"] = _with_directions(options.get("run_config"))
        if isinstance(options.get("hooks"), agents.lifecycle.RunHooksBase):
            options["hooks"] = hooks.OfRun(options["hooks"])
        if isinstance(session := options.get("session"), sessions.BufferedSession):
            run.session = session
    tokens = current.set(run), next_run_owner.set(None)
    try:
        yield
    finally:
        current.reset(tokens[0])
        next_run_owner.reset(tokens[1])


@dataclasses.dataclass
class _DirectionsFilter:
    """Adds people's directions to the model's input, after any filter of the application's."""

    theirs: Any

    async def __call__(self, data: CallModelData[Any]) -> Any:
        if (run := current.get()) and run.known_reply:
            return data.model_data
        given = await awaited(self.theirs(data)) if self.theirs else data.model_data
        if run is None or not isinstance(given, ModelInputData):
            return given
        told = [each for each in await run.before_request(given.input) if each]
        text = "\n\n".join(filter(None, [given.instructions, *told]))
        return ModelInputData(given.input, text) if told else given


def _with_directions(config: Any) -> Any:
    """Add our filter to a run config.

    A dict stays a dict, since the SDK closes only a model provider that it has created itself.
    """
    is_made, name = isinstance(config, RunConfig), "call_model_input_filter"
    theirs = getattr(config, name) if is_made else (config or {}).get(name)
    change: Any = {
        name: theirs if isinstance(theirs, _DirectionsFilter) else _DirectionsFilter(theirs)
    }
    return dataclasses.replace(config, **change) if is_made else (config or {}) | change


@cache
def _wrap_functions() -> None:
    loop: Any = run_loop
    chat: Any = agents.OpenAIChatCompletionsModel
    take_step, get_model = loop.get_single_step_result_from_response, loop.get_model
    fetch, choose = chat._fetch_response, turn_resolution.check_for_final_output_from_tools

    @wraps(get_model)
    def model(*given: Any) -> Any:
        return ReplayModel() if (run := current.get()) and run.known_reply else get_model(*given)

    @wraps(take_step)
    async def step(**given: Any) -> Any:
        if (run := current.get()) is None:
            return await take_step(**given)
        progress = run.progress = run.progress or Progress(given["run_state"])
        reply = given["new_response"] = run.known_reply or given["new_response"]
        their_check = given.get("before_side_effects")

        async def save() -> None:
            is_new = not run.known_reply and has_calls(reply)
            run.known_reply = None
            if is_new:
                await input_is_accepted()
            if their_check:
                await their_check()
            if is_new:
                await run.before_batch(progress.before(given))

        progress.add(result := await take_step(**given | {"before_side_effects": save}))
        return result

    @wraps(fetch)
    async def request(*given: Any, **named: Any) -> Any:
        reply = await fetch(*given, **named)
        if (run := current.get()) is None:
            return reply
        if isinstance(reply, tuple):
            return reply[0], _Chunks(run, reply[1])
        _note_ending(run, reply)
        return reply

    @wraps(choose)
    async def answer(agent: Any, results: list[Any], context: Any) -> Any:
        run = current.get()
        return await choose(agent, _may_answer(run, results) if run else results, context)

    loop.get_single_step_result_from_response, loop.get_model = step, model
    chat._fetch_response = request
    vars(turn_resolution).update(check_for_final_output_from_tools=answer)


def _may_answer(run: GatedRun, results: list[Any]) -> list[Any]:
    """The results that may end the run. With none, the model hears what happened and goes on."""
    if not run.overridden:
        return results
    outcome, made = run.overridden[0], [e for item in run.reply for e in calls_in(item, run.drafts)]
    if len(made) > 1 or outcome.is_error or not outcome.call:
        return []
    # The notice of a person's change is for the history, and is no part of the answer.
    output = outcome.native.value if outcome.native else outcome.call.result
    return [dataclasses.replace(each, output=output) for each in results]


class _Chunks:
    def __init__(self, run: GatedRun, stream: Any) -> None:
        self._run, self._stream = run, stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[Any]:
        async for chunk in self._stream:
            _note_ending(self._run, chunk)
            yield chunk


def _note_ending(run: GatedRun, reply: Any) -> None:
    for choice in (getattr(reply, "choices", None) or [])[:1]:
        run.ending = choice.finish_reason or run.ending
