"""Checking a router's two tokens early. A wrong one would first show when a user confirms."""

from signoff._backends.http import HttpBackend
from signoff._backends.protocol import Backend
from signoff._chat.agents import Served
from signoff._chat.posts import Misconfigured
from signoff._core.errors import Forbidden
from signoff._executor.modes import AWAITING


class Tokens:
    def __init__(self, served: Served) -> None:
        self._served, self._are_right = served, bool(served.backend.local)

    async def check(self) -> None:
        """Raises `Misconfigured`, or `Unavailable` if the server cannot say yet."""
        if not self._are_right:
            await AWAITING.do(self._check_both)
            self._are_right = True

    def _check_both(self) -> None:
        served, agent = self._served, self._served.agent.name
        if fault := _fault(served.backend, "agent", agent):
            raise Misconfigured(
                f"The token of the agent's `Signoff` {fault} Make one with "
                f"`signoff tokens create --agent {agent}`."
            )
        if fault := _fault(served.application, "application", agent):
            raise Misconfigured(
                f"The `token` of `chat_router` {fault} Make one with "
                f"`signoff tokens create --application --agent {agent}`."
            )


def _fault(backend: Backend, role: str, agent: str) -> str | None:
    assert isinstance(backend, HttpBackend)
    try:
        me = backend.me()
    except Forbidden:
        return f"is unknown to {backend.url}, or is no longer valid."
    if me.role != role:
        whose = f"an {me.role}'s" if me.role in ("agent", "application") else "a person's"
        return f"is {whose}, and must be an {role}'s."
    if me.agents and agent not in me.agents:
        return f"is for {', '.join(me.agents)}, and not for {agent}."
    return None
