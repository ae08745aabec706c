"""Stores the caller's `configurable` and `context` for a resume, without any credentials."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from signoff import Invalid
from signoff.adapters._graphs.internals import RUNTIME
from signoff.adapters._graphs.layout import Config
from signoff.adapters._graphs.messages import field, with_fields
from signoff.adapters._serialization import Unstorable, fields, is_record, pack, unpack
from signoff.adapters._values import Json, as_json

log = logging.getLogger("signoff")

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET = re.compile(
    r".*(key|token|secret|passw(or)?d|cookie|credential)|(api)?keys|secrets|cookies|credentials"
    r"|o?auth|authori[sz]ation|bearer|jwt|dsn"
)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:[^/\s@]+@")
_PARTS = "configurable", "context"


def described(config: Config, before: Json | None) -> Json:
    """The caller's settings as JSON.

    Names that were `missing` in `before` stay listed, since a resume that lacked them cannot know
    of them.
    """
    configurable = config["configurable"]
    own = {
        name: value
        for name, value in configurable.items()
        if not name.startswith(("__pregel", "checkpoint_"))
    }
    context = getattr(configurable.get(RUNTIME), "context", None)
    parts = {"configurable": _storable_part(own), "context": _storable_part(context)}
    if before:
        for name, part in parts.items():
            part["missing"] += [e for e in before[name]["missing"] if e not in part["missing"]]
    return parts | {"recursion_limit": config.get("recursion_limit")}


def is_complete(caller: Json | None) -> bool:
    """Whether all the caller's settings were stored, so that a resume needs no others."""
    return caller is not None and not any(caller[name]["missing"] for name in _PARTS)


def restored(caller: Json, config: Config, context: Any, metadata: Config) -> tuple[Json, Any]:
    """The stored config and context.

    Values that were not stored come from the resumer's own `config` and `context`, or from the
    checkpoint's `metadata`.
    """
    own = config.get("configurable", {})
    limit = {"recursion_limit": caller["recursion_limit"]} if caller["recursion_limit"] else {}
    configurable = _restored_part(caller["configurable"], {**metadata, **own}) or {}
    whole = {**limit, **config, "configurable": own | configurable}
    if as_json(_storable_part(context)) == caller["context"]:
        # Keep the given object, since the application may hold a reference to it.
        return whole, context
    return whole, _restored_part(caller["context"], context)


def _storable_part(value: Any) -> Json:
    if not (isinstance(value, Mapping) or is_record(type(value))):
        is_kept = _is_storable("", value)
        return {
            "value": pack(value) if is_kept else None,
            "missing": [] if is_kept else ["context"],
        }
    named = dict(value) if isinstance(value, Mapping) else fields(value)
    missing = [name for name, each in named.items() if not _is_storable(name, each)]
    return {"value": pack(with_fields(value, dict.fromkeys(missing))), "missing": missing}


def _restored_part(kept: Json, given: Any) -> Any:
    try:
        value = unpack(kept["value"])
    except Unstorable as error:
        if given is None:
            raise Invalid(
                f"What the run was called with cannot be restored: {error}. Import that class, "
                "or give `invoke` or `resume_in_worker` a `context`."
            ) from None
        return given
    if value is None:
        return given
    filled = {name: field(given, name) for name in kept["missing"]}
    if lacking := [name for name, each in filled.items() if each is None]:
        log.warning(
            "A run goes on without the caller's %s, which Signoff does not store. "
            "Give `invoke` or `resume_in_worker` a `config` or a `context` that has it.",
            ", ".join(map(str, lacking)),
        )
    if isinstance(value, dict):
        whole = value | filled
        return {name: each for name, each in whole.items() if name not in lacking}
    return with_fields(value, filled)


def _is_storable(name: Any, value: Any) -> bool:
    with suppress(Unstorable):
        pack(value)
        return not _has_secret(name, value)
    return False


def _has_secret(name: Any, value: Any) -> bool:
    is_private = str(name).startswith("__")  # LangGraph keeps such a key out of its own records.
    if is_private or any(_SECRET.fullmatch(word.lower()) for word in _WORDS.findall(str(name))):
        return value is not None
    if is_record(type(value)):
        value = fields(value)
    if isinstance(value, Mapping):
        return any(_has_secret(*each) for each in value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return any(_has_secret("", each) for each in value)
    return bool(_PASSWORD_IN_URL.search(str(value)))
