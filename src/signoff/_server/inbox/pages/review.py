"""A review's page, and its live updates."""

from collections.abc import Mapping
from typing import Any, Literal

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._core import digests, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import Review
from signoff._core.secrets import mask
from signoff._display import answers
from signoff._display.diff import same
from signoff._display.records import masked
from signoff._display.shapes import Place
from signoff._display.text import has_hidden
from signoff._history import review_detail
from signoff._reviews import queues, reviews
from signoff._server.inbox import deliveries, edits, error_text, history, markup, references, times
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.page_context import PageContext, SignedInPage
from signoff._server.inbox.pages.queue import just_decided, view_of

router = APIRouter()

Mode = Literal["edit", "respond"]
MAX_BATCH = 100


@router.get("/reviews/{id}")
def review(page: SignedInPage, id: str, do: Mode | None = None) -> Response:
    return show(page, id, do)


@router.get("/live/reviews/{id}")
def live(page: SignedInPage, id: str, digest: str = "", state: str = "") -> dict[str, Any]:
    now = fetch(page, id)
    if _state(now) == state:
        left = {"text": times.left(now.expires_at), "soon": times.is_soon(now.expires_at)}
        return {"left": left}
    change = error_text.what_changed(now, digest)
    return {
        "news": change.striptags() if change else _("This review has news."),
        "stale": bool(change),
    }


def fetch(page: PageContext, id: str) -> Review:
    page.service.peek(access.see_review, page.person, id)
    return page.service.read(reviews.get, id)


def form_for(review: Review, mode: Mode, posted: Mapping[str, Any] | None = None) -> Form | None:
    """None if there is nothing to fill in, as the tool returns nothing."""
    if mode == "edit":
        return Form(review.parameters, review.args, secrets=review.secrets, posted=posted)
    if review.kind == "question":
        return Form(review.parameters, posted=posted, label=_("Your answer"))
    if answers.is_nothing(review.returns):
        return None
    start, place = answers.to_correct(review), Place(review.returns)
    # Where the tool can return None, a field that is left blank says that.
    given = () if start is None and (place.open or not place.nullable) else (start,)
    is_text = review.tool == FINAL_ANSWER and isinstance(start, str)
    label = _("Answer") if is_text else _("Result")
    return Form(
        review.returns,
        *given,
        secrets=review.secrets,
        posted=posted,
        label=label,
        any_type=not is_text,
    )


def show(
    page: PageContext,
    id: str,
    mode: Mode | None = None,
    status: int = 200,
    *,
    problem: Markup | None = None,
    errors: Mapping[str, str] | None = None,
    draft: Markup | None = None,
    confirming: bool = False,
    typed_in: Mode | None = None,
    question: str = "",
    question_error: Markup | None = None,
) -> Response:
    """A `draft` is shown first on the page. `typed_in` is the mode of the form that was posted."""
    person, view = page.person, view_of(page)
    found, around, waiting, similar = page.service.read(
        lambda tx: (
            review_detail.of_review(tx, person, id),
            queues.around(tx, person, view, id),
            queues.waiting(tx, person),
            queues.similar(tx, person, id, MAX_BATCH - 1),
        )
    )
    real, rights = found.review, found.rights
    mode = _allowed(real, rights, "respond" if real.kind == "question" else mode)
    # An edit of earlier arguments must not be shown as an edit of the current ones.
    fits = digests.same_call(real.digest, page.field("digest"))
    form = form_for(real, mode, page.form if fits else None) if mode else None
    unsent = (
        None
        if not typed_in or (fits and mode == typed_in)
        else _unsent_changes(page, real, typed_in)
    )
    may_resume = fits and typed_in and _allowed(real, rights, typed_in)
    own_comments = [each.comment for each in real.decisions if each.by == person.name]
    comment = page.field("comment")
    shown, run = masked(real), masked(found.run)
    watch = page.url(f"/live/reviews/{id}", digest=real.digest, state=_state(real))
    return page.render(
        "review/page.html",
        status,
        review=shown,
        run=run,
        window=found.window,
        step=next(step for step in run.steps if step.number == real.step),
        references=references.of(shown.args, [s for s in run.steps if s.number < real.step]),
        history_entries=deliveries.add_to_history(history.of_review(found.events), page, id),
        actions=rights.actions,
        may_edit=rights.edits,
        obstacle=error_text.obstacle(rights.obstacle, real),
        waiting_for=found.waiting_for,
        candidates=found.candidates,
        unstaffed=found.unstaffed,
        edit=edits.diff(real.proposed_args, real.args, real.secrets),
        has_hidden=hides_something([shown.args, shown.result]),
        is_answer=real.tool == FINAL_ANSWER,
        mode=mode,
        form=form and form.html(errors),
        respond_at=page.url(f"/reviews/{id}", do="respond", **view.query),
        draft=draft,
        changes_fingerprint=edits.fingerprint(draft),
        confirming=confirming,
        retype=form and form.has_new_secret,
        unsent=unsent,
        resume_at=may_resume and page.url(f"/reviews/{id}", do=typed_in, **view.query),
        problem=problem,
        comment="" if comment in own_comments[-1:] else comment,
        question=question,
        question_error=question_error,
        view=view,
        around=around,
        waiting=waiting,
        similar=len(similar) if "approve" in rights.actions else 0,
        decided=just_decided(page),
        here=page.url(f"/reviews/{id}", do=mode, **view.query),
        cancel_at=page.url(f"/reviews/{id}", **view.query),
        live=watch if real.status == "pending" else None,
    )


def original(review: Review, mode: Mode | None) -> Any:
    """The value that the form's value replaces."""
    return review.args if mode == "edit" else answers.to_correct(review)


def _allowed(review: Review, rights: review_detail.Rights, mode: Mode | None) -> Mode | None:
    if mode == "edit" and (review.tool, review.kind) == (FINAL_ANSWER, "verification"):
        mode = "respond"  # An answer that is edited is replaced.
    return mode if (rights.edits if mode == "edit" else mode in rights.actions) else None


def _unsent_changes(page: PageContext, review: Review, mode: Mode) -> Markup | None:
    """What a person typed, read against the arguments that they saw. None if it was recorded."""
    seen = digests.split(page.field("digest")).call
    versions = [review.proposed_args, *(each.args for each in review.decisions if each.args)]
    args = next((each for each in versions if values.digest(review.tool, each) == seen), None)
    then = review.model_copy(update={"args": args})
    if args is None or (form := form_for(then, mode, page.form)) is None or not form.changed:
        return None
    own = [each for each in review.decisions if each.by == page.person.name]
    if any(same(each.args if mode == "edit" else each.result, form.as_typed) for each in own):
        return None
    if form.has_json and review.secrets and isinstance(form.as_typed, str):
        return None  # JSON that cannot be read cannot be masked.
    if (before := original(then, mode)) is None:
        return markup.value(mask(form.as_typed, review.secrets))
    return edits.diff(before, form.as_typed, review.secrets)


def _state(review: Review) -> str:
    parts = {"status", "digest", "stage", "preview", "assignee", "escalated", "holder"}
    return values.fingerprint(review.model_dump(include=parts), len(review.decisions))[:12]


def hides_something(shown: Any) -> bool:
    if isinstance(shown, dict):
        return hides_something([*shown, *shown.values()])
    if isinstance(shown, list):
        return any(map(hides_something, shown))
    # A carriage return is marked too, but at the end of a line it is no cause for alarm.
    return isinstance(shown, str) and has_hidden(shown.replace("\r\n", "\n"))
