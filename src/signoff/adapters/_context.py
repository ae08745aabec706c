"""Keeps the changes that tools make to a run's context across a pause.

A context may hold API keys and connections, so the application creates it again in each process,
and only the changes are stored.
"""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from signoff import Invalid
from signoff.adapters import _serialization
from signoff.adapters._values import short_hash

Path = list[str | int]
Change = dict[str, Any]
"""Has a `path`, a hash of the value `before`, and the new `value` unless it was removed."""

_DEPTH = 4


@dataclass(frozen=True)
class _Snapshot:
    kind: type
    hash: str
    parts: dict[str | int, "_Snapshot"] | None = None


class ContextChanges:
    def __init__(self, value: Any, changes: list[Change]) -> None:
        """Applies the `changes` of earlier processes to `value`, in place."""
        self._value, self._earlier = value, changes
        for change in changes:
            _apply(value, change)
        self._start = _snapshot(value, 0)
        self.lost: str | None = None
        """Describes a change that cannot be stored, if there is one."""

    def changes(self) -> list[Change]:
        self.lost = None
        return [*self._earlier, *self._between(self._start, self._value, [])]

    def _between(self, old: _Snapshot | None, new: Any, path: Path) -> Iterator[Change]:
        parts = _parts(new, len(path))
        if old and old.parts is not None and parts is not None and old.kind is type(new):
            for name, part in parts.items():
                yield from self._between(old.parts.get(name), part, [*path, name])
            for name in old.parts.keys() - parts.keys():
                yield {"path": [*path, name], "before": old.parts[name].hash}
        elif old is None or old.hash != _hash(new):
            try:
                yield {"path": path, "before": old and old.hash, "value": _serialization.pack(new)}
            except _serialization.Unstorable as why:
                self.lost = f"`{'.'.join(map(str, path))}` ({why})"


def _parts(value: Any, depth: int) -> dict[Any, Any] | None:
    if depth >= _DEPTH:
        return None
    if isinstance(value, MutableMapping):
        return dict(value) if all(type(key) in (str, int) for key in value) else None
    if _serialization.is_record(type(value)) or (depth == 0 and hasattr(value, "__dict__")):
        return {name: part for name, part in _serialization.fields(value).items() if name[0] != "_"}
    return None


def _snapshot(value: Any, depth: int) -> _Snapshot:
    parts = _parts(value, depth)
    below = None if parts is None else {n: _snapshot(part, depth + 1) for n, part in parts.items()}
    return _Snapshot(type(value), _hash(value), below)


def _hash(value: Any) -> str:
    try:
        return short_hash(_serialization.pack(value))
    except _serialization.Unstorable:
        return f"object {id(value)}"


def _apply(root: Any, change: Change) -> None:
    """Apply a change, unless the value has changed since: another run may share the context."""
    path, parent, found = change["path"], None, [root]
    for depth, name in enumerate(path):
        if not found or (parts := _parts(parent := found[0], depth)) is None:
            return
        found = [parts[name]] if name in parts else []
    now, before = _hash(found[0]) if found else None, change["before"]
    if now != before and not all(str(each).startswith("object ") for each in (now, before)):
        return
    try:
        value = [_serialization.unpack(change["value"])] if "value" in change else []
    except _serialization.Unstorable as why:
        raise Invalid(f"The run's context cannot be restored: {why}. Import it first.") from None
    if found and value and type(found[0]) is type(value[0]) and _refill(found[0], value[0]):
        return
    if isinstance(parent, MutableMapping):
        parent.update({path[-1]: value[0]}) if value else parent.pop(path[-1])
    elif path:
        object.__setattr__(parent, path[-1], *value) if value else delattr(parent, path[-1])


def _refill(old: Any, new: Any) -> bool:
    """Replace a collection's items in place, since the application may hold a reference to it."""
    if isinstance(old, list | set | dict):
        old.clear()
        old.extend(new) if isinstance(old, list) else old.update(new)
    return isinstance(old, list | set | dict)
