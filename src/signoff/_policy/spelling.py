"""Recognises a misspelt tool or agent name."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from signoff._policy.rules import fits

# How Claude's own settings name a tool of an MCP server.
_SERVER = re.compile(r"^mcp__.+?__(?=\*?\w)")
_CAMEL_CASE = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_SEPARATOR = re.compile(r"[\s_./:\-\u200b-\u200f\ufeff]+")


def misspelt(written: str, names: Collection[str]) -> str | None:
    """The name of which `written`, a name or a glob, is clearly a misspelling."""
    return min((name for name in names if _is_misspelt(written, name)), default=None)


def renamed(written: str, names: Collection[str]) -> str | None:
    """The name that is `written` with words added or dropped at one end, as in `issue_refund`."""
    return min((name for name in names if _is_end_of(_words(written), _words(name))), default=None)


def closest(written: str, names: Collection[str]) -> str | None:
    """The most similar name. It is only a guess, for use in a hint."""
    folded = {name.casefold(): name for name in names}
    close = get_close_matches(written.casefold(), folded, n=1, cutoff=0.8)
    return folded[close[0]] if close else renamed(written, names)


@lru_cache(maxsize=16_384)
def _is_misspelt(written: str, name: str) -> bool:
    if name in re.split(r"\s*[|;,]\s*", written.strip("^()$")):
        return True  # Several names in one, as in a regular expression.
    ours, theirs = _words(written), _words(name)
    if re.search(r"[*?\[]", written):
        return fits("_".join(theirs), ("_".join(ours),))
    if "".join(ours) == "".join(theirs):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    return len(ours) == len(theirs) and len(differing) == 1 and _is_typo(*differing[0])


def _is_typo(one: str, other: str) -> bool:
    """A plural or a single typo. Not `get` for `set`, `block` for `lock`, or `v2` for `v1`."""
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or not (one + other).isalpha():
        return False
    if long in (f"{short}s", f"{short}es", f"{short.removesuffix('y')}ies"):
        return True
    at = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    if len(short) > 3 and long == short[:at] + short[at : at + 2][::-1] + short[at + 2 :]:
        return True
    is_one_off = long[at + 1 :] in (short[at:], short[at + 1 :]) and len(long) - len(short) < 2
    return is_one_off and at > 0 and len(long) > 4


def _is_end_of(one: list[str], other: list[str]) -> bool:
    short, long = sorted((one, other), key=len)
    return bool(short) and short in (long[: len(short)], long[-len(short) :])


def _words(name: str) -> list[str]:
    plain = _SERVER.sub("", unicodedata.normalize("NFKC", name))
    return [word for word in _SEPARATOR.split(_CAMEL_CASE.sub("_", plain).casefold()) if word]
