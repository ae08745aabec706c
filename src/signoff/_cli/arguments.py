"""Parsing values from the command line into the types that a tool's schema expects."""

import copy
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from signoff._core.errors import Invalid
from signoff._core.schema import Schema
from signoff._core.values import Args
from signoff._display import answers, user_input
from signoff._display.shapes import Place

Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change an argument, as in items.0.price=5."),
]
Whole = Annotated[
    str | None, typer.Option("--args", metavar="JSON", help="The complete new arguments.")
]


def edited(
    args: Args, schema: Schema | None, whole: str | None, settings: Sequence[str] | None
) -> Args | None:
    """The arguments after `--args` and `--set`. None if neither was given."""
    if whole is None and not settings:
        return None
    new = copy.deepcopy(args) if whole is None else read_json(whole, "--args")
    if not isinstance(new, dict):
        raise Invalid('--args must be a JSON object, such as {"amount": 20}.')
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        if not equals or not name.strip():
            raise Invalid(f"--set takes NAME=VALUE, such as amount=20, not {setting!r}.")
        _set(new, Place(schema), name.strip(), text)
    return new


def value(text: str, place: Place, what: str, like: Any = None) -> Any:
    """Parse one value. It stays text if the schema allows, so an id such as 007 keeps its zeros."""
    shapes, best = place.shapes_for(like)
    if text == "null" and place.nullable and not (place.open and isinstance(like, str)):
        return None
    if place.open and like is None:
        return text
    for shape in [*shapes[best : best + 1], *shapes]:
        try:
            return user_input.read(text, shape, like)
        except ValueError:
            continue
    raise Invalid(f"{what} cannot be {text!r}. Give {answers.wanted(place)}.")


def read_json(text: str, what: str) -> Any:
    try:
        return user_input.read_json(text)
    except ValueError as error:
        raise Invalid(f"{what} is not valid JSON: {error}. Put it in single quotes.") from None


def _set(args: Args, place: Place, name: str, text: str) -> None:
    holder: Any = args
    parts = [name] if name in args else name.split(".")
    for depth, part in enumerate(parts, 1):
        key: Any = part
        if isinstance(holder, list) and part.isdecimal() and int(part[:9]) < len(holder):
            key = int(part)
        elif not isinstance(holder, dict):
            raise Invalid(f"There is no {'.'.join(parts[:depth])} to set. Use --args.")
        shapes, best = place.shapes_for(holder)
        known = shapes[best].properties
        if isinstance(holder, dict) and key not in holder and key not in known:
            # Otherwise a misspelt name would be added, and the real argument approved unedited.
            names = ", ".join(holder | known) or "none"
            raise Invalid(f"There is no argument {name}. The names here are: {names}.")
        place = shapes[best].within(key)
        old = holder[key] if isinstance(holder, list) else holder.get(key)
        if depth == len(parts):
            holder[key] = value(text, place, name, old)
        else:
            holder[key] = {} if old is None else old
            holder = holder[key]
