"""`signoff serve`."""

import gc
import os
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from signoff._backends import location
from signoff._backends.programs import Program
from signoff._backends.protocol import require_local
from signoff._backends.sqlite_urls import file_of
from signoff._cli import logs, output
from signoff._cli.commands.worker import load
from signoff._cli.options import Config
from signoff._cli.store import locate
from signoff._client.signoff import Signoff
from signoff._core.errors import Invalid
from signoff._core.values import Limits

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8470,
    policy: Annotated[Path | None, typer.Option(help="A policy file to publish.")] = None,
    config: Config = None,
    worker: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="Also do what `signoff worker` does for this."),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="The store. Else SIGNOFF_URL, else sqlite:///signoff.db.")
    ] = None,
) -> None:
    """Serve the inbox and the API."""
    from signoff._server import settings
    from signoff._server.serving import Server
    from signoff._worker import Worker

    logs.start()
    chosen = settings.load(config)
    limits = Limits(**chosen.limits.model_dump(include={"args", "result", "depth"}))
    if location.is_server(location.choose(url)):
        raise Invalid("A server needs a database, not another server. Name it with --url.")
    with ExitStack() as opened:
        worker_so = opened.enter_context(_load(worker, url)) if worker else None
        store = _store(url, policy or config, worker_so)
        so = opened.enter_context(Signoff(store, policy=policy, limits=limits))
        if worker_so and worker_so._backend.url != so._backend.url:
            raise Invalid(
                f"{worker} uses {worker_so._backend.url}, but this server would serve "
                f"{so._backend.url}. Give both the same database, with --url or SIGNOFF_URL."
            )
        server = Server(require_local(so._backend), chosen, host=host, port=port)
        job_worker = Worker(worker_so or so)
        server.site.background.append(job_worker.in_background())
        output.say(f"Signoff serves {so._backend.url} at {server.url}")
        if job_worker.agents:
            output.say(f"It resumes the runs of {', '.join(job_worker.agents)}.")
        if link := server.first_admin_link():
            output.say(f"Open this link to become its admin. It works once:\n\n  {link}\n")
        print(end="", flush=True)
        # After a graceful shutdown, Uvicorn raises the signal again for these handlers.
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: server.stop())
        gc.freeze()  # Otherwise some requests wait while the collector scans all loaded modules.
        server.run()


def _load(target: str, url: str | None) -> Signoff:
    if url:
        os.environ["SIGNOFF_URL"] = locate(url, create=True)  # For a `Signoff()` with no URL.
    return load(target)


def _store(url: str | None, file: Path | None, worker_so: Signoff | None) -> str:
    """The store to serve: the one named, else the worker's, else that of the policy or settings."""
    named = url or os.environ.get("SIGNOFF_URL")
    if worker_so and not named and file_of(worker_so._backend.url):
        return worker_so._backend.url
    return locate(url, create=True, program=Program.at(file) if file and not url else None)
