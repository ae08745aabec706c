"""A review's digest identifies what a person saw: the call, and the stage that it was at."""

import re
from typing import NamedTuple

_LATER_STAGE = re.compile(r"(.+)-([1-9][0-9]{0,3})")


class Digest(NamedTuple):
    call: str
    """The digest of the tool and its arguments, which is all that a stored decision keeps."""
    stage: int


def join(call: str, stage: int) -> str:
    return call if stage == 1 else f"{call}-{stage}"


def split(digest: str) -> Digest:
    found = _LATER_STAGE.fullmatch(digest)
    return Digest(found[1], int(found[2])) if found else Digest(digest, 1)


def same_call(one: str, other: str) -> bool:
    """Whether two digests stand for the same tool and arguments, at whichever stages."""
    return split(one).call == split(other).call
