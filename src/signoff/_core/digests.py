"""A review's digest identifies what a person saw: the call, its stage and what was said since."""

import re
from typing import NamedTuple

_PARTS = re.compile(r"(.*?)(?:-([1-9][0-9]{0,3}))?(?:\.([1-9][0-9]{0,8}))?", re.DOTALL)


class Digest(NamedTuple):
    call: str
    """The digest of the tool and its arguments, which is all that a stored decision keeps."""
    stage: int
    said: int
    """How many messages the user had sent since the call was asked for."""


def join(call: str, stage: int, said: int = 0) -> str:
    return call + (f"-{stage}" if stage != 1 else "") + (f".{said}" if said else "")


def split(digest: str) -> Digest:
    found = _PARTS.fullmatch(digest)
    assert found
    return Digest(found[1], int(found[2] or 1), int(found[3] or 0))


def same_call(one: str, other: str) -> bool:
    """Whether two digests stand for the same tool and arguments, at whichever stages."""
    return split(one).call == split(other).call
