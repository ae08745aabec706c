"""`signoff worker`."""

import importlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from signoff._cli import logs, output
from signoff._client.signoff import Signoff
from signoff._core.errors import Invalid

app = typer.Typer()


@app.command()
def worker(
    target: Annotated[
        str, typer.Argument(metavar="MODULE:NAME", help="Where your Signoff is, such as app:so.")
    ],
    concurrency: Annotated[int, typer.Option(min=1, max=1000, help="Runs at a time.")] = 16,
) -> None:
    """Resume runs after decisions, and after crashes."""
    from signoff._worker import Worker

    with load(target) as so:
        logs.start()
        working = Worker(so, concurrency)
        output.note(f"Working for {', '.join(working.agents)} on {so._backend.url}")
        working.run()


def load(target: str) -> Signoff:
    """Import the user's module from the current folder. Its errors keep their tracebacks."""
    path, _, name = target.strip().rpartition(":")
    if not path or not name.isidentifier():
        raise Invalid(
            f"{target!r} is not MODULE:NAME. For `so = Signoff()` in app.py, give app:so."
        )
    module, folder = path, Path.cwd()
    if path.endswith(".py"):
        module, folder = Path(path).stem, Path(path).absolute().parent
    missing = Invalid(
        f"There is no module {module} in {folder}. Run this in your program's folder."
    )
    if not all(part.isidentifier() for part in module.replace("-", "_").split(".")):
        raise missing
    sys.path.insert(0, str(folder))
    try:
        so = getattr(importlib.import_module(module), name, None)
    except ModuleNotFoundError as error:
        if f"{module}.".startswith(f"{error.name}."):
            raise missing from None
        raise
    if not isinstance(so, Signoff):
        raise Invalid(
            f"{module} has no `{name} = Signoff(…)` at its top level. Name the one it has."
        )
    if not so._resumers:
        raise Invalid(
            f"{target} has nothing to resume. Define an agent with `{name}.agent(…)`, or a "
            f"workflow with `@{name}.workflow`, at the top level of {module}."
        )
    return so
