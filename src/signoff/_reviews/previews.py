"""A review's preview after an edit. Only a process that has the tool can make a new one."""

from signoff._core import transitions
from signoff._core.records import EarlierPreview
from signoff._core.state import ReviewRow, RunState
from signoff._store import policies
from signoff._store.transaction import Tx


def earlier(tx: Tx, review: ReviewRow) -> EarlierPreview | None:
    """The last preview of a pending review, if an edit has outdated it and no new one has come."""
    if review.status != "pending" or review.preview is not None or review.proposed_args is None:
        return None
    later = [each.args for each in review.decisions if each.args is not None]
    args, found = review.proposed_args, None
    for event in tx.events.of_step(review.run_id, review.step):
        if event.review_id != review.id:
            continue
        if event.type == "review.decided" and event.data.get("edited") and later:
            args = later.pop(0)
        elif event.type == "review.previewed" and "preview" in event.data:
            shown = policies.masked(tx, review.tool_id, args)
            found = EarlierPreview(text=event.data["preview"], args=shown)
    return found


def renew(tx: Tx, run: RunState, review: ReviewRow) -> None:
    """Have a worker resume the run. It reaches the waiting call, previews it and pauses again."""
    if earlier(tx, review):
        transitions.schedule_resume(run)
