"""`signoff demo`."""

import os
import shlex
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from signoff._cli import output
from signoff._core.errors import Invalid, SignoffError

app = typer.Typer()

_TOUR = """
Open the inbox. This link signs you in, once:

  {link}

Or begin as the customer, in the shop's chat. Ask for a refund, confirm it, and approve it as staff:

  {chat}

Things to try in the inbox:
  1. Open the office chair's refund of 420. Ask the agent why, then edit it to 84 and approve.
  2. Open its run, and rewind it to before the refund. Signoff warns that it would pay twice.
  3. Approve the refund of 1,290. It needs finance too, where a sample colleague agrees.
  4. See your decisions move the dashboard, and who changed what in the audit log.

The shop, its customers and your colleagues are sample data. {model}
Refunds land in {shop}. From a terminal, try:

  signoff reviews list --url {url}

Press Ctrl+C to stop. Reviews wait until you start it again; delete {folder} to start over."""


@app.command()
def demo(
    model: Annotated[
        str | None,
        typer.Option(
            help="A real model, as openai:NAME or anthropic:NAME. Else a script plays it."
        ),
    ] = None,
    folder: Annotated[Path, typer.Option(help="Where it keeps its files.")] = Path("signoff-demo"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the inbox in your browser.")] = True,
) -> None:
    """Try Signoff on a sample shop. It needs no key."""
    from signoff._demo.app import YOU, Demo

    output.note("Setting up the sample shop…")
    try:
        made = Demo(folder, model)
    except SignoffError:
        raise
    except Exception as error:
        if model is None:
            raise
        vendor = model.partition(":")[0].upper()
        raise Invalid(
            f"The model {model} failed: {error} "
            f"Check its name, {vendor}_API_KEY and {vendor}_BASE_URL."
        ) from None
    with made.so as so:
        server = made.server(port)
        link = server.entry_link(YOU)
        output.say(
            _TOUR.format(
                link=link,
                chat=server.entry_link(YOU, "/chat"),
                model=f"The model is {model}." if model else "The agent's model is scripted.",
                shop=made.shop.file,
                url=shlex.quote(so._backend.url),
                folder=folder,
            )
        )
        sys.stdout.flush()
        if browser and sys.stdout.isatty() and _has_screen():
            webbrowser.open(link)
        server.run()


def _has_screen() -> bool:
    """Without a display, Python would open a text browser, which uses up the link and blocks."""
    return sys.platform != "linux" or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})
