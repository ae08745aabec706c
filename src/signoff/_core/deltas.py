"""The difference between two JSON values. It is small for a history that has only grown."""

from typing import Any

Delta = dict[str, Any]


def between(start: Any, end: Any) -> Delta:
    """The delta with which `apply` turns `start` into `end`."""
    if isinstance(start, dict) and isinstance(end, dict):
        changed = [key for key in end if key not in start or not _same(start[key], end[key])]
        return {
            "keys": {key: between(start.get(key), end[key]) for key in changed},
            "drop": [key for key in start if key not in end],
        }
    if isinstance(start, list | str) and type(start) is type(end):
        head = _common_prefix(start, end)
        tail = _common_prefix(start[head:][::-1], end[head:][::-1])
        return {"head": head, "middle": end[head : len(end) - tail], "tail": tail}
    return {"whole": end}


def apply(start: Any, delta: Delta) -> Any:
    if "keys" in delta:
        kept = {key: value for key, value in start.items() if key not in delta["drop"]}
        return kept | {key: apply(start.get(key), each) for key, each in delta["keys"].items()}
    if "middle" in delta:
        return start[: delta["head"]] + delta["middle"] + start[len(start) - delta["tail"] :]
    return delta["whole"]


def _common_prefix(one: Any, other: Any) -> int:
    differing = (n for n, pair in enumerate(zip(one, other, strict=False)) if not _same(*pair))
    return next(differing, min(len(one), len(other)))


def _same(one: Any, other: Any) -> bool:
    """Equality that tells `True` from 1, unlike Python's."""
    return bool(one == other and repr(one) == repr(other))
