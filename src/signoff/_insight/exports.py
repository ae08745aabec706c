"""Decisions as training data, and reviews as a spreadsheet, a page at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, get_args

from signoff._advice import judged_calls
from signoff._advice.judged import Judged
from signoff._core import clock
from signoff._core.calls import FINAL_ANSWER
from signoff._core.errors import Invalid
from signoff._core.insight import Dialect, ExportFormat, Lines, When
from signoff._insight import spreadsheet
from signoff._insight.training import Example, Writer
from signoff._insight.transcript_turns import Conversation
from signoff._reviews import reviews
from signoff._store import find, policies

if TYPE_CHECKING:
    from signoff._store.transaction import Tx

_AT_ONCE = 100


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
    start, end = (at and clock.moment(at, "A time", zone) for at in (since, until))
    listed = tx.reviews.page(after=after or 0, limit=_AT_ONCE, tool=tool, agent=agent)

    def is_wanted(opened: datetime) -> bool:
        return (not start or opened >= start) and (not end or opened < end)

    rows = [row for row in listed if is_wanted(row.created_at)]
    lines = [spreadsheet.header()] if format == "csv" and after is None else []
    writer = Writer(dialect or ("openai" if format == "sft" else "trl"), system)
    for run_id in dict.fromkeys(row.run_id for row in rows) if format != "csv" else ():
        cases = judged_calls.judged(tx, judged_calls.store(tx).of_run(run_id))
        if format == "sft":
            own = tx.reviews.page(after=0, limit=2**31 - 1, run_id=run_id, tool=tool)
            # Its first review brings it, so that it comes once however the pages fall.
            first = next(row for row in own if is_wanted(row.created_at))
            examples = _whole(tx, writer, cases) if first in rows else iter(())
        else:
            here = {row.id for row in rows}
            examples = _each(tx, writer, [case for case in cases if case.id in here], format)
        lines += [json.dumps(example, ensure_ascii=False) + "\n" for example in examples]
    for row in rows if format == "csv" else ():
        run = find.run(tx, row.run_id, lock=False)
        lines.append(spreadsheet.row(reviews.view(tx, row), run.context, run.erased_at is not None))
    return Lines(lines=lines, next=listed[-1].seq if len(listed) == _AT_ONCE else None)


def _whole(tx: Tx, writer: Writer, cases: list[Judged]) -> Iterator[Example]:
    """As people left it, up to the first call that they did not let stand."""
    if not cases:
        return
    talk = Conversation(tx, cases[0].run_id)
    bad = [
        case.step
        for case in cases
        if case.verdict not in ("approved", "edited") and not _is_rewritten(case)
    ]
    bad += [number for number, move in talk.own.items() if move.refused]
    end = min(bad, default=2**31)
    if any(case.step < end and case.step in talk.own for case in cases):
        for case in cases:
            if case.step in talk.own and _is_rewritten(case):
                talk.own[case.step] = talk.with_args(case.step, {"": case.decisions[-1].result})
        yield from writer.sft([move for move in talk.before(end) if not move.refused])


def _each(tx: Tx, writer: Writer, cases: list[Judged], format: str) -> Iterator[Example]:
    # A verdict on a tool's result is no verdict on the model, unless that is its own answer.
    cases = [
        case
        for case in cases
        if case.tool == FINAL_ANSWER or (case.kind != "verification" and case.verdict != "answered")
    ]
    talk = Conversation(tx, cases[0].run_id) if cases else None
    for case in cases:
        if talk is None or case.step not in talk.own:
            continue
        before, proposed = talk.before(case.step), talk.with_args(case.step, case.proposed)
        better = {"": case.decisions[-1].result} if _is_rewritten(case) else case.args
        right = talk.with_args(case.step, better)
        if format == "kto":
            yield from writer.kto(before, proposed, not case.wrong)
        if right != proposed and case.verdict != "rejected":
            pair = writer.dpo(before, right, proposed)
            yield from pair if format == "dpo" else writer.kto(before, right, True)


def _is_rewritten(case: Judged) -> bool:
    return case.tool == FINAL_ANSWER and case.decisions[-1].action == "respond"
