"""The page behind a personal link. A GET changes nothing, since mail scanners open links."""

from collections.abc import Mapping
from typing import cast

from fastapi import APIRouter, Response
from markupsafe import Markup

from signoff._channels.delivery import links
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.records import Action, Review
from signoff._display.records import masked
from signoff._server.channels import channel_context
from signoff._server.inbox import edits, error_text
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import PageContext, PublicPage
from signoff._server.inbox.pages.review import form_for, hides_something

router = APIRouter()


@router.api_route("/decide/{token}", methods=["GET", "HEAD"])
def opened(page: PublicPage, token: str) -> Response:
    return _show(page, token)


@router.post("/decide/{token}")
def decide(page: PublicPage, token: str) -> Response:
    found, action = _open_link(page, token), cast(Action, page.field("action"))
    form = form_for(found.review, "respond", page.form) if _responds(page, found) else None
    if form and (form.reshaped or page.field("action") == "preview"):
        return _show(page, token)
    if action not in _actions(found):
        return _show(page, token, 409)
    try:
        result = form.value() if form and action == "respond" else None
        comment, shown = page.field("comment"), page.field("digest")
        page.service.write(links.decide, token, action, comment, shown, result)
    except Invalid as error:
        return _show(page, token, 422, error.fields, None if error.fields else error)
    except (Conflict, Forbidden):
        return _show(page, token, 409)
    return page.redirect(page.url(f"/decide/{token}"))


def _open_link(page: PageContext, token: str) -> links.Opened:
    found = page.service.read(links.look, token)
    spec = channel_context(page.request).specs.get(found.channel)
    if not (spec and spec.link_life):  # Turning them off ends those that are out, too.
        raise NotFound("Personal links are turned off.")
    return found


def _actions(found: links.Opened) -> list[Action]:
    """An edit, or a result in place of the tool's own, is for someone who has signed in."""
    if found.used or found.digest != found.review.digest:
        return []
    asks = found.review.kind in ("question", "outcome")
    return [action for action in found.rights.actions if action != "respond" or asks]


def _responds(page: PageContext, found: links.Opened) -> bool:
    chosen = "respond" in (page.request.query_params.get("do"), page.field("action"))
    return "respond" in _actions(found) and (chosen or found.review.kind == "question")


def _unrecorded(page: PageContext, review: Review, status: int) -> Markup | None:
    seen = page.field("digest")
    why = error_text.what_changed(review, seen) if seen and status == 409 else None
    return why and fill(_("Your answer was not recorded. {why}"), why=why)


def _show(
    page: PageContext,
    token: str,
    status: int = 200,
    errors: Mapping[str, str] | None = None,
    problem: Exception | None = None,
) -> Response:
    found = _open_link(page, token)
    real, shown, actions = found.review, masked(found.review), _actions(found)
    if not actions:
        why = error_text.what_changed(real, found.digest) or error_text.obstacle(
            found.rights.obstacle, real
        )
        # A second answer through one link is refused, and must not look as if it had counted.
        recorded = found.used and status == 200
        response = page.render("link_closed.html", status, review=shown, why=why, recorded=recorded)
    else:
        responds = _responds(page, found)
        form = form_for(real, "respond", page.form or None) if responds else None
        response = page.render(
            "link.html",
            status,
            link_holder=found.person,
            review=shown,
            run=masked(found.run),
            actions=actions,
            obstacle=error_text.obstacle(found.rights.obstacle, real),
            edit=edits.diff(real.proposed_args, real.args, real.secrets),
            has_hidden=hides_something([shown.args, shown.result]),
            is_answer=real.tool == FINAL_ANSWER,
            mode="respond" if responds else None,
            here=page.url(f"/decide/{token}"),
            respond_at=page.url(f"/decide/{token}", do="respond"),
            form=form and form.html(errors),
            problem=error_text.translated(problem) if problem else _unrecorded(page, real, status),
            comment=page.field("comment"),
        )
    response.headers.update({"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"})
    return response
