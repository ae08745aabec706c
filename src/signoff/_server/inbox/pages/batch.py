"""One answer to many reviews, each shown whole before it is given."""

from typing import TYPE_CHECKING, Annotated, NamedTuple, cast

from fastapi import APIRouter, Query, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._client import batches
from signoff._core.batches import BatchAction, Item, Outcome
from signoff._core.people import Caller
from signoff._core.queues import Name
from signoff._core.records import Review
from signoff._display.records import masked
from signoff._history import review_detail
from signoff._reviews import queues, reviews
from signoff._server.api.caller_backend import CallerBackend
from signoff._server.inbox import edits, error_text, labels
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import SignedInPage
from signoff._server.inbox.pages.review import MAX_BATCH, hides_something

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

router = APIRouter()


class Shown(NamedTuple):
    review: Review
    obstacle: Markup | None
    edit: Markup | None
    has_hidden: bool


class Result(NamedTuple):
    id: str
    review: Review | None
    problem: Markup | None


@router.get("/batch")
def choose(
    page: SignedInPage,
    id: Annotated[list[Name], Query(default_factory=list, max_length=MAX_BATCH)],
    like: Name = "",
) -> Response:
    if like:
        page.service.peek(access.see_review, page.person, like)
        id = [like, *page.service.read(queues.similar, page.person, like, MAX_BATCH - 1)]
    return page.render("batch.html", items=page.service.read(_shown, page.person, id), comment="")


@router.post("/batch/again")
def choose_again(page: SignedInPage) -> Response:
    """Show the reviews that had changed. It is a POST to keep the comment out of the address."""
    ids = [id for id in map(str, page.form.getlist("id")[:MAX_BATCH]) if id.isalnum()]
    items = page.service.read(_shown, page.person, ids)
    return page.render("batch.html", items=items, comment=page.field("comment"))


@router.post("/batch")
def decide(page: SignedInPage) -> Response:
    access.require(page.person, "reviewer", "admin")
    ticked = dict(str(each).partition(":")[::2] for each in page.form.getlist("item"))
    if not ticked:
        return page.render("batch.html", 422, items=[])
    items = [Item(id=id, digest=digest) for id, digest in ticked.items()]
    action, comment = cast(BatchAction, page.field("action")), page.field("comment")
    backend = CallerBackend(page.service, page.person)
    outcomes = batches.decide(backend.decide, action, items, page.person.actor, comment)
    refused = [each.id for each in outcomes if each.error and each.id.isalnum()]
    now = {each.review.id: each for each in page.service.peek(_shown, page.person, refused)}
    results = [_result(each, now.get(each.id), ticked[each.id]) for each in outcomes]
    again = [id for id, each in now.items() if not each.obstacle]
    return page.render("batch_done.html", outcomes=results, again=again, comment=comment)


def _shown(tx: "Tx", caller: Caller, ids: list[str]) -> list[Shown]:
    shown = []
    for row in queues.among(tx, caller, ids):
        review, code = reviews.view(tx, row), review_detail.rights(tx, caller, row).obstacle
        obstacle = error_text.obstacle(code, review)
        if review.status != "pending":
            obstacle = labels.how_it_closed(review)
        elif review.kind in ("question", "outcome"):
            obstacle = fill(_("This needs an answer of its own."))
        safe, edit = masked(review), edits.diff(review.proposed_args, review.args, review.secrets)
        shown.append(Shown(safe, obstacle, edit, hides_something([safe.args, safe.result])))
    return shown


def _result(outcome: Outcome, now: Shown | None, seen: str) -> Result:
    if outcome.review:
        return Result(outcome.id, masked(outcome.review), None)
    why = now and (error_text.what_changed(now.review, seen) or now.obstacle)
    return Result(outcome.id, now and now.review, why or error_text.translated(outcome.message))
