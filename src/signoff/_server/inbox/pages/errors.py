"""The page for a request that went wrong."""

from fastapi import Request, Response

from signoff._core.errors import SignoffError
from signoff._display.translations import N_
from signoff._server.http_errors import StaleForm
from signoff._server.inbox import error_text
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import PageContext

_MESSAGES = {
    403: (N_("This is not open to you"), N_("If you need it, ask an admin.")),
    404: (N_("There is nothing here"), N_("The link may be mistyped, used up or out of date.")),
    409: (N_("That is no longer possible"), N_("Something has changed. Go back and reload.")),
    413: (N_("That is too large"), N_("Go back and shorten it.")),
    429: (N_("Too many tries"), N_("Wait a moment, then try again.")),
    500: (N_("Something went wrong"), N_("The fault is ours, and is in the server’s log.")),
    503: (N_("The store is not answering"), N_("No call starts meanwhile. Try again soon.")),
}
_OTHER = (N_("That did not work"), N_("Go back, check it and try again."))
_STALE = (N_("This form is out of date"), N_("Nothing was changed. Go back, reload and try again."))


def error_page(request: Request, status: int, error: BaseException) -> Response:
    """It reads nothing from the store, which may be what went wrong."""
    page, stale = PageContext(request), isinstance(error, StaleForm)
    title, advice = _STALE if stale else _MESSAGES.get(status, _OTHER)
    # Where the store is, and what the command line could do, are not for every visitor.
    # The title and the advice say all that a limit's own message does for a reader.
    shows_detail = (
        isinstance(error, SignoffError) and not stale and status not in (404, 413, 429, 503)
    )
    detail = error_text.translated(error) if shows_detail else None
    return page.render("error.html", status, title=_(title), advice=_(advice), detail=detail)
