"""Exports decisions as training data, and reviews as a spreadsheet, one page at a time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import get_args

from signoff._advice import reviewed_calls
from signoff._advice.reviewed_calls import ReviewedCall
from signoff._core import clock
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Invalid
from signoff._core.insight import Dialect, ExportFormat, Lines, When
from signoff._insight import spreadsheet
from signoff._insight.export_queries import ExportQueries, Filters
from signoff._insight.training import Writer
from signoff._insight.transcripts import Transcript, Transcripts
from signoff._reviews import reviews
from signoff._store import find, policies
from signoff._store.transaction import Tx

_REVIEWS_IN_A_PAGE = 100
_STEPS_IN_A_PAGE = 50_000
"""Every example holds all the steps before it, so a page ends early where runs are long."""


def page(
    tx: Tx,
    format: ExportFormat,
    dialect: Dialect | None = None,
    system: str | None = None,
    since: When | None = None,
    until: When | None = None,
    tool: str | None = None,
    agent: str | None = None,
    after: int | None = None,
) -> Lines:
    """The filters choose reviews. For `sft`, a conversation comes whole if one of them is in it."""
    find.check_page(1, tool=tool, agent=agent)
    if format not in get_args(ExportFormat):
        known = ", ".join(get_args(ExportFormat))
        raise Invalid(f"There is no format {format!r}. Use one of: {known}.")
    dialect = find.choice(dialect, "dialect", Dialect)
    if format == "kto" and dialect == "openai":
        raise Invalid("OpenAI has no KTO format. Leave the dialect out, or export `dpo`.")
    zone = clock.zone(policies.current(tx).timezone)
    since, until = (at and clock.moment(at, "A time", zone) for at in (since, until))
    filters = Filters(since, until, tool, agent)
    if format == "csv":
        return _spreadsheet_page(tx, filters, after)
    writer = Writer(dialect or ("openai" if format == "sft" else "trl"), system)
    return _training_page(tx, format, writer, filters, after)


def _spreadsheet_page(tx: Tx, filters: Filters, after: int | None) -> Lines:
    listed = tx.reviews.page(
        after=after or 0, limit=_REVIEWS_IN_A_PAGE, tool=filters.tool, agent=filters.agent
    )
    lines = [spreadsheet.header()] if after is None else []
    for row in listed:
        if filters.include(row.created_at):
            run = find.run(tx, row.run_id, lock=False)
            erased = run.erased_at is not None
            lines.append(spreadsheet.row(reviews.view(tx, row), run.context, erased))
    return Lines(lines=lines, next=listed[-1].seq if len(listed) == _REVIEWS_IN_A_PAGE else None)


def _training_page(
    tx: Tx, format: ExportFormat, writer: Writer, filters: Filters, after: int | None
) -> Lines:
    queries = ExportQueries(tx.connection)
    listed = queries.page(after or 0, _REVIEWS_IN_A_PAGE, filters, mark_first=format == "sft")
    last = listed[-1].seq if len(listed) == _REVIEWS_IN_A_PAGE else None
    # For `sft` a run is exported with its first review, so it comes once wherever the pages end.
    rows = [row for row in listed if filters.include(row.created_at) and not row.is_later]
    runs = queries.runs({row.run_id for row in rows})
    turns = queries.earlier_turns(runs)

    sizes = accumulate(runs[row.run_id][1] + sum(turns[row.run_id].values()) for row in rows)
    if (fitting := max(sum(size <= _STEPS_IN_A_PAGE for size in sizes), 1)) < len(rows):
        rows, last = rows[:fitting], rows[fitting - 1].seq

    calls: dict[str, list[ReviewedCall]] = {row.run_id: [] for row in rows}
    if format == "sft":
        reviewed = queries.reviewed("run_id", calls)
    else:
        reviewed = queries.reviewed("seq", [row.seq for row in rows])
    for call in reviewed_calls.from_rows(tx, reviewed):
        if format == "sft" or _has_examples(call, format):
            calls[call.run_id].append(call)
    calls = {id: own for id, own in calls.items() if own}

    transcripts = Transcripts(
        tx, queries.steps({each for id in calls for each in (id, *turns[id])})
    )
    lines: list[str] = []
    for id, own in calls.items():
        transcript = transcripts.of(id, runs[id][0], list(turns[id]))
        if format == "sft":
            lines += _conversation(writer, transcript, own)
        else:
            lines += _preferences(writer, transcript, own, format)
    return Lines(lines=lines, next=last)


def _conversation(
    writer: Writer, transcript: Transcript, calls: Sequence[ReviewedCall]
) -> Iterator[str]:
    """The run with people's corrections, up to the first call that was refused or failed."""
    own = dict(transcript.own)
    refused = [
        call.step
        for call in calls
        if call.verdict not in ("approved", "edited") and not _is_rewritten_answer(call)
    ]
    end = min([*refused, *(step for step, entry in own.items() if entry.refused)], default=2**31)
    if any(call.step < end and call.step in own for call in calls):
        for call in calls:
            if call.step in own and _is_rewritten_answer(call):
                own[call.step] = transcript.with_args(call.step, {"": call.decisions[-1].result})
        entries = transcript._replace(own=own).before(end)
        yield from writer.sft([entry for entry in entries if not entry.refused])


def _preferences(
    writer: Writer, transcript: Transcript, calls: Sequence[ReviewedCall], format: ExportFormat
) -> Iterator[str]:
    for call in (each for each in calls if each.step in transcript.own):
        before = transcript.before(call.step)
        proposed = transcript.with_args(call.step, call.proposed)
        better = {"": call.decisions[-1].result} if _is_rewritten_answer(call) else call.args
        corrected = transcript.with_args(call.step, better)
        if format == "kto":
            yield writer.kto(before, proposed, not call.wrong)
        if corrected != proposed and call.verdict != "rejected":
            if format == "kto":
                yield writer.kto(before, corrected, True)
            else:
                yield writer.dpo(before, corrected, proposed)


def _has_examples(call: ReviewedCall, format: ExportFormat) -> bool:
    if format == "dpo" and call.proposed is call.args and not _is_rewritten_answer(call):
        return False
    # A verdict on a tool's result says nothing about the model, unless that is its own answer.
    return call.tool == FINAL_ANSWER or (call.kind != "verification" and call.verdict != "answered")


def _is_rewritten_answer(call: ReviewedCall) -> bool:
    return call.tool == FINAL_ANSWER and call.decisions[-1].action == "respond"
