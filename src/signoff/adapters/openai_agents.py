"""The OpenAI Agents SDK.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

import asyncio
import copy
import dataclasses
import inspect
import json
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, Unpack

import agents
from agents import Agent, FunctionTool, RunConfig, RunResult, RunState, Tool
from agents.run_config import CallModelData, ModelInputData
from agents.tool import resolve_function_tool_failure_error_function as error_function_of
from agents.tool import set_function_tool_failure_error_function as set_error_function
from agents.tool_context import ToolContext

from signoff import Invalid, Paused, Run, Signoff, SignoffError
from signoff.adapters._base import (
    Args,
    Message,
    Options,
    ToolCall,
    ToolError,
    Turn,
    as_json,
    as_text,
    from_text,
    short_hash,
    stops_the_run,
)
from signoff.adapters._runner import Leg, Result, Runner, RunOptions

__all__ = ["SignoffAgent"]

_UNGATEABLE = (
    agents.ApplyPatchTool,
    agents.ComputerTool,
    agents.CustomTool,
    agents.LocalShellTool,
    agents.ShellTool,
)
_driving: ContextVar[tuple["SignoffAgent", Leg]] = ContextVar("signoff_openai_agents")


class SignoffAgent(Runner[RunResult]):
    """Gates an agent, those it hands off to and those it has as tools. They are changed in place.

    `run_options` go to `Runner.run`, such as `context`: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: Agent[Any],
        *,
        run_options: RunOptions | Callable[[Run], RunOptions] | None = None,
        **options: Unpack[Options],
    ) -> None:
        team = _gate_all(agent, {})
        self._tools = _names(tool for each in team.values() for tool in each.tools)
        is_whole = not any(each.mcp_servers for each in team.values())
        super().__init__(so, agent.name, run_options, self._tools if is_whole else None, **options)
        self.agent, self.output_type = agent, agent.output_type or str
        self._others = team.keys() - {agent.name}
        for name in self._others:
            so.calls.declare(name)
            so.resumer(name, self.aresume)

    async def aresume(self, id: str) -> Result[RunResult]:
        run = await asyncio.to_thread(self._so.runs.get, id)
        is_part = run.parent_id and run.agent in self._others
        return await super().aresume(run.parent_id if run.parent_id and is_part else id)

    def _store_prompt(self, prompt: Any) -> Any:
        return as_json([{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt)

    async def _advance(self, leg: Leg) -> tuple[Any, Any, RunResult]:
        options = leg.run_options
        if kept := options.keys() & {"session", "conversation_id", "previous_response_id"}:
            raise Invalid(
                f"Signoff keeps the history, so drop `{min(kept)}` and give `start` a "
                "`conversation`, or the earlier items as its prompt."
            )
        config = options.pop("run_config", None) or RunConfig()
        config = RunConfig(**config) if isinstance(config, dict) else config
        config = dataclasses.replace(config, call_model_input_filter=self._directing(leg, config))
        context, token = options.pop("context", None), _driving.set((self, leg))
        try:
            given: Any = [*(leg.state or []), *leg.prompt] if leg.prompt else None
            if given is None:
                wrapped, context = agents.RunContextWrapper(context), None
                given = await RunState.from_json(self.agent, leg.state, context_override=wrapped)
            while True:
                if isinstance(given, RunState):
                    _go_on(given)
                result = await agents.Runner.run(
                    self.agent, given, context=context, run_config=config, **options
                )
                if not result.interruptions:
                    break
                given, context = result.to_state(), None
                state = given.to_json(context_serializer=lambda _: {})
                # It may hold secrets and connections, so it comes from `run_options` each time.
                state["context"]["context"] = None
                await leg.before_batch(state)
        except agents.UserError as error:
            if isinstance(error.__cause__, SignoffError):
                raise error.__cause__ from None
            raise
        finally:
            _driving.reset(token)
        for part in await asyncio.to_thread(self._so.runs.family, leg.id):
            if part.parent_id == leg.id and part.agent in self._others:
                await asyncio.to_thread(Turn(self._so, part.id).finish)
        return result.final_output, result.to_input_list(), result

    def _turn_of(self, leg: Leg, agent: str) -> Turn:
        """Another agent's calls go in a child run, so that reviewers and rules see its name."""
        if agent == self.name:
            return leg
        id = f"run-{short_hash(leg.id, leg.saved['drafts'], agent)}"
        return Turn(self._so, id, {"agent": agent, "parent": leg.id}, **self._options)

    def _directing(self, leg: Leg, config: RunConfig) -> Callable[[CallModelData[Any]], Any]:
        async def direct(data: CallModelData[Any]) -> ModelInputData:
            theirs = config.call_model_input_filter
            given: ModelInputData = await _awaited(theirs(data)) if theirs else data.model_data
            said, turn = _said(given.input), self._turn_of(leg, data.agent.name)
            told = [given.instructions, await leg.directions(said if turn is leg else [])]
            if turn is not leg:
                told.append(own := await asyncio.to_thread(turn.record, said))
                leg.saved.setdefault("heard_below", {})[turn.id] = own or ""
            return ModelInputData(given.input, "\n\n".join(filter(None, told)) or None)

        return direct


def _go_on(state: RunState[Any]) -> None:
    """This is no consent: each call then comes to the gate."""
    for item in state.get_interruptions():
        if getattr(item.raw_item, "type", None) != "function_call":
            raise Invalid(
                f"{item.tool_name} asks for approval, but runs outside this process, where Signoff "
                "cannot gate it. For a hosted MCP server, use one in `mcp_servers` instead."
            )
        state.approve(item)


def _gate_all(agent: Agent[Any], found: dict[str, Agent[Any]]) -> dict[str, Agent[Any]]:
    if any(agent is each for each in found.values()):
        return found
    found[agent.name] = agent
    _gate(agent)
    for each in [*agent.handoffs, *agent.tools]:
        reference = getattr(each, "_agent_ref", None)
        other = reference() if reference else getattr(each, "_agent_instance", each)
        if isinstance(other, Agent):
            _gate_all(other, found)
        elif isinstance(each, agents.Handoff):
            raise Invalid(f"Make the handoff to {each.agent_name} with `agents.handoff`.")
    return found


def _gate(agent: Agent[Any]) -> None:
    """The SDK has no middleware. This method sees every tool, those of MCP servers included."""

    async def get_all_tools(run_context: agents.RunContextWrapper[Any]) -> list[Tool]:
        if (driving := _driving.get(None)) is None:
            raise Invalid(f"{agent.name} is gated, so run it with its `SignoffAgent`'s `start`.")
        (runner, leg), tools = driving, await type(agent).get_all_tools(agent, run_context)
        await leg.declare(runner._tools | _names(tools))
        return [_gated(tool) for tool in tools]

    agent.get_all_tools = get_all_tools  # type: ignore[method-assign]


def _names(tools: Iterable[Tool]) -> set[str]:
    return {tool.qualified_name for tool in tools if isinstance(tool, FunctionTool)}


def _gated(tool: Tool) -> Tool:
    if isinstance(tool, _UNGATEABLE):
        raise Invalid(
            f"Signoff gates function tools, and {tool.name} is a {type(tool).__name__}, which "
            "would run unchecked. Offer it to the agent as a function tool."
        )
    if not isinstance(tool, FunctionTool):
        return tool  # The provider runs it.
    # It words a failure as a normal result, unless it has no function for that.
    raising, gated = set_error_function(copy.copy(tool), None), copy.copy(tool)
    is_agent = getattr(tool, "_is_agent_tool", False)

    async def invoke(ctx: ToolContext[Any], arguments: str) -> Any:
        async def execute(args: Args) -> Any:
            if is_agent:  # It pauses inside the SDK's own state, so it runs once let through.
                return "It was let through."
            try:
                return await raising.on_invoke_tool(ctx, json.dumps(args))
            except Exception as error:
                if stops_the_run(error) or not (word := error_function_of(tool, ctx)):
                    raise
                raise ToolError(await _awaited(word(ctx, error)), error) from error

        if not isinstance(args := from_text(arguments or "{}"), dict):
            return "The arguments are not a JSON object. Nothing ran."
        (runner, leg), asks = _driving.get(), tool.needs_approval
        turn = runner._turn_of(leg, ctx.agent.name if ctx.agent else runner.name)
        if turn is not leg:
            turn.heard = await _heard_below(leg, turn)
        asked = ToolCall(
            tool.qualified_name,
            args,
            (leg.saved["drafts"], ctx.tool_call_id),  # The SDK refuses an id that is used again.
            tool.description,
            tool.params_json_schema if not tool.strict_json_schema else _relaxed(tool),
            getattr(tool, "__wrapped__", None),
            is_agent,
            await _awaited(asks(ctx, args, ctx.tool_call_id)) if callable(asks) else asks,
        )
        try:
            outcome = await turn.acall(asked, execute)
        except Paused:
            await turn.landed()  # The SDK cancels the rest of the batch.
            raise
        if is_agent and outcome.call and not outcome.is_error and not outcome.call.by:
            return await tool.on_invoke_tool(ctx, json.dumps(outcome.call.args))
        if outcome.native is None or outcome.notice:
            return outcome.text
        return outcome.native

    # Each batch stops the run, which is the only time that the SDK gives out its state. A timeout
    # would end the wait for a person, and could not stop a call that has started.
    gated.on_invoke_tool, gated.needs_approval, gated.timeout_seconds = invoke, True, None
    return gated


async def _heard_below(leg: Leg, turn: Turn) -> str:
    """An agent in a child run goes by its parent's directions too, so these outdate its plan."""
    if (await asyncio.to_thread(leg.record) or "") != leg.heard:
        return "(outdated)"
    return str(leg.saved.get("heard_below", {}).get(turn.id, ""))


def _relaxed(tool: FunctionTool) -> dict[str, Any]:
    """Strict mode lists every parameter as required, though the tool fills in its defaults."""
    schema = tool.params_json_schema
    needed = [name for name, each in schema.get("properties", {}).items() if "default" not in each]
    return schema | {"required": needed}


def _said(items: list[Any]) -> list[Message]:
    def text(content: Any) -> str:
        if isinstance(content, list):
            return "".join(part.get("text", "") for part in content)
        return as_text(content)

    return [{"role": e["role"], "content": text(e["content"])} for e in items if "role" in e]


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
