"""The list of runs, a run's page, and steering."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Response
from markupsafe import Markup

from signoff._display.diff import same
from signoff._display.records import masked
from signoff._model.errors import Conflict, Denied, Invalid
from signoff._model.queues import Cursor, Name, RunsView
from signoff._model.records import Record
from signoff._server.inbox import edits, history, refusing
from signoff._server.inbox.form import Form
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.visit import ByAdmin, ByPerson, Visit
from signoff._service import access, brakes, lookback, rewinding, steering

router = APIRouter()

_BRAKES = {"hold": brakes.hold, "release": brakes.release, "cancel": brakes.cancel}
_PRIORITIES = {"normal": 0, "high": 10}


class Intent(Record):
    """What the address of a run's page asks for."""

    do: Literal["hold", "release", "cancel", "guide", "goal", "rewind"] | None = None
    step: Cursor = 1
    tool: Name | None = None
    before: Cursor | None = None


async def _intent(visit: ByPerson) -> Intent:
    return visit.query(Intent)


Asked = Annotated[Intent, Depends(_intent)]


@router.get("/runs")
def runs(visit: ByPerson) -> Response:
    view = visit.query(RunsView)
    found, more = visit.service.read(lookback.runs, visit.person, view)
    braked = view.agent and visit.service.peek(lookback.is_braked, view.agent)
    return visit.page("runs.html", view=view, runs=found, more=more, braked=braked)


@router.post("/runs")
def brake_agent(visit: ByAdmin) -> Response:
    agent, holds = visit.field("agent"), visit.field("action") == "hold"
    operation = brakes.hold_agent if holds else brakes.release_agent
    visit.service.write(operation, agent, visit.person.actor)
    return visit.go(visit.url("/runs", agent=agent))


@router.get("/runs/{id:path}")
def run(visit: ByPerson, id: str, intent: Asked) -> Response:
    return _show(visit, id, intent)


@router.get("/live/runs/{id:path}")
def live(visit: ByPerson, id: str, pulse: int = 0) -> dict[str, Any]:
    moved = visit.service.read(lookback.pulse, visit.person, id) != pulse
    return {"news": _("This run has news.") if moved else None}


@router.post("/runs/{id:path}")
def steer(visit: ByPerson, id: str, intent: Asked) -> Response:
    visit.service.peek(access.steer_run, visit.person, id)
    write, by, words = visit.service.write, visit.person.actor, visit.field("words")
    try:
        if intent.do in ("guide", "goal") and not words:
            return _show(visit, id, intent, 422, fill(_("Write what the agent should do.")))
        if intent.do == "guide":
            priority = _PRIORITIES.get(visit.field("priority"), 0)
            write(steering.guide, id, by, words, priority, bool(visit.field("broadcast")))
        elif intent.do == "goal":
            write(steering.set_goal, id, by, words)
        elif intent.do == "rewind":
            if unfinished := _rewind(visit, id, intent):
                return unfinished
        elif intent.do in _BRAKES:
            after = write(_BRAKES[intent.do], id, by, words)
            if intent.do == "release" and after.status == "held":  # Its page says by what.
                return visit.go(visit.run_url(id))
        else:
            raise Invalid("The form did not say what to do. Press one of its buttons.")
    except Invalid as error:
        problem = None if error.fields else refusing.unchanged(error)
        return _show(visit, id, intent, 422, problem, error.fields)
    except (Conflict, Denied) as error:
        status = 409 if isinstance(error, Conflict) else 403
        return _show(visit, id, intent, status, refusing.unchanged(error))
    return visit.go(visit.run_url(id, said=intent.do))


def _rewind(visit: Visit, id: str, intent: Intent) -> Response | None:
    """A response if the person is still at work on the form."""
    plan = visit.service.peek(lookback.rewind, id, intent.step, intent.tool)
    tool = args = None
    if plan.tool and (form := _form(plan, visit.form)):
        if visit.field("action") == "diff":
            return edits.fragment(edits.draft(plan.step.args, form, plan.secrets))
        if form.reshaped or visit.field("action") == "preview":
            return _show(visit, id, intent)
        if plan.tool.name != plan.step.tool or not same(form.value(), plan.step.args):
            tool, args = plan.tool.name, form.value()
    by, comment = visit.person.actor, visit.field("words")
    visit.service.write(rewinding.rewind, id, by, intent.step, tool, args, comment)
    return None


def _form(plan: lookback.Rewind, posted: Mapping[str, Any] | None) -> Form | None:
    if plan.tool is None:
        return None
    args, schema = plan.step.args or {}, plan.tool.parameters
    if plan.tool.name != plan.step.tool:  # What both tools take is carried over.
        args = {name: args[name] for name in (schema or {}).get("properties", ()) if name in args}
    return Form(schema, args, secrets=plan.secrets, posted=posted)


def _show(
    visit: Visit,
    id: str,
    intent: Intent,
    status: int = 200,
    problem: Markup | None = None,
    errors: Mapping[str, str] | None = None,
) -> Response:
    found = visit.service.read(lookback.of_run, visit.person, id, intent.before)
    run = masked(found.run)
    steers = visit.person.acts and run.status != "cancelled"
    rewinds = steers and found.can_rewind
    offered = rewinds if intent.do == "rewind" else steers and run.status != "finished"
    panel = intent.do if offered else None
    rewind: dict[str, Any] = {}
    if panel == "rewind":
        plan = visit.service.peek(lookback.rewind, id, intent.step, intent.tool)
        form = _form(plan, visit.form or None)
        rewind = {
            "target": masked(plan.step),
            "standing": plan.standing,
            "tools": plan.tools,
            "tool": plan.tool and plan.tool.name,
            "form": form and form.html(errors),
            "draft": form and visit.form and edits.draft(plan.step.args, form, plan.secrets),
        }
    return visit.page(
        "run/page.html",
        status,
        run=run,
        window=found.window,
        tree=found.tree,
        holds=visit.service.peek(brakes.holds, id),
        pending=[masked(review) for review in found.pending],
        happenings=[history.entry(event) for event in found.events],
        steers=steers,
        rewinds=rewinds,
        panel=panel,
        problem=problem,
        here=visit.run_url(id),
        live=visit.run_url(id, "/live", pulse=found.pulse),
        **rewind,
    )
