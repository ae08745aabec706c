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
from signoff._runs import holds, rewinding, run_detail, staleness, steering
from signoff._server.inbox import edits, history, refusing
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.rewind_form import RewindForm
from signoff._server.inbox.visit import ByAdmin, ByPerson, Visit
from signoff._server.refusals import status_of

router = APIRouter()

_BRAKES = {"hold": holds.hold, "release": holds.release, "cancel": holds.cancel}
_PRIORITIES = {"normal": 0, "high": 10}


class Intent(Record):
    """What the address of a run's page asks for."""

    do: staleness.Steering | None = None
    step: Cursor = 1
    tool: Name | None = None
    before: Cursor | None = None


async def _intent(visit: ByPerson) -> Intent:
    return visit.query(Intent)


Asked = Annotated[Intent, Depends(_intent)]


@router.get("/runs")
def runs(visit: ByPerson) -> Response:
    return _list(visit, visit.query(RunsView))


@router.post("/runs")
def brake_agent(visit: ByAdmin) -> Response:
    agent, by, words = visit.field("agent"), visit.person.actor, visit.field("words")
    try:
        if visit.field("action") == "hold":
            visit.service.write(holds.hold_agent, agent, by, words)
        else:
            visit.service.write(staleness.release_agent, agent, visit.field("seen"), by, words)
    except Conflict as error:
        return _list(visit, RunsView(agent=agent), 409, refusing.unchanged(error))
    return visit.go(visit.url("/runs", agent=agent, said="saved"))


@router.get("/runs/{id:path}")
def run(visit: ByPerson, id: str, intent: Asked) -> Response:
    return _show(visit, id, intent)


@router.get("/live/runs/{id:path}")
def live(visit: ByPerson, id: str, pulse: int = 0) -> dict[str, Any]:
    moved = visit.service.read(run_detail.pulse, visit.person, id) != pulse
    return {"news": _("This run has news.") if moved else None}


@router.post("/runs/{id:path}")
def steer(visit: ByPerson, id: str, intent: Asked) -> Response:
    visit.service.peek(access.steer_run, visit.person, id)
    if intent.do is None:
        raise Invalid(say("The form did not say what to do. Press one of its buttons."))
    if intent.do in ("guide", "goal") and not visit.field("words"):
        return _show(visit, id, intent, 422, fill(_("Write what the agent should do.")))
    try:
        form = RewindForm(visit, id, intent.step, intent.tool) if intent.do == "rewind" else None
        if form and visit.field("action") == "diff":
            return edits.fragment(form.draft())
        if form and (form.is_unfinished or visit.field("action") != "rewind"):
            return _show(visit, id, intent)
        operation = _operation(visit, id, intent, form)
        after = visit.service.write(staleness.steer, id, intent.do, visit.field("seen"), operation)
    except Invalid as error:
        problem = None if error.fields else refusing.unchanged(error)
        return _show(visit, id, intent, 422, problem, error.fields)
    except (Conflict, Denied) as error:
        warned = isinstance(error, staleness.Stale)
        return _show(visit, id, intent, status_of(error), refusing.unchanged(error), warned=warned)
    if intent.do == "release" and after.status == "held":  # Its page says by what.
        return visit.go(visit.run_url(id, said="saved"))
    retried = intent.do == "release" and visit.field("action") == "retry"
    return visit.go(visit.run_url(id, said="retried" if retried else intent.do))


def _operation(
    visit: Visit, id: str, intent: Intent, form: RewindForm | None
) -> Callable[..., Run]:
    by, words = visit.person.actor, visit.field("words")
    if form:
        tool, args = form.replacement()
        return partial(
            rewinding.rewind, id=id, by=by, step=intent.step, tool=tool, args=args, comment=words
        )
    if intent.do == "guide":
        priority, all = _PRIORITIES.get(visit.field("priority"), 0), bool(visit.field("broadcast"))
        return partial(steering.guide, id=id, by=by, text=words, priority=priority, broadcast=all)
    if intent.do == "goal":
        return partial(steering.set_goal, id=id, by=by, goal=words)
    return partial(_BRAKES[str(intent.do)], id=id, by=by, comment=words)


def _list(
    visit: Visit, view: RunsView, status: int = 200, problem: Markup | None = None
) -> Response:
    found, more = visit.service.read(run_detail.runs, visit.person, view)
    held = visit.service.peek(run_detail.agent_hold, view.agent) if view.agent else holds.Holds()
    return visit.page(
        "runs.html", status, view=view, runs=found, more=more, holds=held, problem=problem
    )


def _show(
    visit: Visit,
    id: str,
    intent: Intent,
    status: int = 200,
    problem: Markup | None = None,
    errors: Mapping[str, str] | None = None,
    warned: bool = False,
) -> Response:
    """A form that comes back stays bound to what it first showed, until its person is `warned`."""
    # The digests are read first, so that none stands for more than the page shows.
    visit.service.peek(access.see_run, visit.person, id)
    seen_hold = visit.service.read(staleness.digest, id, "release")
    do = intent.do
    seen = visit.service.peek(lambda tx: staleness.digest(tx, id, do)) if do else ""
    found = visit.service.read(run_detail.of_run, visit.person, id, intent.before)
    run = masked(found.run)
    steers = visit.person.acts and run.status != "cancelled"
    rewinds, goes_on = steers and found.can_rewind, steers and run.status != "finished"
    takes_goal = goes_on and found.takes_goal
    offered = {"rewind": rewinds, "goal": takes_goal, "guide": goes_on, "cancel": goes_on}
    panel = intent.do if offered.get(str(intent.do)) else None
    rewind: dict[str, Any] = {}
    if panel == "rewind":
        try:
            form = RewindForm(visit, id, intent.step, intent.tool)
        except (Conflict, Invalid) as error:
            status = status_of(error)
            panel, problem = None, problem or refusing.translated(error)
        else:
            rewind = form.for_page(errors)
            rewind["unseen"] = form.switched and visit.field("action") == "rewind"
    return visit.page(
        "run/page.html",
        status,
        run=run,
        window=found.window,
        tree=found.tree,
        holds=visit.service.peek(holds.holds, id),
        pending=[masked(review) for review in found.pending],
        hidden=found.hidden,
        happenings=[history.entry(event) for event in found.events],
        steers=steers,
        rewinds=rewinds,
        takes_goal=takes_goal,
        is_code=found.is_code,
        panel=panel,
        problem=problem,
        seen=seen if warned else visit.field("seen") or seen,
        seen_hold=seen_hold,
        here=visit.run_url(id),
        live=visit.run_url(id, "/live", pulse=found.pulse),
        **rewind,
    )
