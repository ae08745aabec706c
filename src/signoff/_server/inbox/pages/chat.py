"""Asking the agent, from a review's page."""

from contextlib import suppress

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._backends.answers import wait_for_answer
from signoff._core.errors import Invalid, Unavailable
from signoff._runs import exchanges
from signoff._server.api.caller_backend import CallerBackend
from signoff._server.inbox import error_text
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import PageContext, SignedInPage
from signoff._server.inbox.pages.queue import view_of
from signoff._server.inbox.pages.review import fetch, show

router = APIRouter()

_WAIT_SECONDS = 15  # Seconds that a browser without scripts waits, to come back with the answer.


@router.post("/reviews/{id}/ask")
def ask(page: SignedInPage, id: str, part: bool = False) -> Response:
    """With `part` only the questions and answers come back, so an edit on the page stays."""
    page.service.peek(access.act_on_review, page.person, id)
    question = page.field("question")
    try:
        place = page.service.write(exchanges.ask, id, question, page.person.actor)
    except (Invalid, Unavailable) as error:
        status, why = _refusal(question, error)
        if part:
            return _render_exchanges(page, id, status, why)
        return show(page, id, None, status, question=question, question_error=why)
    if part:
        return _render_exchanges(page, id)
    with suppress(Unavailable):
        wait_for_answer(CallerBackend(page.service, page.person), id, place, _WAIT_SECONDS)
    return page.redirect(page.url(f"/reviews/{id}", **view_of(page).query) + "#chat")


@router.get("/live/reviews/{id}/talk")
def show_exchanges(page: SignedInPage, id: str) -> Response:
    return _render_exchanges(page, id)


def _refusal(question: str, error: Exception) -> tuple[int, Markup]:
    if isinstance(error, Unavailable):
        return 503, fill(_("The agent cannot answer now, as no worker is running for it."))
    return 422, error_text.translated(error) if question else fill(_("Write a question first."))


def _render_exchanges(
    page: PageContext, id: str, status: int = 200, why: Markup | None = None
) -> Response:
    return page.render("review/exchanges.html", status, review=fetch(page, id), question_error=why)
