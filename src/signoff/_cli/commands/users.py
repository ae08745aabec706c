"""`signoff users`."""

import re
from typing import Annotated, Any

import typer

from signoff._cli import output
from signoff._cli.options import By, Config, Json, Url
from signoff._cli.store import connect
from signoff._core.errors import Invalid
from signoff._core.people import User
from signoff._core.reviewing import Actor

app = typer.Typer()
group = typer.Typer(help="Manage user accounts.", no_args_is_help=True)
app.add_typer(group, name="users")

Name = Annotated[str, typer.Argument(help="As the policy and the audit trail spell it.")]
Groups = Annotated[
    list[str] | None, typer.Option("--groups", "--group", metavar="A,B", help="Their groups.")
]
Email = Annotated[str | None, typer.Option(help="Where their mail goes.")]
_ROLE = typer.Option(metavar="reviewer|admin|auditor", help="What they may do.")


@group.command()
def add(
    name: Name,
    by: By,
    groups: Groups = None,
    role: Annotated[str, _ROLE] = "reviewer",
    email: Email = None,
    json: Json = False,
    url: Url = None,
) -> None:
    """Create an account. It has no password until its owner accepts an invitation."""
    given = _fields(role=role, groups=groups, email=email)
    with connect(url, create=True) as so:
        user = so._backend.add_user(name, _actor(by), **given)
    _show(user, json)
    if not json:
        output.note(f"For a link to choose a password: signoff users invite {user.name}")


@group.command("list")
def list_(json: Json = False, url: Url = None) -> None:
    """List the accounts."""
    with connect(url) as so:
        found = so._backend.list_users()
    if json:
        output.print_json(found)
        return
    output.table(
        ("name", "role", "groups", "email", "signs in"),
        (
            (u.name, u.role, ", ".join(u.groups) or None, u.email, _sign_in_methods(u))
            for u in found
        ),
        empty="There are no accounts. Make one with `signoff users add NAME`.",
    )


@group.command()
def update(
    name: Name,
    by: By,
    groups: Groups = None,
    role: Annotated[str | None, _ROLE] = None,
    email: Email = None,
    json: Json = False,
    url: Url = None,
) -> None:
    """Replace an account's groups, role or mail address. An empty value removes them."""
    if not (given := _fields(role=role, groups=groups, email=email)):
        raise Invalid("Say what to change, with --groups, --role or --email.")
    _change(name, by, json, url, **given)


@group.command()
def rename(
    name: Name,
    to: Annotated[str, typer.Argument(help="The new name.")],
    by: By,
    json: Json = False,
    url: Url = None,
) -> None:
    """Give an account another name. Earlier decisions stay on record under the old one."""
    with connect(url) as so:
        _show(so._backend.rename_user(name, to, _actor(by)), json)


@group.command()
def disable(name: Name, by: By, json: Json = False, url: Url = None) -> None:
    """Disable an account at once, and revoke its sessions, tokens and links."""
    _change(name, by, json, url, disabled=True)


@group.command()
def enable(name: Name, by: By, json: Json = False, url: Url = None) -> None:
    """Let a person sign in again. Their old tokens stay revoked."""
    _change(name, by, json, url, disabled=False)


@group.command()
def invite(name: Name, by: By, config: Config = None, url: Url = None) -> None:
    """Print a link at which a person chooses a password. It works once, within three days."""
    from signoff._server import settings

    public = settings.load(config).public_url
    with connect(url) as so:
        secret, reached = so._backend.invite_user(name, _actor(by)), so._backend.url
    server = reached if reached.startswith("http") else None
    base = public or server or f"http://127.0.0.1:{settings.PORT}"
    output.say(f"{base.rstrip('/')}/setup?secret={secret}")
    if not (public or server):
        output.note("If the server has another address, put that in, or give --config.")


def _change(name: str, by: str, json: bool, url: str | None, **given: Any) -> None:
    with connect(url) as so:
        _show(so._backend.update_user(name, _actor(by), **given), json)


def _fields(role: str | None, groups: list[str] | None, email: str | None) -> dict[str, Any]:
    listed = groups and [name.strip() for text in groups for name in re.split("[,，、]", text)]
    given = {"role": role and role.strip().lower(), "groups": listed, "email": email}
    return {name: value for name, value in given.items() if value is not None}


def _actor(by: str) -> Actor:
    return Actor(by, via="cli")


def _show(user: User, json: bool) -> None:
    if json:
        output.print_json(user)
        return
    about = [user.role, *([f"in {', '.join(user.groups)}"] if user.groups else [])]
    output.say(f"{user.name}: {' '.join(about)}{', disabled' if user.disabled else ''}")


def _sign_in_methods(user: User) -> str | None:
    ways = [way for way, has in (("password", user.has_password), ("sso", user.external)) if has]
    return "disabled" if user.disabled else ", ".join(ways) or None
