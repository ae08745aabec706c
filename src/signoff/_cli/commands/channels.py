"""`signoff channels`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signoff._backends.protocol import require_local
from signoff._cli import output
from signoff._cli.options import Json, Url
from signoff._cli.store import connect
from signoff._core.errors import Invalid, NotFound, SignoffError, Unavailable

if TYPE_CHECKING:
    from signoff._channels.channel import Channel
    from signoff._server.settings import Settings

app = typer.Typer()
channels = typer.Typer(help="Test and monitor notification channels.", no_args_is_help=True)
app.add_typer(channels, name="channels")

Config = Annotated[Path | None, typer.Option(help="The settings file. Else SIGNOFF_CONFIG.")]
Name = Annotated[str, typer.Argument(help="The channel's name in the settings.")]


@channels.command("test")
def try_out(
    name: Name,
    to: Annotated[
        str | None, typer.Option(help="Who gets it, if the channel writes to each person.")
    ] = None,
    config: Config = None,
    url: Url = None,
) -> None:
    """Send a test message, and report why if it fails. This needs no running server."""
    from signoff._channels import checking

    settings = _settings(config)
    channel = _named(settings, name)
    address = (settings.public_url or "http://127.0.0.1:8470").rstrip("/")
    if to and channel.identity == "mail" and "@" not in to and not settings.id_of(to, channel):
        with connect(url) as so:
            to = so._backend.get_user(to).email or to
    try:
        result = checking.send_test(settings, channel, address, to, connect=True)
    finally:
        channel.close()
    _record(name, result.error, url)
    if found := result.failure:
        retryable = " It may be temporary, so a server would retry." if found.retryable else ""
        raise Unavailable(f"{name} does not work. {found.text}{retryable}")
    output.say(f"{name} works. {result.worked}")
    if channel.calls_back:
        output.note(f"Its callbacks were not tried. They must reach {address}/channels/{name}")
    if not settings.public_url:
        output.note("The settings have no `public_url`, so links lead to the server's own address.")


@channels.command("list")
def list_(config: Config = None, json: Json = False, url: Url = None) -> None:
    """Show each channel's status, its queued deliveries and its latest error."""
    from signoff._channels.delivery import health

    settings = _settings(config)
    with connect(url) as so:
        found = require_local(so._backend).peek(health.of_channels, settings.channels)
    rows = [
        {
            "name": each.name,
            "type": settings.channels[each.name].type,
            "status": each.status,
            "served": each.served,
            "failing": each.failing,
            "waiting": each.waiting,
            "failed": each.failed,
            "stuck": each.stuck,
            "worked_at": each.state.worked_at,
            "error": each.error,
            "undelivered": [row.error for row in each.troubled],
        }
        for each in found
    ]
    if json:
        output.print_json(rows)
        return
    keys = ["name", "type", "status", "waiting", "failed", "worked_at", "error"]
    cells = ([row[key] for key in keys] for row in rows)
    output.table([key.replace("_at", "") for key in keys], cells, empty="There are no channels.")
    for each in found:
        if each.troubled and not each.failing:
            output.note(f"{each.name} failed to deliver earlier: {each.troubled[0].error}")
        if each.stuck:
            output.note(f"Reviews that {each.name} could not complete: {each.stuck}.")
    if idle := [each.name for each in found if not each.served]:
        output.note(f"No server is running for {', '.join(idle)}, so nothing is sent there now.")


@channels.command()
def retry(name: Name, config: Config = None, url: Url = None) -> None:
    """Have the server retry a channel's undelivered messages now."""
    from signoff._channels.delivery import health

    settings = _settings(config)
    spec = settings.spec(_named(settings, name))
    with connect(url) as so:
        count = require_local(so._backend).write(health.retry, spec)
    output.say(f"Deliveries now due for {name}: {count}.")


def _record(name: str, error: str | None, url: str | None) -> None:
    """Record a test's result as the channel's status, if there is a store to record it in."""
    from signoff._channels.delivery import health

    try:
        with connect(url) as so:
            require_local(so._backend).write(health.note_test, name, error, True)
    except SignoffError as why:
        output.note(f"This result is not recorded as the channel's status. {why}")


def _settings(config: Path | None) -> "Settings":
    from signoff._server import settings

    if not (config or os.environ.get("SIGNOFF_CONFIG")):
        raise Invalid("Channels are in the settings file. Name it with --config or SIGNOFF_CONFIG.")
    return settings.load(config)


def _named(settings: "Settings", name: str) -> "Channel":
    from signoff._policy.document import suggest

    if name not in settings.channels:
        fix = suggest(name, list(settings.channels), "They have") or "Add it under `channels`."
        raise NotFound(f"The settings have no channel {name!r}. {fix}")
    return settings.channels[name]
