"""Gates a graph's final answer."""

from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.graph.message import push_message
from langgraph.types import Overwrite
from pydantic import TypeAdapter, ValidationError

from signoff import Invalid, Unconfirmed
from signoff.adapters._calls import Rewrite
from signoff.adapters._graphs import held_answers
from signoff.adapters._graphs.held_answers import STRUCTURED
from signoff.adapters._graphs.layout import Gate, write_marks
from signoff.adapters._graphs.messages import field, last_reply, messages_of
from signoff.adapters._graphs.tools import tool_call_of
from signoff.adapters._graphs.visits import Visit, driven_turn, place, uncatchable
from signoff.adapters._values import NOTE, Json, as_json, as_text

_OUTDATED = (
    "Nobody has read your answer: you wrote it beside a call that then did not run as you made "
    "it. Read that call's result, and write it again."
)


def gate_answer(gate: Gate, state: Any) -> tuple[Json, bool]:
    """Gate the answer.

    Returns the update for the graph's state, and whether the model has to write the answer again.
    """
    with uncatchable():
        visit = Visit(gate, state)
        visit.enter()
        turn, mark = visit.turn, visit.marks.get("latest")
        if not (visit.scope or gate.is_middleware) and turn.answer_may_be_held:
            raise Invalid(
                "A person may have to see this answer first, and Signoff cannot keep it from the "
                "caller here. Add `answer_node` itself to a `StateGraph` that has `messages`."
            )
        whole = held_answers.reveal(state, visit.messages, visit.key, visit.saved)
        messages = messages_of(whole, visit.key)
        typed = field(whole, STRUCTURED) if gate.is_middleware else None
        draft = as_json(_text(messages) if typed is None else typed)
        where = mark["place"] if mark else place(visit.config)
        task = visit.config["configurable"]["checkpoint_ns"]
        waiting = {"task": task, "mark": mark, "answer": as_text(draft)} if mark else None
        visit.save(**visit.point())
        try:
            with visit.pausing(waiting=waiting):
                visit.set_heard(mark)
                if typed is not None and _came_before_its_calls(visit):
                    raise Rewrite(_OUTDATED)
                released = turn.answer(draft, where)
        except Rewrite as why:
            # The draft goes only into the model's next request, since other nodes might copy it
            # into the state.
            visit.save(waiting=None, drafts={}, rewritten=True, unsent=as_text(draft))
            _flush_withheld(visit, is_released=False)
            if driven := driven_turn(visit.config, turn.id):
                driven.reporter.drop_draft()
            note = f"{NOTE}{why}" if gate.is_middleware else turn.rewrite_request(why)
            return {visit.key: [HumanMessage(note)]}, True
        except Unconfirmed:
            turn.finish()
            raise
        turn.finish(released)
        if visit.scope:
            write_marks(visit.config, answered=turn.id)
            visit.scope.unfinished.pop(turn.id, None)
        _flush_withheld(visit, is_released=released == draft)
        if driven := driven_turn(visit.config, turn.id):
            driven.reporter.release(is_unchanged=released == draft)
        if released == draft:
            was_withheld = typed is not None and field(state, STRUCTURED) is None
            return _put(visit, _released(visit)) | (
                {STRUCTURED: typed} if was_withheld else {}
            ), False
        update = _put(visit, _replaced(visit, released))
        return update | ({} if typed is None else {STRUCTURED: _as_typed(typed, released)}), False


def can_skip_answer_node(gate: Gate, state: Any) -> bool:
    """Whether the answer needs no review, so that the graph can end without our answer node."""
    visit = Visit(gate, state)
    turn, scope, typed = visit.turn, visit.scope, field(state, STRUCTURED)
    if not scope or turn.id not in scope.unfinished:
        return False
    with visit.invocation.lock:
        while not turn.try_update():
            pass
    view = turn.view
    if view.status in ("held", "cancelled", "failed") or view.directions or view.rewinds:
        return False
    if visit.saved.get("drafts") or turn.answer_may_be_held:
        return False
    scope.last_answer = as_json(_text(visit.messages) if typed is None else typed)
    if typed is not None and _came_before_its_calls(visit):
        return False
    # In the tool node, a parallel call may still pause.
    if visit.config["metadata"]["langgraph_node"] != "tools":
        scope.stop = "end"
    return True


def _text(messages: list[BaseMessage]) -> str:
    """The text of the last message, or of all the results that are returned directly."""
    after = last_reply(messages)[1]
    is_direct = after and all(isinstance(each, ToolMessage) for each in after)
    return "\n".join(each.text for each in (after if is_direct else messages[-1:]))


def _came_before_its_calls(visit: Visit) -> bool:
    """Whether a structured answer shared its reply with a call that a person then changed or
    stopped. The answer would then wrongly assume that the call had succeeded.
    """
    if visit.saved.get("rewritten"):
        return False
    calls = [visit.turn.find(tool_call_of(each)) for each in visit.saved.get("calls", {}).values()]
    return any(
        call.edited or call.by or (call.problem and call.problem.kind != "failed")
        for call in calls
        if call
    )


def _flush_withheld(visit: Visit, is_released: bool) -> None:
    if visit.scope:
        withheld, visit.scope.withheld = visit.scope.withheld or [], None
        for write in withheld if is_released else ():
            write()


def _released(visit: Visit) -> list[BaseMessage]:
    kept = visit.saved.get("drafts", {})
    blanks = [each for each in visit.messages if held_answers.is_blank(each) and each.id in kept]
    return [held_answers.revealed(each, visit.saved) for each in blanks]


def _replaced(visit: Visit, answer: Any) -> list[BaseMessage]:
    """The last message, with a person's answer in it. Any other draft stays blank."""
    last, text = visit.messages[-1], as_text(answer)
    if isinstance(last, ToolMessage):
        update: dict[str, Any] = {"content": text, "artifact": None, "response_metadata": {}}
        return [last.model_copy(update=update)]
    return [AIMessage(text, id=last.id if isinstance(last, AIMessage) else None, name=last.name)]


def _put(visit: Visit, changed: list[BaseMessage]) -> Json:
    if not changed:
        return {}
    by_id = {each.id: each for each in changed}
    for each in visit.messages:
        if each.id in by_id and held_answers.is_blank(each):
            # Push it ourselves, since the message stream skips an id that it has already seen.
            push_message(by_id[each.id], state_key=None)
    if visit.scope is None or visit.scope.layout.replaces_by_id or None in by_id:
        return {visit.key: changed}
    return {visit.key: Overwrite([by_id.get(each.id, each) for each in visit.messages])}


def _as_typed(draft: Any, answer: Any) -> Any:
    """Convert a person's answer to the draft's type. None if it does not fit."""
    adapter: TypeAdapter[Any] = TypeAdapter(type(draft))
    with suppress(ValidationError):
        if isinstance(answer, str):
            return adapter.validate_json(answer)
        return adapter.validate_python(answer)
    return None
