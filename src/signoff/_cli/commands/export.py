"""`signoff export`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from signoff import Signoff
from signoff._cli import files
from signoff._cli.options import Since, Until, Url, keyword
from signoff._cli.store import connect
from signoff._core import text_files
from signoff._core.errors import Invalid

app = typer.Typer()

_FORMATS = ("sft", "dpo", "kto", "csv", "events")


@app.command()
def export(
    format: Annotated[str, typer.Option(help="sft, dpo, kto, csv or events.")],
    since: Since = None,
    until: Until = None,
    tool: Annotated[str | None, typer.Option(help="Only this tool's reviews.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's reviews.")] = None,
    dialect: Annotated[
        str | None, typer.Option(help="openai or trl. Else openai for sft, and trl for the others.")
    ] = None,
    system: Annotated[
        Path | None, typer.Option(help="A file with the system prompt to begin each example.")
    ] = None,
    after: Annotated[int | None, typer.Option(help="For events: the last id seen.")] = None,
    follow: Annotated[bool, typer.Option("--follow", help="For events: wait for more.")] = False,
    to: files.Output = None,
    url: Url = None,
) -> None:
    """Write training data, a spreadsheet of reviews, or a feed of events. Secrets are masked."""
    if (format := format.strip().lower()) not in _FORMATS:
        raise Invalid(f"There is no format {format!r}. Give one of {', '.join(_FORMATS)}.")
    options: dict[str, Any] = {"since": since, "until": until, "tool": tool, "agent": agent}
    options |= {"dialect": keyword(dialect), "system": system and text_files.read_text(system)}
    if format == "events" and any(options.values()):
        raise Invalid("The feed has every event, so that it can be resumed. Begin it with --after.")
    if format != "events" and (follow or after is not None):
        raise Invalid("--after and --follow are for `--format events`. Use --since instead.")
    if follow and to:
        raise Invalid("--output is written when the export ends. With --follow, use `>>` instead.")
    with connect(url) as so, files.writing(to) as file:
        chosen: Any = format
        for line in (
            _feed(so, after, follow) if format == "events" else so.export(chosen, **options)
        ):
            print(line, end="", file=file, flush=follow)


def _feed(so: Signoff, after: int | None, follow: bool) -> Iterator[str]:
    while (events := so.audit.feed(after=after)) or follow:
        yield from (event.model_dump_json() + "\n" for event in events)
        after = events[-1].id if events else after
        time.sleep(0 if events else 1)
