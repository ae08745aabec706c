"""Handles the forms on a review's page: decisions, edits and assignments."""

from typing import Any, cast

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._core import digests, reviewing
from signoff._core.errors import Conflict, Denied, Forbidden, Invalid
from signoff._core.records import Action, Review
from signoff._core.translatable import say
from signoff._reviews import decisions, queues
from signoff._server.inbox import edits, error_text, expired_sessions, labels
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import PageContext, SignedInPage
from signoff._server.inbox.pages.queue import view_of
from signoff._server.inbox.pages.review import Mode, fetch, form_for, original, show

router = APIRouter()


@router.post("/reviews/{id}")
def decide(post: expired_sessions.Posted, id: str, do: Mode | None = None) -> Response:
    page = post.page
    action, seen = page.field("action"), page.field("digest")
    if not post.signed_in:
        return edits.signed_out() if action == "diff" else expired_sessions.sign_in_page(page, id)
    page.service.peek(access.act_on_review, page.person, id)
    if action in ("restore", "recall"):
        return _show_restored(page, id, do, reopens=action == "restore")
    if not post.trusted and action != "diff":
        stale = fill(
            _(
                "This form is from an earlier session, so nothing was recorded. "
                "Check it and send it again."
            )
        )
        return show(page, id, do, 403, problem=stale, typed_in=do)
    review = fetch(page, id)
    mode = None if action == "reject" else "respond" if action == "respond" else do
    form = form_for(review, mode, page.form) if mode else None
    # The posted fields may belong to arguments that have since been edited.
    if form and review.digest != seen:
        return _show_conflict(page, review, seen, mode)
    try:
        if form and action == "diff":
            return edits.fragment(_draft(review, mode, form))
        if form and form.reshaped:
            return show(page, id, mode, typed_in=mode)
        if form and action == "preview":
            draft = None if original(review, mode) is None else _draft(review, mode, form)
            return show(page, id, mode, draft=draft, typed_in=mode)
        if form and mode == "edit" and (unseen := _unseen_changes(page, review, form)) is not None:
            return show(page, id, mode, draft=unseen, confirming=True, typed_in=mode)
        _send(page, review, action, seen, form)
    except Invalid as error:
        problem = None if form and error.fields else error_text.translated(error)
        return show(page, id, do, 422, problem=problem, errors=error.fields)
    except Denied as error:
        return show(page, id, do, 403, problem=error_text.nothing_changed(error))
    except (Conflict, Forbidden) as error:
        return _show_conflict(page, fetch(page, id), seen, mode, error)
    return page.redirect(_next_page(page, id))


@router.post("/reviews/{id}/assign")
def assign(page: SignedInPage, id: str) -> Response:
    page.service.peek(access.act_on_review, page.person, id)
    try:
        page.service.write(decisions.assign, id, page.field("to") or None, page.person.actor)
    except (Conflict, Invalid) as error:
        return show(page, id, None, 409, problem=error_text.nothing_changed(error))
    return page.redirect(page.url(f"/reviews/{id}", said="saved", **view_of(page).query))


def _send(page: PageContext, review: Review, name: str, seen: str, form: Form | None) -> None:
    if name not in labels.ACTIONS:
        raise Invalid(say("The form did not say which answer was meant. Press one of its buttons."))
    action = cast(Action, name)
    answer: dict[str, Any] = {}
    if form and action == "respond":
        answer["result"] = form.value()
    elif form and form.changed and reviewing.lets_run(review.kind, action):
        answer["args"] = form.value()
    by, comment = page.person.actor, page.field("comment")
    page.service.write(
        decisions.decide, review.id, action, by, comment=comment, digest=seen, **answer
    )


def _draft(review: Review, mode: Mode | None, form: Form) -> Markup:
    return edits.draft(original(review, mode), form, review.secrets)


def _unseen_changes(page: PageContext, review: Review, form: Form) -> Markup | None:
    """An edit's changes, unless they are the ones that the person had in view."""
    shown = page.field("shown")
    changes = edits.diff(review.args, form.value(), review.secrets) if form.changed else Markup()
    if shown == edits.fingerprint(changes):
        return None
    if changes:  # Nobody is asked to confirm what would then be refused.
        page.service.peek(decisions.check_edit, review.id, form.value())
    return changes


def _show_restored(page: PageContext, id: str, mode: Mode | None, reopens: bool) -> Response:
    """The page with what was typed before a reload or a new sign-in. It decides nothing."""
    reopens = reopens and digests.same_call(fetch(page, id).digest, page.field("digest"))
    return show(page, id, mode if reopens else None, typed_in=mode)


def _show_conflict(
    page: PageContext, review: Review, seen: str, mode: Mode | None, error: Exception | None = None
) -> Response:
    last = review.decisions[-1] if review.decisions else None
    if (
        error is None
        and last
        and last.by == page.person.name
        and last.args is not None
        and not digests.same_call(review.digest, seen)
    ):
        # Their own edit, sent twice or from another tab. The page shows the result.
        change: Markup | None = fill(_("You have already edited this review."))
    elif review.holder and review.digest == seen and isinstance(error, Conflict):
        change = fill(_("The call cannot be retried while its process is alive."))
    else:
        change = error_text.what_changed(review, seen)
    problem = fill(
        _("Your answer was not recorded. {why}"), why=change or error_text.translated(error)
    )
    status = 403 if isinstance(error, Forbidden) else 409
    stays = mode if digests.same_call(review.digest, seen) else None
    return show(page, review.id, stays, status, problem=problem, typed_in=mode)


def _next_page(page: PageContext, id: str) -> str:
    """The next review that waits for this person, or else their queue."""
    view = view_of(page)
    around = page.service.peek(queues.around, page.person, view.replace(scope="mine"), id)
    following = around.next or around.previous
    return page.url(f"/reviews/{following}" if following else "/", decided=id, **view.query)
