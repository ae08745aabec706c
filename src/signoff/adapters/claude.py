"""The Claude Agent SDK.

gated = SignoffAgent(so, ClaudeAgentOptions(...), name="support")
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process that can read the SDK's session.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Unpack

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage

from signoff import Invalid, Run, Signoff
from signoff.adapters._base import Options
from signoff.adapters._claude_hooks import Hooks
from signoff.adapters._runner import Leg, Runner, RunOptions

__all__ = ["SignoffAgent"]


class SignoffAgent(Runner[ResultMessage]):
    """Gates every tool, built-in ones included. The SDK's own permissions still apply.

    `run_options` replace fields of `agent` for one run: a dict, or a function of the `Run`.
    """

    def __init__(
        self,
        so: Signoff,
        agent: ClaudeAgentOptions,
        *,
        name: str = "claude",
        run_options: RunOptions | Callable[[Run], RunOptions] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if agent.resume or agent.continue_conversation or agent.session_id:
            raise Invalid("Signoff chooses the session, so give `start` a `conversation` instead.")
        super().__init__(so, name, run_options, None, **options)
        self.agent, self.output_type = agent, Any

    async def _advance(self, leg: Leg) -> tuple[Any, Any, ResultMessage]:
        options = replace(self.agent, **leg.run_options)
        hooks, prompt = Hooks(leg, options), leg.prompt
        await hooks.meet_servers()
        if prompt:
            await leg.directions([{"role": "user", "content": prompt}])
        else:
            prompt = await hooks.how_to_go_on()
        result = await _converse(hooks, prompt)
        if hooks.open and not result.deferred_tool_use:  # The model has not come back to them.
            result = await _converse(hooks, await hooks.how_to_go_on())
        await hooks.finish_subagents()
        output = result.result if result.structured_output is None else result.structured_output
        return output, {"session": result.session_id}, result


async def _converse(hooks: Hooks, prompt: str | None) -> ResultMessage:
    result = None
    try:
        async with ClaudeSDKClient(hooks.options()) as client:
            if prompt := prompt or await hooks.unless_it_comes_back():
                told = await hooks.directions()
                hooks.note_reply()
                await client.query(f"{prompt}\n\n{told}" if told else prompt)
            async for message in client.receive_response():
                await hooks.see(message)
                result = message if isinstance(message, ResultMessage) else result
    finally:
        hooks.cut_off()
    await hooks.stop_if_need_be(result)
    if result is None or result.is_error:
        why = result and (result.errors or result.result or result.subtype)
        raise RuntimeError(f"Claude ended without an answer: {why}")
    return result
