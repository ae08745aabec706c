"""The Claude Agent SDK.

gated = SignoffAgent(so, ClaudeAgentOptions(...), name="support")
result = gated.start("Refund order A1")  # Stops at a pause or the end.
result = gated.resume(result.id)  # Goes on, in any process that can read the SDK's session.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from signoff._core import extras
from signoff._executor.modes import in_thread

with extras.of_adapter("claude"):
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultError, ResultMessage

from signoff import Run, Signoff
from signoff.adapters._claude.app_hooks import FEEDBACK, call_held_hooks
from signoff.adapters._claude.options import check, for_questions
from signoff.adapters._claude.turns import ClaudeTurn
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._runner import RunKeywords, Runner
from signoff.adapters._setup import Options, refuse_ungated
from signoff.adapters._values import Message, as_json, quoted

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
        run_options: RunKeywords | Callable[[Run], RunKeywords] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._refuse = partial(refuse_ungated, so, options, name)
        check(agent, self._refuse)
        super().__init__(so, name, run_options, None, **options)
        self.agent, self.output_type = agent, Any

    async def _advance(self, turn: ResumableTurn) -> tuple[Any, Any, ResultMessage]:
        options = replace(self.agent, **turn.run_options)
        await in_thread(check, options, self._refuse)
        return await ClaudeTurn(turn, options).advance()

    async def _history_after(self, earlier: ResumableTurn, notes: list[str]) -> Any:
        return await ClaudeTurn(earlier, replace(self.agent, **earlier.run_options)).history(notes)

    async def _run_to_answer(self, turn: ResumableTurn) -> tuple[Any, ResultMessage | None]:
        """Also calls the held Stop hooks, which can make the model continue."""
        while True:
            output, native = await super()._run_to_answer(turn)
            if not (held := turn.state.get("held")):
                return output, native
            instead = [] if turn.saved["draft"] == [as_json(output)] else [output]
            objection = await call_held_hooks(
                replace(self.agent, **turn.run_options), held, instead
            )
            await turn.save(state=turn.state | {"held": []}, closed=objection is None)
            if objection is None:
                return output, native
            await self._send_back(turn, f"{FEEDBACK}{objection}")

    async def _explain(self, run: Run, messages: list[Message]) -> str:
        options = replace(self.agent, **self._options_for(run))
        *earlier, last = messages
        # The CLI accepts only user messages, so the history is quoted in the prompt.
        record = f"Your conversation so far: {quoted(earlier)}\n\n" if earlier else ""
        prompt = record + last["content"]
        async with ClaudeSDKClient(for_questions(options)) as client:
            await client.query(prompt)
            *_, result = [message async for message in client.receive_response()]
        if not isinstance(result, ResultMessage) or result.subtype == "error_max_turns":
            return ""  # The model tried to call a tool instead of answering.
        if result.is_error:
            raise ResultError(f"Claude gave no answer: {result.errors or result.result}")
        return result.result or ""
