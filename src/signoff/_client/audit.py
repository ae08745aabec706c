"""`so.audit`: who did what, and when."""

import json
import os
from collections.abc import Iterator
from itertools import islice

from pydantic import ValidationError

from signoff._backends.protocol import Backend
from signoff._core import clock, text_files
from signoff._core.audit_lines import Checkpoint
from signoff._core.errors import Invalid
from signoff._core.records import Event, Verification

_FORMAT = "signoff-audit/1"
_MAX_LINE_LENGTH = 100_000_000
_BATCH_SIZE = 1000


class Audit:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def events(
        self, run: str | None = None, limit: int = 100, after: int | None = None
    ) -> list[Event]:
        """Oldest first, with secret arguments masked. `after` is the last id seen."""
        return self._backend.list_events(run, limit, after)

    def feed(self, limit: int = 1000, after: int | None = None) -> list[Event]:
        """Like `events`, but safe to resume from: no event with a lower id can appear later."""
        return self._backend.read_event_feed(limit, after)

    def verify(
        self, run: str | None = None, *, checkpoint: str | os.PathLike[str] | None = None
    ) -> Verification:
        """Check the hash chain of one run, or of all. This changes nothing.

        `checkpoint` is a file of the lines from an earlier `export`. With it, the check also finds
        a chain that has been rewritten since, and a run that has been deleted.
        """
        problems: list[str] = []
        if checkpoint is not None:
            checkpoints = (each for each in _checkpoints(checkpoint) if run in (None, each.run_id))
            while batch := list(islice(checkpoints, _BATCH_SIZE)):
                problems += self._backend.compare_checkpoints(batch).problems
        if run is not None and problems:
            return Verification(runs=1, events=0, problems=problems)  # The run may be deleted.
        found = self._backend.verify_trail(run)
        return found.model_copy(update={"problems": found.problems + problems})

    def export(self, run: str | None = None, *, events: bool = True) -> Iterator[str]:
        """The trail as lines of JSON, each chain followed by its checkpoint.

        With `events=False` it has only the checkpoints, which hold no content.
        """
        page, chains = self._backend.export_trail(run, events, None), 0
        yield _line(line="start", format=_FORMAT, at=clock.now().isoformat())
        while True:
            for each in page.lines:
                chains += isinstance(each, Checkpoint)
                yield _line(**each.model_dump())
            if page.next is None:
                break
            page = self._backend.export_trail(run, events, page.next)
        yield _line(line="end", checkpoints=chains)


def _line(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n"


def _checkpoints(path: str | os.PathLike[str]) -> Iterator[Checkpoint]:
    """The checkpoints in an export. An incomplete file is refused, as it would skip batch runs."""
    advice = "Give a whole file from `signoff audit export`."
    count, ended = 0, False
    for number, text in enumerate(text_files.read_lines(path, _MAX_LINE_LENGTH), 1):
        if not text.strip():
            continue
        try:
            line = json.loads(text.lstrip("\ufeff"))  # Joined files each start with a BOM.
            if (kind := line["line"]) == "checkpoint":
                count += 1
                yield Checkpoint.model_validate(line)
            elif kind == "end" and line["checkpoints"] != count:
                raise Invalid(f"{path} lacks checkpoints that it once had. {advice}")
            elif kind == "end":
                count = 0
            ended = kind == "end"
        except Invalid:
            raise
        except (ValueError, KeyError, TypeError, RecursionError, ValidationError):
            raise Invalid(
                f"{path}, line {number}: this is no line of an export. {advice}"
            ) from None
    if not ended:
        raise Invalid(f"{path} is empty or cut short: its last line is not its end. {advice}")
