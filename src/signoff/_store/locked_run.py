"""A run that an operation has locked: reading its steps and reviews, and finding what changed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from signoff._core.state import Moment, ReviewRow, RunState, StepRow
from signoff._store import rows
from signoff._store.memory import StoredRun, new_version
from signoff._store.rows import REVIEW, RUN, STEP, RowFormat, Values, Write

Query = Callable[..., Sequence[Values]]

UNFINISHED = ("waiting", "started")
BLOCKING = "status = 'pending' AND kind != 'sample'"

_MOST_ROWS, _MOST_CHARACTERS = 32, 200_000
"""How much of a run a process keeps in memory between operations."""

_NUMBER, _KEY, _STATUS = (STEP.place[name] for name in ("number", "key", "status"))
_ID, _REVIEW_STATUS, _KIND = (REVIEW.place[name] for name in ("id", "status", "kind"))
_SEQ, _VERSION = RUN.place["seq"], RUN.place["version"]
_RUN_STATUS, _HELD = RUN.place["status"], RUN.place["held"]


class LockedRun:
    """A step or a review is read at most once, and is then the same object each time."""

    def __init__(
        self, run: RunState, stored: StoredRun | None, moment: Moment, query: Query
    ) -> None:
        """`stored` is None for a run that is being made."""
        self.run, self._query = run, query
        self._row = stored.row if stored else None
        self._steps = dict(stored.steps) if stored else {}
        self._reviews = dict(stored.reviews) if stored else {}
        self._size = stored.size if stored else 0
        self._saving: list[tuple[Any, list[Any], Write]] = []
        self.other_writes: list[Write] = []
        """Rows of other tables that belong to the run, and are saved with it."""
        self.is_saved = False
        """Whether this transaction has given it a new version."""
        self._at_first = run.resume_at, run.lease
        run.moment = moment
        for id, values in self._reviews.items():
            if values[_REVIEW_STATUS] == "pending" and values[_KIND] != "sample":
                run.loaded_reviews[id] = REVIEW.decode(values)

    @property
    def stored_version(self) -> int | None:
        return version_of(self._row) if self._row else None

    def step(self, number: int) -> StepRow | None:
        if step := self.run.loaded_steps.get(number):
            return step
        if number not in self._steps and number <= self.run.steps:
            self._read_steps("number = ?", number)
        if values := self._steps.get(number):
            step = self.run.loaded_steps[number] = STEP.decode(values)
        return step

    def step_with_key(self, key: str) -> StepRow | None:
        if not self.has_all_steps:
            self._read_steps('"key" = ?', key)
        steps = self._steps_among(n for n, values in self._steps.items() if values[_KEY] == key)
        return next((step for step in steps if step.key == key), None)

    def steps_from(self, first: int) -> list[StepRow]:
        numbers, loaded = range(first, self.run.steps + 1), self.run.loaded_steps
        if any(number not in self._steps and number not in loaded for number in numbers):
            self._read_steps("number >= ?", first)
        return [step for number in numbers if (step := self.step(number))]

    def unfinished_steps(self) -> list[StepRow]:
        if not self.has_all_steps:
            self._read_steps(f"status IN {UNFINISHED}")
        steps = self._steps_among(n for n, v in self._steps.items() if v[_STATUS] in UNFINISHED)
        return sorted((s for s in steps if s.status in UNFINISHED), key=lambda step: step.number)

    @property
    def has_all_steps(self) -> bool:
        return len(self._steps.keys() | self.run.loaded_steps.keys()) >= self.run.steps

    def review(self, id: str) -> ReviewRow | None:
        """None unless it is in memory. See `add_review`."""
        if (review := self.run.loaded_reviews.get(id)) is None and id in self._reviews:
            review = self.run.loaded_reviews[id] = REVIEW.decode(self._reviews[id])
        return review

    def add_review(self, values: Values) -> ReviewRow:
        """Take in one of the run's reviews, as it was read from the database."""
        if values[_ID] not in self.run.loaded_reviews:
            self._reviews.setdefault(values[_ID], values)
            self._size += rows.size([values])
        review = self.review(values[_ID])
        assert review
        return review

    def changes(self, always: bool = False) -> list[Write]:
        """What to write, the run itself first. With `always`, it gets a new version in any case."""
        run, self._saving = self.run, []
        self._compare(STEP, run.loaded_steps, self._steps)
        self._compare(REVIEW, run.loaded_reviews, self._reviews)
        # Updates come first, since one may free a key or close a review before an insert.
        self._saving.sort(key=lambda each: not each[2].shape.key)
        values = RUN.encode(run)
        always = always or bool(self.other_writes)
        if not (always or self._saving or self._row is None or RUN.write(self._row, values)):
            return []
        values[_VERSION] = new_version()
        write = RUN.write(self._row, values)
        assert write
        self._saving.insert(0, (run, values, write))
        own = [write for _, _, write in self._saving]
        return own + self.other_writes + rows.event_writes(run.new_events)

    @property
    def may_have_waiters(self) -> bool:
        """Announcements make PostgreSQL commit one at a time, so an ordinary call sends none."""
        run, before = self.run, self._row
        was_waiting = before and (before[_RUN_STATUS] != "running" or before[_HELD])
        is_waiting = run.status != "running" or run.held or run.watched
        return bool(was_waiting or is_waiting or run.loaded_reviews)

    @property
    def needs_a_job(self) -> bool:
        """Whether it has been given a time to resume, or has one and was left by its process."""
        resume_at, lease = self._at_first
        was_left = lease is not None and self.run.lease is None
        return self.run.resume_at is not None and (self.run.resume_at != resume_at or was_left)

    def saved(self, numbers: Sequence[int]) -> None:
        """Note that `changes` were written. `numbers` is what the database answered to each."""
        self.other_writes = []
        self._size += rows.size([write.values for _, _, write in self._saving])
        for (row, values, write), number in zip(self._saving, numbers, strict=False):
            if write.shape.numbered:
                row.seq = values[_SEQ] = number
            if isinstance(row, StepRow):
                self._steps[row.number] = values
            elif isinstance(row, ReviewRow):
                self._reviews[row.id] = values
            else:
                self._row, row.version, row.new_events = values, values[_VERSION], []
                self.is_saved = True

    def to_remember(self) -> StoredRun | None:
        """Of a long run, the rows that this operation used. None if even those are too large."""
        run = self.run
        if self._row is None or run.ended:
            return None
        steps, reviews, size = self._steps, self._reviews, self._size
        if len(steps) + len(reviews) <= _MOST_ROWS and size <= _MOST_CHARACTERS:
            return StoredRun(self._row, steps, reviews, size)
        latest = sorted(run.loaded_steps)[-_MOST_ROWS // 4 :]
        steps = {number: self._steps[number] for number in latest}
        reviews = {each.id: self._reviews[each.id] for each in run.blocking_reviews}
        size = rows.size([self._row, *steps.values(), *reviews.values()])
        return StoredRun(self._row, steps, reviews, size) if size <= _MOST_CHARACTERS else None

    def _compare(
        self, form: RowFormat[Any], loaded: dict[Any, Any], stored: dict[Any, Values]
    ) -> None:
        for key, row in loaded.items():
            if write := form.write(stored.get(key), values := form.encode(row)):
                self._saving.append((row, values, write))

    def _steps_among(self, numbers: Iterable[int]) -> list[StepRow]:
        """These steps, and all that are loaded, since a loaded one may have changed."""
        for number in numbers:
            self.step(number)
        return list(self.run.loaded_steps.values())

    def _read_steps(self, condition: str, *parameters: Any) -> None:
        query = f"{STEP.select} WHERE run_id = ? AND {condition}"
        for values in self._query(query, self.run.id, *parameters):
            if values[_NUMBER] not in self.run.loaded_steps:
                self._steps.setdefault(values[_NUMBER], values)
                self._size += rows.size([values])


def load(row: Values, query: Query) -> StoredRun:
    """A run with the reviews that block it. Its steps are read as they are needed."""
    blocking = f"{REVIEW.select} WHERE run_id = ? AND {BLOCKING}"
    reviews = sorted(query(blocking, row[RUN.place["id"]]), key=lambda each: each[_SEQ])
    return StoredRun(row, {}, {each[_ID]: each for each in reviews}, rows.size([row, *reviews]))


def version_of(row: Values) -> int:
    version: int = row[_VERSION]
    return version
