"""`signoff runs`."""

from typing import TYPE_CHECKING, Annotated

import typer

from signoff._cli import arguments, details, output
from signoff._cli.options import After, By, Comment, Json, Limit, Url, keyword
from signoff._cli.store import connect
from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.records import Review, Run
from signoff._display.text import as_json as to_json

if TYPE_CHECKING:
    from signoff import Signoff

app = typer.Typer()
runs = typer.Typer(help="See what agents did, and steer them.", no_args_is_help=True)
app.add_typer(runs, name="runs")

Id = Annotated[str, typer.Argument(metavar="ID", help="The run's id.")]


@runs.command("list")
def list_(
    status: Annotated[str, typer.Option(help="running, paused and so on, or all.")] = "all",
    conversation: Annotated[str | None, typer.Option(help="Only this conversation's.")] = None,
    limit: Limit = 100,
    after: After = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """List runs, oldest first."""
    with connect(url) as so:
        found = so.runs.list(keyword(status), conversation, limit, after)
    if as_json:
        output.print_json(found)
        return
    output.table(
        ["id", "status", "agent", "goal", "steps", "updated"],
        [
            [it.id, details.status(it.status), it.agent, goal, len(it.steps), it.updated_at]
            for it in found
            for goal in [it.goal and values.shorten(" ".join(it.goal.split()), 60)]
        ],
        empty="No such runs.",
    )
    output.note_next_page(found, limit)


@runs.command()
def show(
    id: Id,
    whole: Annotated[bool, typer.Option("--whole", help="Shorten no result.")] = False,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Show a run as a timeline."""
    with connect(url) as so:
        it = so.runs.get(id)
        waiting = [] if as_json else _waiting_below(so, it)
    if as_json:
        output.print_json(it)
        return
    details.run(it, whole)
    for review in waiting:
        output.say(
            f"Its sub-agent {review.agent or review.run_id} waits for a review of {review.tool}. "
            f"See `signoff reviews show {review.id}`."
        )


def _waiting_below(so: "Signoff", run: Run) -> list[Review]:
    """The pending reviews of the run's child runs."""
    below = [
        each.id
        for each in so.runs.family(run.id)
        if each.id != run.id and each.status not in ("finished", "cancelled")
    ]
    waiting = [review for id in below for review in so.reviews.list(run=id)]
    return [each for each in waiting if any(up.run_id == run.id for up in each.parents)]


def _add_control_command(word: str, did: str, help: str) -> None:
    """Add `hold`, `release` or `cancel`, which take the same arguments."""

    @runs.command(word, help=help)
    def control(
        by: By,
        id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The run's id.")] = None,
        agent: Annotated[str | None, typer.Option(help="All this agent's runs instead.")] = None,
        comment: Comment = None,
        url: Url = None,
        as_json: Json = False,
    ) -> None:
        with connect(url) as so:
            retries = word == "release" and id and not agent and so.runs.get(id).status == "failed"
            done = getattr(so.runs, word)(id, agent=agent, by=by, comment=comment)
        if isinstance(done, Run) and (word, done.status, as_json) == ("release", "held", False):
            output.say(f"Lifted the hold on run {id}. Its agent or a run above it is still held.")
        elif retries and not as_json:
            output.say(f"Run {id} has failed. A worker of its agent will try it again.")
        elif isinstance(done, Run):
            _report(done, as_json, did)
        elif as_json:
            output.print_json(done)
        elif word == "release" and not done:
            output.say(f"There is now no hold on the agent {agent}. No run was released.")
        elif word == "cancel" and not done:
            output.say(f"{agent} has no unfinished run, so nothing was cancelled.")
        else:
            new = " New ones begin held, until you release the agent." * (word == "hold")
            output.say(f"{did} {output.count_of(len(done), 'unfinished run')} of {agent}.{new}")


_add_control_command("hold", "Held", "Stop further calls in a run and its child runs.")
_add_control_command("release", "Released", "Lift a hold, or have a worker try a failed run again.")
_add_control_command("cancel", "Cancelled", "End a run and its child runs permanently.")


@runs.command()
def guide(
    id: Id,
    text: Annotated[str, typer.Argument(help="The instruction.")],
    by: By,
    priority: Annotated[int, typer.Option(help="The higher wins, then the later.")] = 0,
    broadcast: Annotated[bool, typer.Option("--broadcast", help="Tell related runs too.")] = False,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Give the agent an instruction for the rest of the run."""
    with connect(url) as so:
        it = so.runs.guide(id, text, by=by, priority=priority, broadcast=broadcast)
    _report(it, as_json, "Guided")


@runs.command()
def rewind(
    id: Id,
    step: Annotated[int, typer.Option(help="The first step to redo.")],
    by: By,
    tool: Annotated[str | None, typer.Option(help="Call this tool there instead.")] = None,
    settings: arguments.Set = None,
    whole: arguments.Whole = None,
    comment: Comment = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Redo a step and all later steps. Nothing is undone."""
    with connect(url) as so:
        old = next((each.args for each in so.runs.get(id).steps if each.number == step), None)
        if settings and old is None and whole is None:
            raise Invalid(f"Step {step} is not a call. See `signoff runs show {id}`.")
        args = arguments.edited(old or {}, None, whole, settings)
        it = so.runs.rewind(id, step, tool=tool, args=args, by=by, comment=comment)
    _report(it, as_json, "Rewound")
    for each in () if as_json else it.effects:
        output.say(f"Not undone: {each.tool} {to_json(each.args)} (step {each.step})")


@runs.command("set-goal")
def set_goal(
    id: Id,
    goal: Annotated[str, typer.Argument(help="What to do instead.")],
    by: By,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Cancel the waiting calls, and have the agent plan again with what it has learned."""
    with connect(url) as so:
        _report(so.runs.set_goal(id, goal, by=by), as_json, "Gave a new goal to")


@runs.command()
def erase(
    by: By,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="The run's id.")] = None,
    conversation: Annotated[str | None, typer.Option(help="All its runs instead.")] = None,
    comment: Annotated[str | None, typer.Option(help="Why. This is never erased.")] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Erase the content of an ended run and its child runs. This cannot be undone."""
    with connect(url) as so:
        erased = so.runs.erase(id, conversation=conversation, by=by, comment=comment)
    if as_json:
        output.print_json(erased)
    elif erased:
        output.say(f"Erased {output.count_of(len(erased), 'run')}: {', '.join(erased)}.")
    else:
        output.say("That was erased before." if id else "No run is in that conversation.")


def _report(it: Run, as_json: bool, did: str) -> None:
    if as_json:
        output.print_json(it)
    else:
        output.say(f"{did} run {it.id}. It is {it.status}.")
