"""The audit log: searching it, and checking that it is whole."""

from datetime import timedelta

from fastapi import APIRouter, Response

from signoff._audit import trail
from signoff._core.queues import EventsView
from signoff._core.records import Verification
from signoff._runs import run_detail
from signoff._server.inbox import refusing, times
from signoff._server.inbox.visit import ByOverseer, Visit

router = APIRouter()


@router.get("/audit")
def log(visit: ByOverseer) -> Response:
    return _show(visit, visit.query(EventsView))


@router.post("/audit")
def verify(visit: ByOverseer) -> Response:
    """A POST, though it changes nothing: it reads every event, which no prefetch should set off."""
    view = visit.query(EventsView)
    return _show(visit, view, visit.service.peek(trail.verify, view.run))


def _show(visit: Visit, view: EventsView, verified: Verification | None = None) -> Response:
    since = times.start_of(view.since) if view.since else None
    until = times.start_of(view.until + timedelta(days=1)) if view.until else None
    events, more = visit.service.read(run_detail.events, view, since, until)
    problems = map(refusing.translated, verified.problems[:100] if verified else ())
    return visit.page(
        "audit.html", view=view, events=events, more=more, verified=verified, problems=problems
    )
