"""`signoff tokens`."""

from typing import Annotated

import typer

from signoff._cli import output
from signoff._cli.options import By, Json, Url
from signoff._cli.store import connect
from signoff._core import clock
from signoff._core.errors import Invalid
from signoff._core.people import Token
from signoff._core.reviewing import Actor

app = typer.Typer()
group = typer.Typer(help="Tokens for a server's API.", no_args_is_help=True)
app.add_typer(group, name="tokens")


@group.command()
def create(
    by: By,
    user: Annotated[str | None, typer.Option(help="The person whom it stands for.")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(help="The agent. Repeat it for those of one process.")
    ] = None,
    application: Annotated[
        bool,
        typer.Option(
            "--application",
            help="It can only confirm, answer and withdraw for requesters: with --agent, only in "
            "the runs of those agents.",
        ),
    ] = False,
    label: Annotated[str | None, typer.Option(help="What it is for.")] = None,
    valid_for: Annotated[str | None, typer.Option(help="Such as 90d. Else for ever.")] = None,
    json: Json = False,
    url: Url = None,
) -> None:
    """Create a token and print it. Only its hash is stored, so it cannot be shown again."""
    if (user is None) == (not agent and not application):
        raise Invalid(
            "Say whom the token is for, with either --user NAME or --agent NAME, or --application."
        )
    with connect(url, create=user is None) as so:
        made = so._backend.create_token(
            Actor(by, via="cli"),
            user=user,
            agents=agent or [],
            application=application,
            label=label,
            valid_for=valid_for,
        )
    output.print_json(made) if json else output.say(made.secret)


@group.command("list")
def list_(
    user: Annotated[str | None, typer.Option(help="Only this person's.")] = None,
    json: Json = False,
    url: Url = None,
) -> None:
    """List the tokens, oldest first."""
    with connect(url) as so:
        found = so._backend.list_tokens(user)
    if json:
        output.print_json(found)
        return
    output.table(
        ("id", "for", "label", "status", "last used", "expires"),
        ((t.id, _holder(t), t.label, _status(t), t.used_at, t.expires_at) for t in found),
        empty="There are no tokens. Make one with `signoff tokens create`.",
    )


@group.command()
def revoke(
    id: Annotated[str, typer.Argument(help="Its id, or the token itself.")],
    by: By,
    json: Json = False,
    url: Url = None,
) -> None:
    """End a token at once."""
    from signoff._core.people import token_id

    with connect(url) as so:
        ended = so._backend.revoke_token(token_id(id), Actor(by, via="cli"))
    if json:
        output.print_json(ended)
        return
    output.say(f"Token {ended.id}, for {_holder(ended)}, is revoked.")


def _holder(token: Token) -> str:
    if token.application:
        return f"application ({', '.join(token.agents) or 'every agent'})"
    return f"user {token.user}" if token.user else f"agent {', '.join(token.agents)}"


def _status(token: Token) -> str:
    expired = token.expires_at is not None and token.expires_at <= clock.now()
    return "revoked" if token.revoked_at else "expired" if expired else "active"
