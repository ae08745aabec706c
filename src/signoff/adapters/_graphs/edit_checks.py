"""Puts a person's edit through the application's own tool wrappers, which saw only the model's
call.

The wrappers are run only as far as the gate, so that no result goes through them twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn

from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolNode

from signoff.adapters._calls import Refused, Suspended
from signoff.adapters._graphs.messages import messages_in
from signoff.adapters._values import Args, as_json

_checking: ContextVar[bool] = ContextVar("signoff_checking", default=False)


class _ReachedGate(BaseException):
    """Ends the check at the gate.

    It is not an `Exception`, which a wrapper might handle or retry.
    """


def stop_if_checking(request: ToolCallRequest) -> None:
    if _checking.get():
        _stop_at_gate(request)


class Check:
    """Raises `Refused` if a wrapper stops the call, or would change what the person gave."""

    def __init__(self, node: ToolNode, request: ToolCallRequest, unedited: Args) -> None:
        self._node, self._request = node, request
        args, before = request.tool_call["args"], as_json(unedited)
        self._edits = {name: as_json(e) for name, e in args.items() if before.get(name) != e}

    def run(self) -> None:
        assert self._node._wrap_tool_call
        with self._checked():
            self._refuse(self._node._wrap_tool_call(self._request, _stop_at_gate))

    async def arun(self) -> None:
        if self._node._awrap_tool_call is None:
            self.run()
        else:
            with self._checked():
                self._refuse(await self._node._awrap_tool_call(self._request, _stop_at_gate))

    @contextmanager
    def _checked(self) -> Iterator[None]:
        token = _checking.set(True)
        try:
            yield
        except _ReachedGate as passed:
            given = as_json(passed.args[0])
            if changed := [name for name, each in self._edits.items() if given.get(name) != each]:
                why = f"the application would change {', '.join(changed)} from what was approved."
                raise Refused(why) from None
        except GraphBubbleUp as interrupt:
            raise Suspended(interrupt) from None
        except Exception as error:
            raise Refused(str(error)) from error
        finally:
            _checking.reset(token)

    def _refuse(self, reply: Any) -> NoReturn:
        told = " ".join(each.text for each in messages_in(reply, self._node._messages_key))
        raise Refused(told or "the application stopped it.")


def _stop_at_gate(request: ToolCallRequest) -> NoReturn:
    raise _ReachedGate(request.tool_call["args"])
