"""One turn of a Hermes agent as a run: its requests, its replies and its answer."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from tools.interrupt import is_interrupted

from signoff import Invalid, Paused, Run, Signoff, SignoffError, Unconfirmed
from signoff.adapters._calls import Rewrite
from signoff.adapters._hermes.held_output import CALLBACKS, HeldOutput, swapped
from signoff.adapters._setup import Options, refuse_ungated
from signoff.adapters._values import Message, as_text, chat_message
from signoff.adapters._waiting import Interrupted, WaitingTurn

WITHHELD = "The answer is withheld: "
_HELD_BACK = "A person held this answer back."

_script_ended: ContextVar[threading.Event | None] = ContextVar("signoff_script", default=None)


@contextmanager
def script() -> Iterator[None]:
    """Mark a running script.

    Hermes kills one that takes too long, and its waiting call must not run later, when nobody would
    get the result.
    """
    token = _script_ended.set(ended := threading.Event())
    try:
        yield
    finally:
        ended.set()
        _script_ended.reset(token)


def refuse_remote(so: Signoff, options: Options, name: str, agent: Any) -> None:
    """Refuse a runtime with tools of its own, and tools that the model's provider runs."""
    if agent.api_mode == "codex_app_server" or str(agent.base_url).startswith(("acp:", "acp+")):
        why = "This agent hands its turns to another program, which runs its own tools."
        refuse_ungated(so, options, name, None, f"{why} Use Hermes's own runtime.")
    elif agent.api_mode == "codex_responses":
        request = agent._build_api_kwargs([{"role": "user", "content": "Hello"}])
        _refuse_hosted(so, options, name, request)


def _refuse_hosted(so: Signoff, options: Options, name: str, request: Mapping[str, Any]) -> None:
    for tool in filter(_is_hosted, request.get("tools") or ()):
        hosted = tool.get("name") or tool["type"]
        why = f"The model's provider runs {hosted}. Turn that tool off, or use another provider."
        refuse_ungated(so, options, name, hosted, why)


def _is_hosted(tool: Any) -> bool:
    return isinstance(tool, dict) and tool.get("type") not in (None, "function", "custom")


class HermesTurn(WaitingTurn):
    def __init__(
        self, so: Signoff, agent: Any, prompt: str, about: Mapping[str, Any], options: Options
    ) -> None:
        self.agent, self.model = agent, self._explain
        super().__init__(so, prompt, about, **options)
        self.ending: object = None
        self.reason: str | None = None
        self._said: list[Message] = []
        self._asking = threading.Lock()
        self._held_output = HeldOutput(agent) if self.could_hold() else None
        self._has_answered = False
        self._feedback: tuple[str, str] | None = None
        self._instructions = agent.ephemeral_system_prompt

    def is_interrupted(self) -> bool:
        # Otherwise Hermes would think that the agent is stuck.
        self.agent._touch_activity("waiting for a person")
        if (ended := _script_ended.get()) and ended.is_set():
            return True
        return super().is_interrupted() or is_interrupted() or self.agent._interrupt_requested

    @contextmanager
    def running(self, stream: Any) -> Iterator[Any]:
        """Yields the stream callback that the loop is to be given."""
        with ExitStack() as stack, self.fail_on_error():
            stack.enter_context(swapped(self.agent, ephemeral_system_prompt=self._instructions))
            if self._held_output:
                stream = stack.enter_context(self._held_output.holding(stream))
            yield stream

    def begin(self, messages: list[Any]) -> None:
        self._has_answered = False
        if self._held_output:
            self._held_output.begin(messages)

    def request(self, request: dict[str, Any], send: Callable[[Any], Any]) -> Any:
        self.note_reply()
        try:
            _refuse_hosted(self.so, self.options, self.about["agent"], request)
        except Invalid as error:  # A fallback provider or a plugin has added it.
            self.stop(error)
            request = request | {"tools": [e for e in request["tools"] if not _is_hosted(e)]}
        if self._held_output is None:
            return send(request)
        with self._held_output.replying():
            return send(request)

    def replied(self, reply: Any, ending: object) -> None:
        self.ending = ending
        if not reply.tool_calls:
            return
        if self._held_output:
            self._held_output.made_calls({each.function.name for each in reply.tool_calls})
        self.reason = self.agent._strip_think_blocks(reply.content or "").strip()
        reasoning = self.agent._extract_reasoning(reply)
        if self.reason or reasoning:
            self._said.append(chat_message("assistant", self.reason, reasoning))
            self.record(self._said)

    def answer_with(self, draft: str) -> str:
        """Gate the answer, and return the text to send in place of the draft."""
        self._has_answered = True
        try:
            released = as_text(self.verify_and_end(draft)) or "(No answer.)"
        except Rewrite as why:
            self._feedback, released = (str(why), draft), None
        except Unconfirmed:
            released = _HELD_BACK
        except (Paused, Exception) as error:
            released = f"{WITHHELD}{error}"
            if isinstance(error, Interrupted):
                with suppress(SignoffError):
                    self.abandon()
        if self._held_output and released == draft:
            self._held_output.release()
        elif self._held_output:
            self._held_output.replace(released or _HELD_BACK, shown=released is not None)
        return released or _HELD_BACK

    def close(self, result: dict[str, Any]) -> dict[str, Any]:
        """End the turn if its answer was not gated.

        Hermes calls no hook after an error, an interrupt or a truncated reply.
        """
        held = self._held_output
        if self._has_answered:
            return result
        if held and held.has_draft() and result.get("final_response") and result.get("partial"):
            return result | {"final_response": self.answer_with(result["final_response"])}
        if held:
            held.replace(_HELD_BACK, shown=False)
        with suppress(SignoffError, RuntimeError):
            if result.get("interrupted") or not result.get("error"):
                self.abandon()
            else:
                with self.fail_on_error():
                    raise RuntimeError(result["error"])
        return result

    def feedback(self) -> str | None:
        """The user message that asks for a new answer, if the last was sent back.

        The draft goes in a temporary system prompt, since the history must not keep it.
        """
        if self._feedback is None:
            return None
        (told, draft), self._feedback = self._feedback, None
        shown = f"Your answer that was held back: {draft}"
        self.agent.ephemeral_system_prompt = "\n\n".join(filter(None, [self._instructions, shown]))
        return told

    def _explain(self, _: Run, messages: list[Message]) -> str:
        agent = self.agent
        system = "\n\n".join(filter(None, [agent._cached_system_prompt, self._instructions]))
        request = agent._build_api_kwargs([{"role": "system", "content": system}, *messages])
        for name in ("tools", "tool_choice", "parallel_tool_calls", "toolConfig"):
            request.pop(name, None)
        with self._asking, swapped(agent, **dict.fromkeys([*CALLBACKS, "_stream_callback"])):
            response = agent._interruptible_api_call(request)
        reply = agent._get_transport().normalize_response(response)
        return str(agent._strip_think_blocks(reply.content or ""))
