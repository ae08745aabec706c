"""Builds the history of a turn that a new message interrupted."""

from agent_framework import AgentSession, Content, Message

from signoff.adapters._agent_framework import sessions
from signoff.adapters._agent_framework.loop import calls_in, reply_of, tool_calls_of
from signoff.adapters._agent_framework.results import CODEC, as_result, replayed
from signoff.adapters._agent_framework.sessions import APPROVALS, dump_all, load_all
from signoff.adapters._calls import ToolCall
from signoff.adapters._resumable import ResumableTurn
from signoff.adapters._values import Json, as_json


def state_after_interruption(earlier: ResumableTurn, notes: list[str]) -> Json | None:
    """The state of an interrupted turn as the next one inherits it, with every call answered."""
    state = earlier.state
    if state is None:
        return {"session": AgentSession().to_dict(), "unsaved": _as_messages(notes)}
    session, unsaved = sessions.load(state["session"]), load_all(state.get("unsaved", ()))
    if earlier.is_at_calls and state.get("loop"):
        unsaved = _outcome_so_far(earlier, session)
    elif earlier.is_at_calls:  # The first release saved the framework's own approval requests.
        waiting = [Content.from_dict(each).function_call for each in state["requests"]]
        tool_call = [(e, ToolCall(str(e.name), as_json(e.arguments), e.id)) for e in waiting if e]
        unsaved = [Message("tool", [_result(earlier, *each) for each in tool_call])]
        session.state.pop(APPROVALS, None)
    unsaved_now = [*dump_all(unsaved), *_as_messages(notes)]
    return {
        "session": sessions.dump(session),
        "held": state.get("held", []),
        "unsaved": unsaved_now,
    }


def _outcome_so_far(earlier: ResumableTurn, session: AgentSession) -> list[Message]:
    messages, rounds = load_all(earlier.state["input"]), earlier.state["loop"]["rounds"]
    for round in rounds[1:]:
        reply, kept = reply_of(round), round["results"]
        tool_call = tool_calls_of(reply, earlier.batch)
        told = [
            replayed(call, kept[call.id])
            if call.id in kept
            else _result(earlier, call, tool_call[str(call.id)])
            for call in calls_in(reply)
        ]
        if reply.conversation_id is None:
            messages += [*reply.messages, Message("tool", told)]
        else:
            # The service, or a provider that stores each request, already has all but these
            # results.
            messages = [Message("tool", told)]
            if not reply.has_internal_conversation_id():
                session.service_session_id = reply.conversation_id
    return messages


def _result(earlier: ResumableTurn, call: Content, tool_call: ToolCall) -> Content:
    result = as_result(earlier.outcome_so_far(tool_call, CODEC))
    return Content.from_function_result(str(call.call_id), id=call.id, result=result)


def _as_messages(notes: list[str]) -> list[Json]:
    return dump_all(Message("user", [each]) for each in notes)
