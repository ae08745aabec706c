"""The audit log: searching it, and checking that it is whole."""

from datetime import timedelta

from fastapi import APIRouter, Response

from signoff._audit import trail
from signoff._core.queues import EventsView
from signoff._core.records import Verification
from signoff._history import run_detail
from signoff._server.inbox import error_text, times
from signoff._server.inbox.page_context import OverseerPage, PageContext

router = APIRouter()


@router.get("/audit")
def log(page: OverseerPage) -> Response:
    return _show(page, page.query(EventsView))


@router.post("/audit")
def verify(page: OverseerPage) -> Response:
    """A POST, though it changes nothing: it reads every event, which no prefetch should set off."""
    view = page.query(EventsView)
    return _show(page, view, page.service.peek(trail.verify, view.run))


def _show(page: PageContext, view: EventsView, verified: Verification | None = None) -> Response:
    since = times.start_of(view.since) if view.since else None
    until = times.start_of(view.until + timedelta(days=1)) if view.until else None
    events, more = page.service.read(run_detail.events, view, since, until)
    problems = map(error_text.translated, verified.problems[:100] if verified else ())
    return page.render(
        "audit.html", view=view, events=events, more=more, verified=verified, problems=problems
    )
