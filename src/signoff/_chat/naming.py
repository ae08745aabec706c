"""From a browser's id for a chat to its conversation's id in the store."""

import inspect
from collections.abc import Callable

from signoff._chat.askers import Asker
from signoff._chat.posts import Misconfigured, Refusal
from signoff._core import tenants, values
from signoff._core.errors import Invalid

Namer = Callable[[str, str], str]

_EXAMPLE = 'as in `lambda user, id: f"{user}/{id}"`'


def check(namer: Namer) -> None:
    if inspect.iscoroutinefunction(namer):
        raise Invalid(f"`conversation` must not be async. Give a plain function, {_EXAMPLE}.")
    try:
        inspect.signature(namer).bind("user", "id")
    except TypeError:
        raise Invalid(
            f"`conversation` must take the user's name and the browser's id, {_EXAMPLE}."
        ) from None
    except ValueError:
        pass  # Some built-in functions have no signature.


def conversation(asker: Asker, id: str, namer: Namer | None) -> str:
    """The store's ids are shared by all tenants, so each tenant's begin with its name."""
    if not values.is_name(id):
        raise Refusal(400, "A conversation's id must be 1 to 200 printable characters.")
    name: object = namer(asker.name, id) if namer else id
    if not (isinstance(name, str) and name.strip()):
        raise Misconfigured(f"`conversation` gave {name!r}. It must give an id, {_EXAMPLE}.")
    if tenant := tenants.of(asker.context):
        name = f"{tenant.replace('%', '%25').replace('/', '%2F')}/{name}"
    if not values.is_name(name):
        raise Refusal(400, "The conversation's id is too long, or not printable. Use another.")
    return name
