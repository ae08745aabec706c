"""`signoff mcp`."""

import asyncio
import math
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from signoff import Invalid, Signoff
from signoff._backends.programs import Program
from signoff._cli import output
from signoff._cli.options import Url
from signoff._cli.store import locate
from signoff._core import extras, values
from signoff._mcp import environment, stdio
from signoff._mcp.gate import HOLD, Gate, Settings

app = typer.Typer()

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")


@app.command(context_settings={"allow_interspersed_args": False})
def mcp(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND…", help="Starts the server, which speaks on stdio."),
    ] = None,
    upstream: Annotated[
        str | None, typer.Option(help="The URL of a streamable HTTP server, in place of COMMAND.")
    ] = None,
    host: Annotated[str, typer.Option(help="With --upstream: where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --upstream.")] = 8765,
    review: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Tools that always need an approval. Can be repeated."),
    ] = None,
    reviewers: Annotated[str | None, typer.Option(help="The group that --review asks.")] = None,
    policy: Annotated[Path | None, typer.Option(help="A policy file to publish.")] = None,
    hold: Annotated[
        float, typer.Option(help="Seconds to wait for a person before answering 'pending'.")
    ] = HOLD,
    agent: Annotated[
        str | None, typer.Option(help="The agent's name. Else the name that the client gives.")
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(help="The calls' conversation. Else one for each session.")
    ] = None,
    requested_by: Annotated[
        str | None, typer.Option(help="The person whom the agent works for, who cannot approve.")
    ] = None,
    url: Url = None,
) -> None:
    """Gate the tool calls of an MCP server, for any client."""
    if bool(command) == (upstream is not None):
        raise Invalid(
            "Name one MCP server: `signoff mcp -- COMMAND…` to start it, or "
            "`signoff mcp --upstream URL` for one that serves HTTP."
        )
    if not 0 <= hold < math.inf:
        raise Invalid(f"--hold is {hold:g}. Give a number of seconds, 0 or more.")
    if reviewers is not None and not review:
        raise Invalid("--reviewers names the group for --review. Add --review, or use a policy.")
    names = {"reviewers": reviewers, "agent": agent, "conversation": conversation}
    for option, name in (names | {"requested-by": requested_by}).items():
        if name is not None:
            values.name(name, f"--{option}")
    if upstream is not None:
        _check_upstream(upstream)
    settings = Settings(
        server=[os.getcwd(), *command] if command else [str(upstream)],
        environment=environment.fingerprint() if command else "",
        hold=hold,
        review=[glob.strip() for given in review or () for glob in given.split(",")],
        requested_by=requested_by,
        **names,
    )
    # An MCP client may start the proxy in any folder.
    store = locate(url, create=True, program=_program(command or [str(upstream)]))
    with Signoff(store, policy=policy) as so:
        gate = Gate(so, settings)
        if command:
            raise typer.Exit(asyncio.run(stdio.serve(gate, command)))
        from signoff._mcp import http

        def announce(address: str) -> None:
            output.note(f"Point MCP clients at {address}")

        asyncio.run(http.serve(gate, str(upstream), host, port, announce))


def _program(words: list[str]) -> Program:
    """Identify an MCP server by its script, or by a hash of its command, which may hold a key."""
    script = next((word for word in words if word.endswith(_SCRIPTS) and os.path.isfile(word)), "")
    if script:
        return Program.at(script)
    return Program(f"The MCP server {values.fingerprint(ascii(words))[:12]}")


def _check_upstream(upstream: str) -> None:
    try:
        parts = urlsplit(upstream)
        fit = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fit = False
    if not fit or not upstream.isprintable():
        raise Invalid("--upstream must be a URL, such as http://localhost:8000/mcp.")
    if not find_spec("mcp"):
        raise Invalid(extras.missing("--upstream", "mcp"))
