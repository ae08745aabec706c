"""The list of runs, a run's page, and steering."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from markupsafe import Markup

from signoff._accounts import access
from signoff._core.errors import Conflict, Denied, Invalid
from signoff._core.queues import Cursor, Name, RunsView
from signoff._core.records import Record, Run
from signoff._core.translatable import say
from signoff._display.records import masked
from signoff._history import run_detail
from signoff._runs import holds, rewinding, steering, steering_forms
from signoff._server.http_errors import status_of
from signoff._server.inbox import edits, error_text, history
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.page_context import AdminPage, PageContext, SignedInPage
from signoff._server.inbox.rewind_form import RewindForm

router = APIRouter()

_HOLD_ACTIONS = {"hold": holds.hold, "release": holds.release, "cancel": holds.cancel}
_PRIORITIES = {"normal": 0, "high": 10}


class RunQuery(Record):
    """The query string of a run's page."""

    do: steering_forms.Steering | None = None
    step: Cursor = 1
    tool: Name | None = None
    before: Cursor | None = None


class ImageQuery(Record):
    step: Cursor = 1
    image: Cursor = 1
    review: str | None = None
    """The review on whose page a later turn's image is shown."""


async def _query(page: SignedInPage) -> RunQuery:
    return page.query(RunQuery)


Query = Annotated[RunQuery, Depends(_query)]


@router.get("/runs")
def runs(page: SignedInPage) -> Response:
    return _list(page, page.query(RunsView))


@router.post("/runs")
def hold_or_release_agent(page: AdminPage) -> Response:
    agent, by, text = page.field("agent"), page.person.actor, page.field("words")
    try:
        if page.field("action") == "hold":
            page.service.write(holds.hold_agent, agent, by, text)
        else:
            page.service.write(steering_forms.release_agent, agent, page.field("seen"), by, text)
    except Conflict as error:
        return _list(page, RunsView(agent=agent), 409, error_text.nothing_changed(error))
    return page.redirect(page.url("/runs", agent=agent, said="saved"))


@router.get("/runs/{id:path}")
def run(page: SignedInPage, id: str, query: Query) -> Response:
    return _show(page, id, query)


@router.get("/live/runs/{id:path}")
def live(page: SignedInPage, id: str, version: int = 0) -> dict[str, Any]:
    changed = page.service.read(run_detail.change_count, page.person, id) != version
    return {"news": _("This run has news.") if changed else None}


@router.get("/images/runs/{id:path}")
def image(page: SignedInPage, id: str) -> Response:
    query, read = page.query(ImageQuery), page.service.read
    if query.review:
        found = read(run_detail.later_image, page.person, query.review, id, query.image)
    else:
        found = read(run_detail.image, page.person, id, query.step, query.image)
    return Response(found.data, media_type=found.media_type)


@router.post("/runs/{id:path}")
def steer(page: SignedInPage, id: str, query: Query) -> Response:
    page.service.peek(access.steer_run, page.person, id)
    if query.do is None:
        raise Invalid(say("The form did not say what to do. Press one of its buttons."))
    if query.do in ("guide", "goal") and not page.field("words"):
        return _show(page, id, query, 422, fill(_("Write what the agent should do.")))
    try:
        form = RewindForm(page, id, query.step, query.tool) if query.do == "rewind" else None
        if form and page.field("action") == "diff":
            return edits.fragment(form.draft())
        if form and (form.is_unfinished or page.field("action") != "rewind"):
            return _show(page, id, query)
        operation = _operation(page, id, query, form)
        after = page.service.write(
            steering_forms.steer, id, query.do, page.field("seen"), operation
        )
    except Invalid as error:
        problem = None if error.fields else error_text.nothing_changed(error)
        return _show(page, id, query, 422, problem, error.fields)
    except (Conflict, Denied) as error:
        warned = isinstance(error, steering_forms.Stale)
        return _show(
            page, id, query, status_of(error), error_text.nothing_changed(error), warned=warned
        )
    if query.do == "release" and after.status == "held":  # Its page says what holds it.
        return page.redirect(page.run_url(id, said="saved"))
    retried = query.do == "release" and page.field("action") == "retry"
    return page.redirect(page.run_url(id, said="retried" if retried else query.do))


def _operation(
    page: PageContext, id: str, query: RunQuery, form: RewindForm | None
) -> Callable[..., Run]:
    by, text = page.person.actor, page.field("words")
    if form:
        tool, args = form.replacement()
        return partial(
            rewinding.rewind, id=id, by=by, step=query.step, tool=tool, args=args, comment=text
        )
    if query.do == "guide":
        priority, all = _PRIORITIES.get(page.field("priority"), 0), bool(page.field("broadcast"))
        return partial(steering.guide, id=id, by=by, text=text, priority=priority, broadcast=all)
    if query.do == "goal":
        return partial(steering.set_goal, id=id, by=by, goal=text)
    return partial(_HOLD_ACTIONS[str(query.do)], id=id, by=by, comment=text)


def _list(
    page: PageContext, view: RunsView, status: int = 200, problem: Markup | None = None
) -> Response:
    found, more = page.service.read(run_detail.runs, page.person, view)
    held = page.service.peek(run_detail.agent_hold, view.agent) if view.agent else holds.Holds()
    return page.render(
        "runs.html", status, view=view, runs=found, more=more, holds=held, problem=problem
    )


def _show(
    page: PageContext,
    id: str,
    query: RunQuery,
    status: int = 200,
    problem: Markup | None = None,
    errors: Mapping[str, str] | None = None,
    warned: bool = False,
) -> Response:
    """Render a run. A form shown again keeps its old digest until the person is `warned`."""
    # Read the digest before the run, so that it covers no change that the page does not show.
    page.service.peek(access.see_run, page.person, id)
    held = page.service.read(holds.holds, id)
    do = query.do
    seen = page.service.peek(lambda tx: steering_forms.digest(tx, id, do)) if do else ""
    found = page.service.read(run_detail.of_run, page.person, id, query.before)
    run = masked(found.run)
    steers = page.person.acts and run.status != "cancelled"
    rewinds, is_open = steers and found.can_rewind, steers and run.status != "finished"
    takes_goal = is_open and found.takes_goal
    offered = {"rewind": rewinds, "goal": takes_goal, "guide": is_open, "cancel": is_open}
    panel = query.do if offered.get(str(query.do)) else None
    rewind: dict[str, Any] = {}
    if panel == "rewind":
        try:
            form = RewindForm(page, id, query.step, query.tool)
        except (Conflict, Invalid) as error:
            status = status_of(error)
            panel, problem = None, problem or error_text.translated(error)
        else:
            rewind = form.for_page(errors)
            rewind["unseen"] = form.switched and page.field("action") == "rewind"
    return page.render(
        "run/page.html",
        status,
        run=run,
        window=found.window,
        tree=found.tree,
        holds=held,
        pending=[masked(review) for review in found.pending],
        hidden=found.hidden,
        history_entries=[history.entry(event) for event in found.events],
        steers=steers,
        rewinds=rewinds,
        takes_goal=takes_goal,
        is_code=found.is_code,
        panel=panel,
        problem=problem,
        seen=seen if warned else page.field("seen") or seen,
        seen_hold=steering_forms.hold_digest(held),
        here=page.run_url(id),
        live=page.run_url(id, "/live", version=found.change_count),
        **rewind,
    )
