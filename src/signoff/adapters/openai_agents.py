"""The OpenAI Agents SDK.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Union, Unpack
from weakref import WeakKeyDictionary, WeakValueDictionary

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("openai-agents"):
    import agents
    from agents import Agent, ModelSettings, RunConfig, RunResult, RunResultStreaming
    from agents.run_internal.guardrails import run_output_guardrails
    from agents.usage import deserialize_usage, serialize_usage
    from pydantic import TypeAdapter

from signoff import Invalid, Paused, Run, Signoff
from signoff._core.paging import MAX_LIMIT
from signoff._core.streams import Listener
from signoff.adapters._helpers import with_value
from signoff.adapters._openai_agents import items, loop, sessions, setup
from signoff.adapters._openai_agents import state as states
from signoff.adapters._openai_agents.nested import next_run_owner
from signoff.adapters._openai_agents.run import Event, GatedRun, Rewound, Team, unwrapped
from signoff.adapters._openai_agents.tools import CODEC, cause_of, for_model
from signoff.adapters._results import Result
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, check_agent
from signoff.adapters._values import Message, as_json, as_text

__all__ = ["SignoffAgent"]

_gated: WeakValueDictionary[tuple[int, str | None], "SignoffAgent"] = WeakValueDictionary()
"""Every adapter, by store and agent name.

An agent that is handed to in one turn may begin the next turn through its own adapter.
"""


class SignoffAgent(Runner[RunResult | RunResultStreaming]):
    """Gates an agent, those it hands off to and those it has as tools. They are changed in place.

    `run_options` go to `Runner.run`, such as `context`: a dict, or a function of the `Run`. With
    `from_last_agent`, a turn of a conversation begins with the agent that the last one ended with.
    """

    def __init__(
        self,
        so: Signoff,
        agent: Agent[Any],
        *,
        from_last_agent: bool = False,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        check_agent(agent, Agent)
        team = setup.team(agent)
        for member in team:
            setup.check(so, options, member.name, member.tools)
            setup.gate(member, only_gated=True)
        names = {name for member in team for name in setup.names(member)}
        is_whole = not any(each.mcp_servers for each in team)
        super().__init__(so, agent.name, run_options, names if is_whole else None, **options)
        self.agent, self._team = agent, Team(names, self._options_of)
        self._from_last_agent = from_last_agent
        answers = (each.output_type or str for each in setup.team(agent, with_tools=False))
        self.output_type = Union[*(getattr(each, "output_type", each) for each in answers)]
        self._held: WeakKeyDictionary[ResumableTurn, list[Event]] = WeakKeyDictionary()
        # A conversation that passes becomes this agent's own, so it always will.
        self._check_history_once = lru_cache(1024)(self._check_history)
        _gated[id(so), self.name] = self
        for name in {each.name for each in team if (id(so), each.name) not in _gated}:
            so.calls.declare(name)
            so.resumer(name, self.aresume)
            so.explainer(name, self._explain)

    async def _resume(
        self, id: str, listener: Listener | None
    ) -> Result[RunResult | RunResultStreaming]:
        owner, run = await in_thread(self._root_run, id)
        return await owner._run(run.id, False, listener)

    def _root_run(self, run_id: str) -> tuple["SignoffAgent", Run]:
        """The run that `start` began, which may be an ancestor, and the adapter to resume it."""
        so, run = self._so, self._so.runs.get(run_id)
        while run.parent_id and not _is_begun(so, run):
            run = so.runs.get(run.parent_id)
        is_own = run.id == run_id or run.agent == self.name
        return self if is_own else _gated.get((id(so), run.agent), self), run

    def _options_of(self, member: str) -> Options:
        """The options for a member of the team.

        One that also has its own adapter keeps its `tools`.
        """
        own = _gated.get((id(self._so), member), self)._options.get("tools", {})
        given = self._options.get("tools", {})
        tools = {name: {**own.get(name, {}), **given.get(name, {})} for name in {*own, *given}}
        return {**self._options, "tools": tools}

    def _store_prompt(self, prompt: Any) -> Any:
        if not isinstance(prompt, str | list):
            raise Invalid(
                f"The prompt must be text or a list of items, not {type(prompt).__name__}. To go "
                "on with a run, use `resume(id)`."
            )
        return items.stored(as_json(prompt))

    async def _start(
        self, prompt: Any, id: str | None, about: dict[str, Any], listener: Listener | None
    ) -> Result[RunResult | RunResultStreaming]:
        session = isinstance(self._run_options, Mapping) and self._run_options.get("session")
        if session and not about.get("conversation"):
            # The session has no id yet, so the run will raise and ask for a conversation.
            with suppress(ValueError):
                about = about | {"conversation": session.session_id}
        brings_history = session or callable(self._run_options) or isinstance(prompt, list)
        if about.get("conversation") and not brings_history:
            await in_thread(self._check_history_once, about["conversation"])
        return await super()._start(prompt, id, about, listener)

    async def _state_from_earlier_turn(self, run: Run, saved: dict[str, Any]) -> dict[str, Any]:
        if saved.get("is_writing") and await _is_written(saved["state"], self._options_for(run)):
            saved = saved | {"state": []}
        past = await super()._state_from_earlier_turn(run, saved)
        return past | {"author": _last_agent(saved)} if self._from_last_agent else past

    def _check_history(self, conversation: str) -> None:
        """Refuse to continue a conversation in the adapter of an agent that was handed to.

        Each adapter has its own history, so the earlier turns would be lost.
        """
        # The first turn nearly always belongs to this agent, so try that alone first.
        for limit in (1, MAX_LIMIT):
            runs = self._so.runs.list(conversation=conversation, limit=limit)
            turns = {each.agent: each.id for each in runs if not each.parent_id}
            if not runs or self.name in turns:
                return
        for first, id in turns.items():
            if (self._so.calls.load(id) or {}).get("author") == self.name:
                raise Invalid(
                    f"{first} has the history of conversation {conversation!r}, and has handed to "
                    f"{self.name}. Go on with its `SignoffAgent`, made with `from_last_agent=True`."
                )

    async def _advance(
        self, turn: ResumableTurn
    ) -> tuple[Any, Any, RunResult | RunResultStreaming]:
        loop.install()
        while True:
            run = GatedRun(turn, self._team)
            await in_thread(run.load)
            token = next_run_owner.set(run)
            try:
                result = await self._drive(run)
                break
            except Rewound:
                continue
            except Paused:
                await run.note_pause()
                raise
            except Exception as error:
                await run.fail(cause := cause_of(error))
                if cause is error:
                    raise
                raise cause from cause.__cause__
            finally:
                next_run_owner.reset(token)
        loop.check_ended(run, result)
        await run.finish()
        self._held[turn], turn.saved["author"] = run.held, result.last_agent.name
        turn.saved["withheld"] = _for_hooks(result) if run.held else None
        state = run.session.items if run.session else result.to_input_list()
        if turn.saved["drafts"] and not isinstance(result.input, str):
            result.input = items.without_drafts(result.input)
        return result.final_output, state, result

    async def _drive(self, run: GatedRun) -> RunResult | RunResultStreaming:
        turn, options = run.turn, dict(run.turn.run_options)
        turn.track_context("context", unwrapped(options.get("context")))
        # An answer that is sent back goes to the agent that wrote it.
        agent = self._member(turn.saved.get("author"))
        given: Any = turn.prompt and items.as_given(turn.prompt)
        if run.is_resumed:
            given = await run.restored(agent, options.pop("context", None))
        elif agent is not self.agent:
            await run.hand_to(agent.name)
        if session := options.get("session"):
            if not (await in_thread(self._so.runs.get, turn.id)).conversation:
                raise Invalid(
                    "Give `start` a `conversation`, such as the session's id. By it, a turn learns "
                    "what an interrupted one has done."
                )
            unwritten = turn.saved.get("unwritten") if run.is_resumed else turn.state
            options["session"] = sessions.BufferedSession(session, unwritten or [])
        elif turn.state and not run.is_resumed:
            given = [*turn.state, *items.listed(given)]
        if not turn.is_streamed:
            return await agents.Runner.run(agent, given, **options)
        result = agents.Runner.run_streamed(agent, given, **options)
        async for event in result.stream_events():
            if (
                event.type == "raw_response_event"
                and event.data.type == "response.output_text.delta"
            ):
                turn.text(event.data.delta)
        return result

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        history = list(earlier.state or []) if not earlier.is_at_calls else None
        if history is None:
            reply, history = states.last_reply(earlier.state), states.history(earlier.state)
            if "unwritten" in earlier.saved:
                history = [*earlier.saved["unwritten"], *reply]
            answered = {e.get("call_id") for e in history if e.get("type", "").endswith("_output")}
            run = GatedRun(earlier, self._team)
            active = run.turn_of_batch()
            for item in reply:
                calls = items.calls_in(item, run.drafts)
                if calls and item["call_id"] not in answered:
                    told = [await in_thread(active.outcome_so_far, each, CODEC) for each in calls]
                    history.append(items.output_for(item, list(map(for_model, told)), told))
        return [*history, *({"role": "user", "content": note} for note in notes)]

    async def _validate_answer(self, turn: ResumableTurn, answer: Any) -> Any:
        agent, options = self._member(turn.saved.get("author")), turn.run_options
        turn.track_context("context", context := unwrapped(options.get("context")))
        guardrails = [*agent.output_guardrails, *(_config(options).output_guardrails or ())]
        await run_output_guardrails(guardrails, agent, answer, agents.RunContextWrapper(context))
        return answer

    async def _on_release(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        context = unwrapped(turn.run_options.get("context"))
        turn.track_context("context", context)
        if (session := turn.run_options.get("session")) and turn.state:
            new_items = items.without_drafts(turn.state)
            if not is_unchanged:
                new_items = [
                    *items.without_answer(new_items),
                    {"role": "assistant", "content": as_text(answer)},
                ]
            is_done = turn.saved.get("is_writing") and await _is_written(
                turn.state, turn.run_options
            )
            # If there were later turns, one of them has already written this turn's items so far.
            if not (turn.later_turns_note or is_done):
                await turn.save(state=new_items, is_writing=True)
                await sessions.write(session, new_items, agents.RunContextWrapper(context))
            await turn.save(state=[], is_writing=False)
        held = self._held.pop(turn, None)
        if held is not None and is_unchanged:
            for event in held:
                await event()
        elif turn.saved.get("withheld"):
            await self._tell_hooks(turn, self._as_output_type(answer), is_unchanged)

    async def _tell_hooks(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        """Call the application's hooks for an answer that another process or a person wrote."""
        kept, context = turn.saved["withheld"], unwrapped(turn.run_options.get("context"))
        usage, agent = deserialize_usage(kept["usage"]), self._member(turn.saved["author"])
        ctx = agents.AgentHookContext(context, usage)
        of_run, own = turn.run_options.get("hooks"), getattr(agent.hooks, "__wrapped__", None)
        if is_unchanged and kept["reply"]:
            output = TypeAdapter(list[agents.items.TResponseOutputItem]).validate_python(
                kept["reply"]
            )
            reply = agents.ModelResponse(output, deserialize_usage(kept["used"]), kept["id"])
            for hooks in filter(None, (own, of_run)):
                await hooks.on_llm_end(ctx, agent, reply)
        for end in filter(None, (of_run and of_run.on_agent_end, own and own.on_end)):
            await end(ctx, agent, answer)

    async def _explain(self, run: Run, messages: list[Message]) -> str:
        owner, whole = await in_thread(self._root_run, run.id)
        options, agent = owner._options_for(whole), owner._member(run.agent)
        config = _config(options)
        settings = agent.model_settings.resolve(config.model_settings)
        quiet = Agent(agent.name, model=agent.model, prompt=agent.prompt)
        if settings != quiet.model_settings:
            quiet.model_settings = _without_tools(settings)
        if agent.prompt:  # A prompt that the provider stores may bring tools.
            quiet.model_settings = replace(quiet.model_settings, tool_choice="none")
        wrapper = agents.RunContextWrapper(unwrapped(options.get("context")))
        quiet.instructions = await agent.get_system_prompt(wrapper)
        config = replace(config, model_settings=None, input_guardrails=None, output_guardrails=None)
        with with_value(next_run_owner, None):
            given: Any = messages
            result = await agents.Runner.run(
                quiet, given, context=wrapper, max_turns=1, run_config=config
            )
        return str(result.final_output)

    def _member(self, name: str | None) -> Agent[Any]:
        return next((each for each in setup.team(self.agent) if each.name == name), self.agent)


def _config(options: RunKeywords) -> RunConfig:
    config = options.get("run_config") or {}
    return RunConfig(**config) if isinstance(config, dict) else config


async def _is_written(new_items: list[Any], options: RunKeywords) -> bool:
    """Whether the session has this turn already, as when its write succeeded and then raised."""
    session, context = options.get("session"), unwrapped(options.get("context"))
    if not session:
        return False
    return await sessions.ends_with(session, new_items, agents.RunContextWrapper(context))


def _last_agent(saved: Mapping[str, Any]) -> str | None:
    """The name of the agent that was active when a turn ended or was interrupted."""
    state = saved.get("state")
    return state["current_agent"]["name"] if isinstance(state, dict) else saved.get("author")


def _is_begun(so: Signoff, run: Run) -> bool:
    return bool((so.calls.load(run.id) or {}).get("run") == run.id)


def _for_hooks(result: RunResult | RunResultStreaming) -> dict[str, Any]:
    reply = result.raw_responses[-1]
    is_text = result.new_items and isinstance(result.new_items[-1], agents.MessageOutputItem)
    return {
        "usage": serialize_usage(result.context_wrapper.usage),
        "reply": as_json(reply.output) if is_text else None,
        "used": serialize_usage(reply.usage),
        "id": reply.response_id,
    }


def _without_tools(settings: ModelSettings) -> ModelSettings:
    return replace(settings, tool_choice=None, parallel_tool_calls=None)
