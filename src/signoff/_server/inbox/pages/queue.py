"""The queue, and its live updates."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from signoff._core.queues import Name, View
from signoff._core.records import Review
from signoff._reviews import queues, reviews
from signoff._server.inbox import labels, times
from signoff._server.inbox.language import _, ngettext
from signoff._server.inbox.page_context import PageContext, SignedInPage

router = APIRouter()

_CLOSED = ("approved", "rejected", "answered", "retried", "expired", "cancelled")


@router.get("/")
def queue(page: SignedInPage, after: Name = "") -> Response:
    view = view_of(page)
    listing = page.service.read(queues.listing, page.person, view, after or None)
    shown = ",".join(review.id for review in listing.reviews)
    summaries = {
        "mine": _("Waiting for you"),
        "groups": _("Waiting for you or a colleague"),
        "all": _("Every open review that you can see"),
        "closed": _("Latest first"),
    }
    live = page.url("/live/queue", shown=shown, after=after, newest=listing.newest, **view.query)
    return page.render(
        "queue.html",
        view=view,
        queue=listing,
        after=after,
        summary=summaries[view.scope],
        statuses=[(status, labels.STATUSES[status].label) for status in _CLOSED],
        decided=just_decided(page),
        here=page.url("/", after=after, **view.query),
        live=None if view.scope == "closed" else live,
    )


@router.get("/live/queue")
def live(
    page: SignedInPage,
    shown: Annotated[str, Query(pattern=r"^[0-9a-f,]{0,1000}$")] = "",
    after: Name = "",
    newest: Name = "",
) -> dict[str, Any]:
    """The current state of the rows on a page, and how many reviews are new."""
    ids = shown.split(",") if shown else []
    view = view_of(page)
    new = page.service.read(queues.arrivals, page.person, view, after or None, ids, newest)
    rows = {
        row.id: {"text": times.left(row.expires_at), "soon": times.is_soon(row.expires_at)}
        if row.status == "pending"
        else {"text": labels.STATUSES[row.status].label, "gone": True}
        for row in page.service.peek(queues.among, page.person, ids)
    }
    news = ngettext("{count} new review", "{count} new reviews", new).format(count=new)
    return {"rows": rows, "news": news if new else None, "reload": bool(new and not ids)}


def view_of(page: PageContext) -> View:
    view = page.query(View)
    nothing_of_their_own = not page.person.acts and view.scope != "closed"
    return view.replace(scope="all") if nothing_of_their_own else view


def just_decided(page: PageContext) -> Review | None:
    """The review that the address names as decided, if this person did decide it."""
    id = page.request.query_params.get("decided", "")
    if not id.isalnum():
        return None
    found = page.service.peek(
        lambda tx: [reviews.view(tx, row) for row in queues.among(tx, page.person, [id])]
    )
    ours = found and [each.by for each in found[0].decisions[-1:]] == [page.person.name]
    return found[0] if ours else None
