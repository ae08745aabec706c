"""Asking the agent, from a review's page."""

from contextlib import suppress

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._backends.answers import wait_for_answer
from signoff._core.errors import Invalid, Unavailable
from signoff._reviews import exchanges
from signoff._server.api.scope import CallerBackend
from signoff._server.inbox import refusing
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.pages.queue import view_of
from signoff._server.inbox.pages.review import fetch, show
from signoff._server.inbox.visit import ByPerson, Visit

router = APIRouter()

_PATIENCE = 15  # Seconds that a browser without scripts waits, to come back with the answer.


@router.post("/reviews/{id}/ask")
def ask(visit: ByPerson, id: str, part: bool = False) -> Response:
    """With `part` the answer is the talk alone, so that a script can leave an edit in place."""
    visit.service.peek(access.act_on_review, visit.person, id)
    question = visit.field("question")
    try:
        place = visit.service.write(exchanges.ask, id, question, visit.person.actor)
    except (Invalid, Unavailable) as error:
        status, why = _refusal(question, error)
        if part:
            return _talk(visit, id, status, why)
        return show(visit, id, None, status, question=question, unasked=why)
    if part:
        return _talk(visit, id)
    with suppress(Unavailable):
        wait_for_answer(CallerBackend(visit.service, visit.person), id, place, _PATIENCE)
    return visit.go(visit.url(f"/reviews/{id}", **view_of(visit).query) + "#chat")


@router.get("/live/reviews/{id}/talk")
def talk(visit: ByPerson, id: str) -> Response:
    return _talk(visit, id)


def _refusal(question: str, error: Exception) -> tuple[int, Markup]:
    if isinstance(error, Unavailable):
        return 503, fill(_("The agent cannot answer now, as no worker is running for it."))
    return 422, refusing.translated(error) if question else fill(_("Write a question first."))


def _talk(visit: Visit, id: str, status: int = 200, why: Markup | None = None) -> Response:
    return visit.page("review/talk.html", status, review=fetch(visit, id), unasked=why)
