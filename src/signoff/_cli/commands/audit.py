"""`signoff audit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from signoff._cli import details, files, output
from signoff._cli.options import Json, Limit, Url
from signoff._cli.store import connect
from signoff._core.records import Event
from signoff._display import diff
from signoff._display.records import facts
from signoff._display.text import as_json as to_json

app = typer.Typer()
audit = typer.Typer(help="Read and check the audit trail.", no_args_is_help=True)
app.add_typer(audit, name="audit")

_IN_FULL = ("result", "text", "goal", "question", "answer", "comment")

OfRun = Annotated[str | None, typer.Option(help="Only this run's.")]


@audit.command()
def events(
    run: OfRun = None,
    limit: Limit = 100,
    after: Annotated[int | None, typer.Option(help="The last id seen.")] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """List who did what and when, oldest first."""
    with connect(url) as so:
        found = so.audit.events(run, limit, after)
    if as_json:
        output.print_json(found)
        return
    rows = [[it.id, it.at, it.run_id, it.step, it.type, it.by, _details(it)] for it in found]
    columns = ["id", "time", "run", "step", "event", "by", "details"]
    output.table(columns, rows, empty="No events.", whole=("id", "event"))
    output.note_next_page(found, limit)


@audit.command()
def export(
    run: OfRun = None,
    checkpoints_only: Annotated[
        bool, typer.Option("--checkpoints-only", help="Leave the events out, and so all content.")
    ] = False,
    to: files.Output = None,
    url: Url = None,
) -> None:
    """Write the trail as JSON Lines, with a checkpoint for each run. Keep it somewhere else."""
    with connect(url) as so, files.writing(to) as file:
        file.writelines(so.audit.export(run, events=not checkpoints_only))


@audit.command()
def verify(
    run: OfRun = None,
    checkpoint: Annotated[
        Path | None, typer.Option(help="An earlier `audit export`, to find rewritten chains too.")
    ] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Check that no event was changed, removed or reordered, and fail if one was."""
    with connect(url) as so:
        checked = so.audit.verify(run, checkpoint=checkpoint)
    if as_json:
        output.print_json(checked)
    else:
        for problem in checked.problems:
            output.say(problem)
        verdict = (
            output.count_of(len(checked.problems), "problem") if checked.problems else "intact"
        )
        size = (
            f"{output.count_of(checked.events, 'event')} in {output.count_of(checked.runs, 'run')}"
        )
        output.say(f"Checked {size}: {verdict}.")
    raise typer.Exit(bool(checked.problems))


def _details(event: Event) -> str:
    """An event in one line. A person's words are never shortened, and an edit shows its changes."""
    data = facts(event)
    if event.type == "review.decided":
        did = "edit and " * bool(event.erased and data.get("edited")) + data.get("action", "decide")
        parts = [f"{did} {data.get('tool', '')}".strip(), *_edits(data)]
        parts += [f"for {data['stands_for']}"] if "stands_for" in data else []
    elif event.type == "run.rewound" and not event.erased:
        tools = dict.fromkeys(data[name] for name in ("tool_before", "tool") if name in data)
        parts = [f"to step {data['to']}", " -> ".join(tools), *_edits(data)]
        parts += [f"not undone: {each['tool']}" for each in data.get("effects", ())]
    else:
        parts = [details.brief({k: v for k, v in data.items() if k not in _IN_FULL}, 100)]
    parts += [f"{name} {to_json(data[name])}" for name in _IN_FULL if name in data]
    return ", ".join(filter(None, [*parts, "details erased" * event.erased]))


def _edits(data: dict[str, Any]) -> list[str]:
    return [
        f"{each.name}: {to_json(each.before)} -> {to_json(each.after)}"
        for each in diff.changes(data.get("args_before"), data.get("args_after"))
    ]
