"""The application's LlamaIndex memory, which must not get an answer before it is released."""

from typing import Any, Self

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import BaseMemory
from pydantic import Field

from signoff.adapters._llamaindex.state import State

_WITHHELD = "(This answer was not sent.)"


class HeldMemory(BaseMemory):
    """The application's memory as the agent sees it. What is added stays in `state.unsent`."""

    # `ctx.store.edit_state` copies every field that is not excluded.
    memory: BaseMemory = Field(exclude=True)
    state: Any = Field(exclude=True)

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> Self:
        return cls(**kwargs)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        return [*self.memory.get(input=input, **kwargs), *self.state.unsent]

    async def aget(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        return [*await self.memory.aget(input=input, **kwargs), *self.state.unsent]

    def get_all(self) -> list[ChatMessage]:
        return [*self.memory.get_all(), *self.state.unsent]

    async def aget_all(self) -> list[ChatMessage]:
        return [*await self.memory.aget_all(), *self.state.unsent]

    def put(self, message: ChatMessage) -> None:
        self.state.unsent.append(message)

    def set(self, messages: list[ChatMessage]) -> None:
        self.state.unsent, self.state.drafts = [], []
        self.memory.set(messages)

    def reset(self) -> None:
        self.state.unsent, self.state.drafts = [], []
        self.memory.reset()


async def fill_memory(memory: BaseMemory, state: State) -> None:
    """Fill a new process's memory with the saved history, unless its own history differs."""
    has, sent = await memory.aget_all(), state.messages[: len(state.messages) - len(state.unsent)]
    pairs = zip(has, sent, strict=False)
    if len(has) < len(sent) and all((a.role, a.content) == (b.role, b.content) for a, b in pairs):
        await memory.aput_messages(sent[len(has) :])


async def write_unsent(memory: BaseMemory, state: State, answer: str | None = None) -> None:
    """Write the held messages to the memory. `answer` is what was sent for the last draft."""
    messages = list(state.unsent)
    for number, (end, draft) in enumerate(state.drafts, 1):
        text = answer if answer is not None and number == len(state.drafts) else _WITHHELD
        if text == draft:
            continue
        # ReAct keeps its calls in the answer's message, and the next turn must know of them.
        calls, thought, _ = (messages[end].content or "").rpartition("\nThought: ")
        calls = calls.removesuffix(draft) if thought else ""
        messages[end] = ChatMessage(f"{calls}\n{text}".lstrip(), role="assistant")
        if end and (result := messages[end - 1]).role == "tool" and result.content == draft:
            about = result.additional_kwargs
            messages[end - 1] = ChatMessage(text, role="tool", additional_kwargs=about)
    if messages:
        await memory.aput_messages(messages)
        state.messages[-len(messages) :] = messages
    state.unsent, state.drafts = [], []
