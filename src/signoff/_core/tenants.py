"""Whose work a run is. What is learned or shared between runs stays within one tenant."""

import json
from collections.abc import Mapping
from typing import Any

from signoff._core import values

KEY = "tenant"


def of(context: Mapping[str, Any]) -> str | None:
    """The `tenant` of a run's context. All runs that have none count as one more tenant.

    `42` and `"42"` are one tenant. A value that could not be a name is kept apart by its hash.
    """
    if (value := context.get(KEY)) is None or value == "":
        return None
    name = str(value) if type(value) is int else value
    return name if values.is_name(name) else f"#{values.fingerprint(value)}"


def condition(tenant: str | None) -> str:
    """A rule's condition for the runs of one tenant."""
    named = f"has(context.{KEY}) && context.{KEY} != null"
    if tenant is None:
        return f"!({named})"
    return f"{named} && string(context.{KEY}) == {json.dumps(tenant, ensure_ascii=False)}"
