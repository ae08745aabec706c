"""Converting a server's reply to a stored result, and a call to a reply for the client."""

from typing import Any

from signoff._core import model_text
from signoff._core.calls import Call
from signoff._core.records import Run
from signoff._mcp import messages
from signoff._mcp.catalog import Listing
from signoff._mcp.messages import PROTOCOL, ClientRequest, Reply, part

REPEAT = "Repeat this call later with exactly the same arguments: it will not be done twice."
_PENDING = -31000
"""For a client that asked for a task, and would not read a tool's result in its place."""


def failure(reply: Reply) -> str | None:
    """The error's message, if the reply is an error."""
    if reply.result is None:
        return f"an MCP error: {part(reply.message, 'error').get('message')}"
    if reply.result.get("isError") is not True:
        return None
    texts = [each.get("text") for each in _blocks(reply.result) if isinstance(each, dict)]
    return "an error: " + "\n".join(text for text in texts if isinstance(text, str))


def stored(reply: Reply) -> dict[str, Any]:
    """The result without the protocol's wrapping, so it suits any protocol version."""
    result = dict(reply.result or {})
    meta = {k: v for k, v in part(result, "_meta").items() if k != f"{PROTOCOL}serverInfo"}
    for name, plain in (("resultType", "complete"), ("isError", False)):
        if result.get(name) == plain:
            del result[name]
    result.pop("_meta", None)
    return result | ({"_meta": meta} if meta else {})


def pending(incoming: ClientRequest, call: Call, run: Run) -> Reply:
    if call.status in ("started", "busy"):
        state, text = "running", f"{call.tool} has started, and its result is pending."
    else:
        state, text = "held" if call.status == "held" else "pending", call.for_model()
    return _with_notes(
        incoming, _refusal(incoming, f"{text} {REPEAT}"), state, call, _directions(run)
    )


def outcome(
    incoming: ClientRequest,
    call: Call,
    run: Run,
    listing: Listing,
    own: Reply | None,
    earlier: bool,
) -> Reply:
    """`own` is the server's reply, if this process has it. `earlier` means it ran before."""
    notes, state = [], call.problem.kind if call.problem else "answered" if call.by else "done"
    if call.by:
        reply = _answered(incoming, call, listing)
    elif call.problem and not (own and state == "failed"):
        reply = _refusal(incoming, call.for_model())
    else:
        reply = own or _result(incoming, call.result)
        if call.edited:
            notes.append(model_text.edit(call.tool, call.args, call.secrets, call.review))
        if earlier:
            notes.append(
                f"This is the result of the same call, first made at "
                f"{run.created_at:%Y-%m-%d %H:%M:%S} UTC. {call.tool} did not run again."
            )
    return _with_notes(incoming, reply, state, call, notes + _directions(run))


def duplicate(incoming: ClientRequest, call: Call, run: Run) -> Reply:
    """For a request that may mean a second call, and has found the first one's result."""
    text = (
        f"{call.tool} did not run for this request, as the same call was first made at "
        f"{run.created_at:%Y-%m-%d %H:%M:%S} UTC and has its result. Send it again only if you "
        f"want it done a second time. The first call gave: {call.for_model()}"
    )
    return _with_notes(incoming, _refusal(incoming, text), "duplicate", call, _directions(run))


def gate_error(incoming: ClientRequest, text: str) -> Reply:
    return _with_notes(incoming, _refusal(incoming, text), "error", None, [])


def _answered(incoming: ClientRequest, call: Call, listing: Listing) -> Reply:
    """A client refuses a success that does not fit the tool's output schema."""
    result: dict[str, Any] = {"content": [_text(call.for_model())]}
    if "outputSchema" in listing.entry:
        given = call.result
        # The SDK wraps what is not an object, and a reviewer may have changed a whole result.
        forms = [part(given, "structuredContent") or given, {"result": given}]
        fits = [form for form in forms if listing.accepts_output(form)]
        result |= {"structuredContent": fits[0]} if fits else {"isError": True}
    return (
        _refusal(incoming, call.for_model())
        if "task" in incoming.params
        else _result(incoming, result)
    )


def _refusal(incoming: ClientRequest, text: str) -> Reply:
    if "task" in incoming.params:
        return Reply(messages.error(None, _PENDING, text))
    return _result(incoming, {"content": [_text(text)], "isError": True})


def _result(incoming: ClientRequest, result: dict[str, Any]) -> Reply:
    wrapping = {"resultType": "complete"} if incoming.envelope else {}
    return Reply({"jsonrpc": "2.0", "result": wrapping | result})


def _with_notes(
    incoming: ClientRequest, reply: Reply, state: str, call: Call | None, notes: list[str]
) -> Reply:
    """Notes come after the server's content, as programs read the first block."""
    if reply.result is None:
        error = part(reply.message, "error")
        text = "\n".join([str(error.get("message")), *notes])
        change = {"error": error | {"message": text}}
    else:
        about = {"signoff/status": state} | ({"signoff/run": call.run_id} if call else {})
        about |= {"signoff/review": call.review.id} if call and call.review else {}
        result = reply.result | {"_meta": part(reply.result, "_meta") | about}
        if notes:
            result["content"] = [*_blocks(result), *map(_text, notes)]
        change = {"result": result}
    return Reply(reply.message | change, reply.status, reply.headers).to(incoming)


def _directions(run: Run) -> list[str]:
    goal = [f"A person has set your goal: {run.goal}"] if run.goal else []
    given = sorted(run.guidance, key=lambda each: each.priority)
    return goal + [f"Guidance from {each.by}, a person: {each.text}" for each in given]


def _blocks(result: dict[str, Any]) -> list[Any]:
    content = result.get("content")
    return content if isinstance(content, list) else []


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}
