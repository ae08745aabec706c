"""`signoff away`."""

from datetime import datetime
from typing import Annotated

import typer

from signoff._cli import output
from signoff._cli.options import By, Json, Url
from signoff._cli.store import connect

app = typer.Typer()
away = typer.Typer(help="Say who is away, and who stands in.", no_args_is_help=True)
app.add_typer(away, name="away")

Person = Annotated[str, typer.Argument(help="The reviewer's name.")]


@away.command("set")
def set_(
    person: Person,
    until: Annotated[
        str, typer.Option(help="A local time such as 2030-01-31 09:00, or a length such as 7d.")
    ],
    by: By,
    since: Annotated[
        str | None,
        typer.Option("--since", "--from", help="When it begins, if not now. As --until."),
    ] = None,
    stand_in: Annotated[str | None, typer.Option(help="Who decides in their place.")] = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Mark a person as away, so that no review is assigned to them."""
    start, end = None if since is None else _time(since), _time(until)
    with connect(url) as so:
        absence = so.reviews.away(person, until=end, since=start, stand_in=stand_in, by=by)
    if as_json:
        output.print_json(absence)
    else:
        instead = f", and {stand_in} stands in" if stand_in else ""
        begins = f" from {output.local_time(absence.since)}" if absence.since else ""
        output.say(
            f"{absence.person} is away{begins} until {output.local_time(absence.until)}{instead}."
        )


@away.command()
def end(person: Person, by: By, url: Url = None) -> None:
    """End an absence early, or cancel a planned one."""
    with connect(url) as so:
        so.reviews.back(person, by=by)
    output.say(f"{person} is back.")


@away.command("list")
def list_(url: Url = None, as_json: Json = False) -> None:
    """List the people who are away, or will be."""
    with connect(url) as so:
        found = so.reviews.absences()
    if as_json:
        output.print_json(found)
    else:
        rows = [[each.person, each.since, each.until, each.stand_in] for each in found]
        output.table(["person", "from", "until", "stand-in"], rows, empty="Nobody is away.")


def _time(text: str) -> datetime | str:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return text  # A length of time.
