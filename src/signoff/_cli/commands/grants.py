"""`signoff grants`."""

from typing import Annotated

import typer

from signoff._cli import output
from signoff._cli.options import After, By, Comment, Json, Limit, Url, keyword
from signoff._cli.store import connect

app = typer.Typer()
grants = typer.Typer(help="Give, list and revoke consent in advance.", no_args_is_help=True)
app.add_typer(grants, name="grants")


@grants.command()
def create(
    tool: Annotated[str, typer.Argument(help="The tool that it is for.")],
    conversation: Annotated[str, typer.Option(help="The conversation that it is for.")],
    by: By,
    when: Annotated[str | None, typer.Option(help="A CEL condition on the call.")] = None,
    uses: Annotated[int, typer.Option(help="How many calls it lets through.")] = 1,
    valid_for: Annotated[str, typer.Option(help="How long it lasts.")] = "10m",
    comment: Comment = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Let calls skip the `waivable` rules, and print the grant's id."""
    with connect(url) as so:
        made = so.grants.create(
            tool,
            conversation=conversation,
            when=when,
            uses=uses,
            valid_for=valid_for,
            by=by,
            comment=comment,
        )
    if as_json:
        output.print_json(made)
    else:
        output.say(made.id)


@grants.command("list")
def list_(
    status: Annotated[str, typer.Option(help="active, used, expired, revoked or all.")] = "active",
    conversation: Annotated[str | None, typer.Option(help="Only this conversation's.")] = None,
    tool: Annotated[str | None, typer.Option(help="Only this tool's.")] = None,
    limit: Limit = 100,
    after: After = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """List grants, oldest first."""
    wanted = keyword(status)
    with connect(url) as so:
        found = so.grants.list(wanted, conversation, tool, limit, after)
    if as_json:
        output.print_json(found)
        return
    output.table(
        ["id", "status", "tool", "conversation", "when", "used", "expires", "by"],
        [
            [
                g.id,
                g.status,
                g.tool,
                g.conversation,
                g.when,
                f"{g.used} of {g.uses}",
                g.expires_at,
                g.by,
            ]
            for g in found
        ],
        empty=f"No {wanted} grants." if wanted else "No grants.",
    )


@grants.command()
def revoke(
    id: Annotated[str, typer.Argument(help="The grant's id.")],
    by: By,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """End a grant. A call that has started under it goes on."""
    with connect(url) as so:
        ended = so.grants.revoke(id, by=by)
    if as_json:
        output.print_json(ended)
    else:
        output.say(f"Grant {ended.id} is revoked, after {ended.used} of {ended.uses} uses.")
