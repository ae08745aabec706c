"""Adding a tool's preview to a review. It may be costly, so it is made only once there is one."""

from collections.abc import Mapping
from contextlib import suppress

from signoff._backends.protocol import Backend
from signoff._core.calls import Call
from signoff._core.errors import SignoffError
from signoff._core.records import Review
from signoff._tools.tool import Tool


def add_to_call(backend: Backend, tool: Tool, call: Call) -> Call:
    if call.review is None or (review := _add(backend, tool, call.review)) is call.review:
        return call
    return call.model_copy(update={"review": review})


def renew_after_edit(backend: Backend, tools: Mapping[str, Tool], review: Review) -> Review:
    """If the reviewer's process has the tool, the next approver need not wait for the agent."""
    tool = tools.get(review.tool)
    if tool and review.earlier_preview and tool.spec.parameters == review.parameters:
        with suppress(SignoffError):  # A reviewer's token may edit, but may not add a preview.
            return _add(backend, tool, review)
    return review


def _add(backend: Backend, tool: Tool, review: Review) -> Review:
    if review.status != "pending" or review.preview is not None:
        return review
    if (preview := tool.preview(review.args)) is None:
        return review
    backend.add_preview(review.id, review.digest, preview)
    return review.model_copy(update={"preview": preview, "earlier_preview": None})
