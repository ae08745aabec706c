"""Writes reviews as CSV rows in which a spreadsheet finds no formula."""

import csv
import io
import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from signoff._core.records import Decision, Review
from signoff._core.secrets import mask

_COLUMNS = (
    *("id", "run", "step", "kind", "status", "agent", "tool", "rules", "proposed_args", "args"),
    *("edited", "decided_by", "comments", "risk", "opened_utc", "closed_utc", "seconds", "context"),
    *("response", "erased"),
)
_LONGEST_CELL = 32_000  # Excel breaks a row at 32,767.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def header() -> str:
    """Without its byte order mark, Excel reads UTF-8 as the local code page."""
    return "\ufeff" + _line(_COLUMNS)


def row(review: Review, context: dict[str, Any], erased: bool) -> str:
    """Erased values are left blank, since `{}` would suggest that they had been empty."""
    answered = review.status == "answered"
    response = review.decisions[-1].result if answered else None
    proposed, args, about, response = (
        None if erased else json.dumps(mask(each, review.secrets), ensure_ascii=False)
        for each in (review.proposed_args, review.args, context, response)
    )
    closed = review.closed_at
    return _line(
        (
            *(review.id, review.run_id, review.step, review.kind, review.status, review.agent),
            *(review.tool, ", ".join(review.rules), proposed, args),
            "yes" if any(each.args is not None for each in review.decisions) else "no",
            ", ".join(_name(each) for each in review.decisions if not each.void),
            "\n".join(
                f"{_name(each)}: {each.comment}" for each in review.decisions if each.comment
            ),
            *(review.advice.risk, review.created_at, closed),
            closed and round((closed - review.created_at).total_seconds()),
            *(about, response if answered else None, "yes" if erased else "no"),
        )
    )


def _name(decision: Decision) -> str:
    return f"{decision.by} (requester)" if decision.requester else decision.by


def _line(cells: Iterable[Any]) -> str:
    # Every cell is quoted, for the locales in which Excel would also split at a semicolon.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerow(map(_cell, cells))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_CELL:
        value = f"{value[:_LONGEST_CELL]}… (cut: it has {len(value):,} characters)"
    value = value.replace("\0", "<U+0000>")
    return f"'{value}" if _FORMULA.match(value) else value
