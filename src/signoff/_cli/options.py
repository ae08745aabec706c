"""The options that many commands share."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from signoff._core.queues import keyword as keyword

Url = Annotated[
    str | None,
    typer.Option(
        help="The store, or a server with SIGNOFF_TOKEN. Else SIGNOFF_URL, else sqlite:///signoff.db."
    ),
]
Config = Annotated[
    Path | None, typer.Option(help="The server's settings file. Else SIGNOFF_CONFIG.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
By = Annotated[
    str,
    typer.Option(default_factory=getpass.getuser, show_default="your login name", help="Who acts."),
]
Comment = Annotated[str | None, typer.Option(help="Why, for the agent and the audit trail.")]
Limit = Annotated[int, typer.Option(help="How many to list at most.")]
Since = Annotated[str | None, typer.Option(help="From a day such as 2026-11-01, or 30d ago.")]
Until = Annotated[str | None, typer.Option(help="Up to the start of such a day, or 7d ago.")]
After = Annotated[str | None, typer.Option(help="The last id seen.")]
