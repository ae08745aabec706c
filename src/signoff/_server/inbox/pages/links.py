"""The page behind a personal link. Opening it changes nothing, so a mail scanner may."""

from collections.abc import Mapping
from typing import cast

from fastapi import APIRouter, Response

from signoff._channels.delivery import links
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Conflict, Forbidden, Invalid, NotFound
from signoff._core.records import Action
from signoff._display.records import masked
from signoff._server.channels import hub_of
from signoff._server.inbox import edits, refusing
from signoff._server.inbox.pages.review import form_for, hides_something
from signoff._server.inbox.visit import ByAnyone, Visit

router = APIRouter()


@router.api_route("/decide/{token}", methods=["GET", "HEAD"])
def opened(visit: ByAnyone, token: str) -> Response:
    return _show(visit, token)


@router.post("/decide/{token}")
def decide(visit: ByAnyone, token: str) -> Response:
    found, action = _look(visit, token), cast(Action, visit.field("action"))
    form = form_for(found.review, "respond", visit.form) if _responds(visit, found) else None
    if form and (form.reshaped or visit.field("action") == "preview"):
        return _show(visit, token)
    if action not in _actions(found):
        return _show(visit, token, 409)
    try:
        result = form.value() if form and action == "respond" else None
        visit.service.write(links.decide, token, action, visit.field("comment"), result)
    except Invalid as error:
        return _show(visit, token, 422, error.fields, None if error.fields else error)
    except (Conflict, Forbidden):
        return _show(visit, token, 409)
    return visit.go(visit.url(f"/decide/{token}"))


def _look(visit: Visit, token: str) -> links.Opened:
    found = visit.service.read(links.look, token)
    outlet = hub_of(visit.request).outlets.get(found.channel)
    if not (outlet and outlet.link_life):  # Turning them off ends those that are out, too.
        raise NotFound("Personal links are turned off.")
    return found


def _actions(found: links.Opened) -> list[Action]:
    """An edit, or a result in place of the tool's own, is for someone who has signed in."""
    if found.used or found.digest != found.review.digest:
        return []
    asks = found.review.kind in ("question", "outcome")
    return [action for action in found.rights.actions if action != "respond" or asks]


def _responds(visit: Visit, found: links.Opened) -> bool:
    chosen = "respond" in (visit.request.query_params.get("do"), visit.field("action"))
    return "respond" in _actions(found) and (chosen or found.review.kind == "question")


def _show(
    visit: Visit,
    token: str,
    status: int = 200,
    errors: Mapping[str, str] | None = None,
    problem: Exception | None = None,
) -> Response:
    found = _look(visit, token)
    real, shown, actions = found.review, masked(found.review), _actions(found)
    if not actions:
        why = refusing.change(real, found.digest) or refusing.obstacle(found.rights.obstacle, real)
        # A second answer through one link is refused, and must not look as if it had counted.
        recorded = found.used and status == 200
        response = visit.page("link_over.html", status, review=shown, why=why, recorded=recorded)
    else:
        responds = _responds(visit, found)
        form = form_for(real, "respond", visit.form or None) if responds else None
        response = visit.page(
            "link.html",
            status,
            link_holder=found.person,
            review=shown,
            run=masked(found.run),
            actions=actions,
            obstacle=refusing.obstacle(found.rights.obstacle, real),
            edit=edits.diff(real.proposed_args, real.args, real.secrets),
            has_hidden=hides_something([shown.args, shown.result]),
            is_answer=real.tool == FINAL_ANSWER,
            mode="respond" if responds else None,
            here=visit.url(f"/decide/{token}"),
            respond_at=visit.url(f"/decide/{token}", do="respond"),
            form=form and form.html(errors),
            problem=problem and refusing.translated(problem),
            comment=visit.field("comment"),
        )
    response.headers.update({"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"})
    return response
