"""What tools write to a run's context, kept across a pause.

A context may hold keys and connections, so the application makes it anew in each process. Only
the changes are stored.
"""

from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from signoff import Invalid
from signoff.adapters import _typed
from signoff.adapters._values import short_hash

Path = list[str | int]
Change = dict[str, Any]
"""A `path`, a hash of what was there `before`, and unless that was removed, its new `value`."""

_DEPTH = 4


@dataclass(frozen=True)
class _Shot:
    kind: type
    mark: str
    parts: dict[str | int, "_Shot"] | None = None


class Context:
    def __init__(self, value: Any, changes: list[Change]) -> None:
        """Makes the `changes` of earlier processes again, in place."""
        self._value, self._earlier = value, changes
        for change in changes:
            _apply(value, change)
        self._start = _shot(value, 0)
        self.lost: str | None = None
        """Names a change that cannot be stored."""

    def changes(self) -> list[Change]:
        self.lost = None
        return [*self._earlier, *self._between(self._start, self._value, [])]

    def _between(self, old: _Shot | None, new: Any, path: Path) -> Iterator[Change]:
        parts = _parts(new, len(path))
        if old and old.parts is not None and parts is not None and old.kind is type(new):
            for name, part in parts.items():
                yield from self._between(old.parts.get(name), part, [*path, name])
            for name in old.parts.keys() - parts.keys():
                yield {"path": [*path, name], "before": old.parts[name].mark}
        elif old is None or old.mark != _mark(new):
            try:
                yield {"path": path, "before": old and old.mark, "value": _typed.pack(new)}
            except _typed.Unstorable as why:
                self.lost = f"`{'.'.join(map(str, path))}` ({why})"


def _parts(value: Any, depth: int) -> dict[Any, Any] | None:
    if depth >= _DEPTH:
        return None
    if isinstance(value, MutableMapping):
        return dict(value) if all(type(key) in (str, int) for key in value) else None
    if _typed.is_record(type(value)) or (depth == 0 and hasattr(value, "__dict__")):
        return {name: part for name, part in _typed.fields(value).items() if name[0] != "_"}
    return None


def _shot(value: Any, depth: int) -> _Shot:
    parts = _parts(value, depth)
    below = None if parts is None else {n: _shot(part, depth + 1) for n, part in parts.items()}
    return _Shot(type(value), _mark(value), below)


def _mark(value: Any) -> str:
    try:
        return short_hash(_typed.pack(value))
    except _typed.Unstorable:
        return f"object {id(value)}"


def _apply(root: Any, change: Change) -> None:
    """Not where the value is other than it was: runs may share a context, and one came later."""
    path, holder, found = change["path"], None, [root]
    for depth, name in enumerate(path):
        if not found or (parts := _parts(holder := found[0], depth)) is None:
            return
        found = [parts[name]] if name in parts else []
    now, before = _mark(found[0]) if found else None, change["before"]
    if now != before and not all(str(each).startswith("object ") for each in (now, before)):
        return
    try:
        value = [_typed.unpack(change["value"])] if "value" in change else []
    except _typed.Unstorable as why:
        raise Invalid(f"The run's context cannot be restored: {why}. Import it first.") from None
    if found and value and type(found[0]) is type(value[0]) and _refill(found[0], value[0]):
        return
    if isinstance(holder, MutableMapping):
        holder.update({path[-1]: value[0]}) if value else holder.pop(path[-1])
    elif path:
        object.__setattr__(holder, path[-1], *value) if value else delattr(holder, path[-1])


def _refill(old: Any, new: Any) -> bool:
    """In place, since the application may hold the same list."""
    if isinstance(old, list | set | dict):
        old.clear()
        old.extend(new) if isinstance(old, list) else old.update(new)
    return isinstance(old, list | set | dict)
