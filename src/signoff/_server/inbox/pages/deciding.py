"""What a person sends from a review's page."""

from typing import Any, cast

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._core import digests, reviewing
from signoff._core.errors import Conflict, Denied, Forbidden, Invalid
from signoff._core.records import Action, Review
from signoff._core.translatable import say
from signoff._reviews import decisions, queues
from signoff._server.inbox import edits, refusing, unsent, words
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.pages.queue import view_of
from signoff._server.inbox.pages.review import Mode, fetch, form_for, original, show
from signoff._server.inbox.visit import ByPerson, Visit

router = APIRouter()


@router.post("/reviews/{id}")
def decide(post: unsent.Posted, id: str, do: Mode | None = None) -> Response:
    visit = post.visit
    action, seen = visit.field("action"), visit.field("digest")
    if not post.signed_in:
        return edits.signed_out() if action == "diff" else unsent.hold(visit, id)
    visit.service.peek(access.act_on_review, visit.person, id)
    if action in ("restore", "recall"):
        return _restored(visit, id, do, reopens=action == "restore")
    if not post.trusted and action != "diff":
        stale = fill(
            _(
                "This form is from an earlier session, so nothing was recorded. "
                "Check it and send it again."
            )
        )
        return show(visit, id, do, 403, problem=stale, typed_in=do)
    review = fetch(visit, id)
    mode = None if action == "reject" else "respond" if action == "respond" else do
    form = form_for(review, mode, visit.form) if mode else None
    # Its fields may be of other arguments than these.
    if form and review.digest != seen:
        return _overtaken(visit, review, seen, mode)
    try:
        if form and action == "diff":
            return edits.fragment(_draft(review, mode, form))
        if form and form.reshaped:
            return show(visit, id, mode, typed_in=mode)
        if form and action == "preview":
            draft = None if original(review, mode) is None else _draft(review, mode, form)
            return show(visit, id, mode, draft=draft, typed_in=mode)
        if form and mode == "edit" and (unseen := _unseen(visit, review, form)) is not None:
            return show(visit, id, mode, draft=unseen, confirming=True, typed_in=mode)
        _send(visit, review, action, seen, form)
    except Invalid as error:
        problem = None if form and error.fields else refusing.translated(error)
        return show(visit, id, do, 422, problem=problem, errors=error.fields)
    except Denied as error:
        return show(visit, id, do, 403, problem=refusing.unchanged(error))
    except (Conflict, Forbidden) as error:
        return _overtaken(visit, fetch(visit, id), seen, mode, error)
    return visit.go(_next_page(visit, id))


@router.post("/reviews/{id}/assign")
def assign(visit: ByPerson, id: str) -> Response:
    visit.service.peek(access.act_on_review, visit.person, id)
    try:
        visit.service.write(decisions.assign, id, visit.field("to") or None, visit.person.actor)
    except (Conflict, Invalid) as error:
        return show(visit, id, None, 409, problem=refusing.unchanged(error))
    return visit.go(visit.url(f"/reviews/{id}", said="saved", **view_of(visit).query))


def _send(visit: Visit, review: Review, name: str, seen: str, form: Form | None) -> None:
    if name not in words.ACTIONS:
        raise Invalid(say("The form did not say which answer was meant. Press one of its buttons."))
    action = cast(Action, name)
    answer: dict[str, Any] = {}
    if form and action == "respond":
        answer["result"] = form.value()
    elif form and form.changed and reviewing.lets_run(review.kind, action):
        answer["args"] = form.value()
    by, comment = visit.person.actor, visit.field("comment")
    visit.service.write(
        decisions.decide, review.id, action, by, comment=comment, digest=seen, **answer
    )


def _draft(review: Review, mode: Mode | None, form: Form) -> Markup:
    return edits.draft(original(review, mode), form, review.secrets)


def _unseen(visit: Visit, review: Review, form: Form) -> Markup | None:
    """An edit's changes, unless they are the ones that the person had in view."""
    shown = visit.field("shown")
    changes = edits.diff(review.args, form.value(), review.secrets) if form.changed else Markup()
    if shown == edits.receipt(changes):
        return None
    if changes:  # Nobody is asked to confirm what would then be refused.
        visit.service.peek(decisions.check_edit, review.id, form.value())
    return changes


def _restored(visit: Visit, id: str, mode: Mode | None, reopens: bool) -> Response:
    """The page with what was typed before a reload or a new sign-in. It decides nothing."""
    reopens = reopens and digests.same_call(fetch(visit, id).digest, visit.field("digest"))
    return show(visit, id, mode if reopens else None, typed_in=mode)


def _overtaken(
    visit: Visit, review: Review, seen: str, mode: Mode | None, error: Exception | None = None
) -> Response:
    last = review.decisions[-1] if review.decisions else None
    if (
        error is None
        and last
        and last.by == visit.person.name
        and last.args is not None
        and not digests.same_call(review.digest, seen)
    ):
        # Their own edit, sent twice or from another tab. The page shows what stands.
        change: Markup | None = fill(_("You have already edited this review."))
    elif review.holder and review.digest == seen and isinstance(error, Conflict):
        change = fill(_("The call cannot be retried while its process is alive."))
    else:
        change = refusing.change(review, seen)
    problem = fill(
        _("Your answer was not recorded. {why}"), why=change or refusing.translated(error)
    )
    status = 403 if isinstance(error, Forbidden) else 409
    stays = mode if digests.same_call(review.digest, seen) else None
    return show(visit, review.id, stays, status, problem=problem, typed_in=mode)


def _next_page(visit: Visit, id: str) -> str:
    """The next review that waits for this person, as in any triage, or else their queue."""
    view = view_of(visit)
    around = visit.service.peek(queues.around, visit.person, view.replace(scope="mine"), id)
    following = around.next or around.previous
    return visit.url(f"/reviews/{following}" if following else "/", decided=id, **view.query)
