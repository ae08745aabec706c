"""Who is asking. All of it comes from the application's dependencies, and none from the post."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends

from signoff._chat.posts import Refusal
from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.values import Limits

log = logging.getLogger("signoff")

Dependency = Callable[..., Any]


@dataclass(frozen=True)
class Asker:
    name: str
    context: dict[str, Any]
    instructions: str | None


def dependency(
    user: Dependency, context: Dependency | None, instructions: Dependency | None, limits: Limits
) -> Callable[..., Awaitable[Asker]]:
    async def signed_in(name: Annotated[Any, Depends(user)]) -> str:
        if values.is_name(name):
            return name
        if name:
            log.warning("The chat's `user` must give a name, not %s.", type(name).__name__)
        raise Refusal(401, "Sign in first.")

    async def asker(
        name: Annotated[str, Depends(signed_in)],
        about: Annotated[Any, Depends(context or _nothing)],
        told: Annotated[Any, Depends(instructions or _nothing)],
    ) -> Asker:
        if not isinstance(about, dict | None):
            raise Invalid(f"The chat's `context` must give a dict, not {type(about).__name__}.")
        return Asker(
            name,
            values.plain(about or {}, "the chat's context", limits),
            values.text(told, "the chat's instructions", limits),
        )

    return asker


async def _nothing() -> None:
    return None
