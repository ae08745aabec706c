"""Microsoft Agent Framework.

gated = SignoffAgent(so, agent)
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process.
"""

from collections.abc import AsyncIterator, Callable
from copy import copy
from functools import partial
from typing import Any, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("agent-framework"):
    from agent_framework import (
        Agent,
        AgentContext,
        AgentMiddleware,
        AgentResponse,
        AgentResponseUpdate,
        AgentSession,
        BaseAgent,
        Content,
        FunctionInvocationLayer,
        FunctionTool,
        Message,
        ResponseStream,
        normalize_messages,
    )

from signoff import Invalid, Run, Signoff
from signoff.adapters._agent_framework import sessions, tools
from signoff.adapters._agent_framework.calls import Next
from signoff.adapters._agent_framework.interrupted import state_after_interruption
from signoff.adapters._agent_framework.providers import HeldWrites
from signoff.adapters._agent_framework.run import AgentRun, Delegation
from signoff.adapters._agent_framework.views import original, view
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, check_agent
from signoff.adapters._values import as_text

__all__ = ["SignoffAgent"]

_NOT_FOR_A_QUESTION = (
    *("tools", "tool_choice", "allow_multiple_tool_calls", "additional_function_arguments"),
    *("response_format", "conversation_id", "continuation_token", "background"),
)


class SignoffAgent(Runner[AgentResponse[Any]]):
    """Gates every tool of an agent and of its sub-agents. The agent's own `run` then raises.

    `run_options` go to `agent.run`, such as `options`: a dict, or a function of the `Run`.
    """

    _delegation: Delegation | None = None

    def __init__(
        self,
        so: Signoff,
        agent: Agent[Any],
        *,
        name: str | None = None,
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        _check_kind(agent)
        names = [*tools.names_of(agent), *([None] if run_options else [])]
        known = None if None in names else list(filter(None, names))
        super().__init__(so, name or agent.name, run_options, known, **options)
        self.agent = agent
        self._check(())
        others = [each for each in agent.middleware or () if not isinstance(each, _Guard)]
        agent.middleware = [_Guard(self), *others]

    def _check(self, above: tuple[Agent[Any], ...]) -> None:
        offered = self.agent.default_options.get("tools")
        tools.check(self._so, self._options, self.name, self.agent, offered)
        for tool in tools.functions(offered):
            if (agent := tools.sub_agent(tool)) and agent not in above:
                tools.made_with(tool)
                self._sub_adapter(agent, tool)._check((*above, agent))

    def _store_prompt(self, prompt: Any) -> Any:
        return sessions.dump_all(normalize_messages(prompt))

    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, AgentResponse[Any]]:
        agent_run = AgentRun(self.agent, turn, partial(self._runnable, turn), self._delegation)
        state, response = await agent_run.run()
        # Save the answer first, so that a resume only has to retry the remaining writes.
        if agent_run.held.failure:
            await turn.keep_draft(_answer_in(response), state)
            raise agent_run.held.failure
        return _answer_in(response), state, response

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        return await in_thread(state_after_interruption, earlier, notes)

    async def _on_release(self, turn: ResumableTurn, answer: Any, is_unchanged: bool) -> None:
        held = HeldWrites(turn, turn.state.get("held", []))
        if not held.writes:
            return
        session = sessions.load(turn.state["session"])
        await held.release(self.agent, session, None if is_unchanged else as_text(answer))

    async def _explain(self, run: Run, messages: list[dict[str, Any]]) -> str:
        own, given = self.agent.default_options, self._options_for(run).get("options") or {}
        options = {k: v for k, v in {**own, **given}.items() if k not in _NOT_FOR_A_QUESTION}
        if all(isinstance(each.get("instructions"), str) for each in (own, given)):
            options["instructions"] = f"{own['instructions']}\n{given['instructions']}"
        # Keep the client's middleware, which may sign or redact a request, but run no tool that it
        # adds.
        client: Any = view(self.agent.client, function_invocation_configuration={"enabled": False})
        if options.get("store") or getattr(client, "STORES_BY_DEFAULT", False):
            options["store"] = False
        said = [Message(each["role"], [each["content"]]) for each in messages]
        return str((await client.get_response(said, options=options)).text)

    async def _runnable(self, turn: ResumableTurn, tool: FunctionTool) -> FunctionTool:
        """Rebuild a tool that `as_tool` made, so that its agent runs in a child run."""
        if (agent := tools.sub_agent(tool)) is None:
            return tool
        options = tools.made_with(tool)
        callback = options.pop("stream_callback")
        if callback and await in_thread(turn.could_hold, tools.offer(tool)):
            callback = None
        run = partial(self._sub_adapter(agent, tool)._run_as_tool, callback)
        return view(
            tool, func=BaseAgent.as_tool(view(agent, run=run), name=tool.name, **options).func
        )

    def _sub_adapter(self, agent: Agent[Any], tool: FunctionTool) -> "SignoffAgent":
        """A sub-agent's own adapter, or else one with this agent's options for tools."""
        for guard in agent.middleware or ():
            if isinstance(guard, _Guard) and guard.adapter._so is self._so:
                return guard.adapter
        below = copy(self)
        below.agent, below.name, below._run_options = agent, agent.name or tool.name, None
        below._options = self._options | {"verify": False}
        if below.name != self.name:
            self._so.explainer(below.name, below._explain)
        return below

    def _run_as_tool(
        self, callback: Any, task: str, *, session: AgentSession, **given: Any
    ) -> ResponseStream[AgentResponseUpdate, AgentResponse[Any]]:
        adapter, responses = copy(self), list[AgentResponse[Any]]()
        adapter._delegation = Delegation(session, given["function_invocation_kwargs"], callback)

        async def updates() -> AsyncIterator[AgentResponseUpdate]:
            result = await adapter.astart([Message("user", [task])])
            answer = [Content.from_text(as_text(result.output))]
            responses.append(result.native or AgentResponse(messages=Message("assistant", answer)))
            update = AgentResponseUpdate(role="assistant", contents=answer, author_name=self.name)
            if adapter._delegation and adapter._delegation.was_silent:
                await adapter._delegation.show(update)
            yield update

        return ResponseStream(updates(), finalizer=lambda _: responses[0])


class _Guard(AgentMiddleware):
    def __init__(self, adapter: SignoffAgent) -> None:
        self.adapter = adapter

    async def process(self, context: AgentContext, call_next: Next) -> None:
        if context.agent is original(context.agent):
            raise Invalid(
                f"The agent {self.adapter.name!r} is gated, and its own `run` would go round the "
                "gate. Use `start`, `astart`, `astream` or `as_tool` of its `SignoffAgent`."
            )
        await call_next()


def _check_kind(agent: Agent[Any]) -> None:
    check_agent(agent, Agent)
    if isinstance(agent.client, FunctionInvocationLayer) and not tools.has_loop(agent.client):
        raise Invalid(
            f"Signoff cannot see the requests of {type(agent.client).__name__}. Give its class "
            "`ChatMiddlewareLayer` as a base, after `FunctionInvocationLayer`."
        )


def _answer_in(response: AgentResponse[Any]) -> str:
    """The text after the last tool result.

    The response's own `text` also includes what the model wrote beside its calls.
    """
    said: list[str] = []
    for message in response.messages:
        said = [] if message.role == "tool" else [*said, message.text]
    return "".join(said)
