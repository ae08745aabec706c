"""The `events` key of a channel's settings, whose items may have wildcards."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator

from signoff._channels.options import mistake
from signoff._core.event_types import FOR_PEOPLE, FOR_PROGRAMS, ON_REQUEST
from signoff._core.values import shorten
from signoff._policy.document import fold, suggest
from signoff._policy.fields import Names


def _among(known: Sequence[str]) -> AfterValidator:
    def expand(patterns: list[str]) -> list[str]:
        if not patterns:
            raise mistake("`events` is empty. Name some, or remove it to get the usual ones.")
        found = []
        for pattern in patterns:
            if not (matching := [type for type in known if fnmatchcase(type, fold(pattern))]):
                fix = suggest(pattern, known, "Its events are")
                raise mistake(f"this channel has no event `{shorten(pattern, 60)}`. {fix}")
            found += matching
        return found

    return AfterValidator(expand)


PeopleEvents = Annotated[Names, _among(FOR_PEOPLE)]
ProgramEvents = Annotated[Names, _among((*FOR_PROGRAMS, *ON_REQUEST))]
