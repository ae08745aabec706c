"""Finds the reviewed calls that are similar to a pending one, and what people decided."""

import logging
from collections import Counter
from collections.abc import Sequence

from signoff._advice import reviewed_calls, similarity
from signoff._advice.reviewed_calls import ReviewedCall
from signoff._core.people import Caller
from signoff._core.records import Similar, SimilarCase
from signoff._core.state import ReviewRow
from signoff._policy import facts, novelty
from signoff._store import policies
from signoff._store.transaction import Tx

log = logging.getLogger("signoff")

_COMPARED, _FEWEST, _SHOWN = 300, 5, 3


def for_review(tx: Tx, row: ReviewRow, viewer: Caller | None) -> Similar | None:
    """Only cases of the same tenant that the viewer may see.

    A failure is logged, as advice must not hide a review.
    """
    if row.status != "pending" or row.for_requester or row.kind in ("question", "outcome"):
        return None
    try:
        return _similar(tx, row, viewer)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        log.exception("Calls like that of review %s could not be found.", row.id)
        return None


def _similar(tx: Tx, row: ReviewRow, viewer: Caller | None) -> Similar | None:
    store, tool = reviewed_calls.store(tx), tx.tools.get(row.tool_id)
    rows = store.latest(_COMPARED, viewer, tool=row.tool, tenant=row.tenant)
    cases = [
        case
        for case in reviewed_calls.from_rows(tx, rows)
        # A verification judges a result, so it is compared only with other verifications.
        if (case.kind == "verification") == (row.kind == "verification")
    ]
    if not cases:
        return None
    calls = [(row.run_id, row.step), *((case.run_id, case.step) for case in cases)]
    meanings = store.meanings(calls) if store.meanings(calls[:1]) else {}
    given = [policies.masked(tx, row.tool_id, row.args), *(case.proposed for case in cases)]
    ours, *theirs = (
        novelty.profile(facts.comparable(tool, args), meanings.get(call))
        for args, call in zip(given, calls, strict=True)
    )
    scored = sorted(zip(similarity.scores(ours, theirs), cases, strict=True), key=lambda s: -s[0])
    return _summary([(score, case) for score, case in scored if score >= similarity.ALIKE])


def _summary(alike: Sequence[tuple[float, ReviewedCall]]) -> Similar:
    count, verdicts = len(alike), Counter(case.verdict for _, case in alike)
    shown = list(alike[:_SHOWN])
    # Always show the closest case that was corrected, as a reviewer learns most from it.
    if not any(case.wrong for _, case in shown):
        shown += [pair for pair in alike if pair[1].wrong][:1]
    return Similar(
        text=f"{verdicts['approved'] * 100 // count}% of {count} similar calls were approved."
        if count >= _FEWEST
        else f"Too few similar calls were decided to tell: {count}.",
        enough=count >= _FEWEST,
        count=count,
        approved=verdicts["approved"],
        edited=verdicts["edited"],
        rejected=verdicts["rejected"] + verdicts["answered"],
        cases=[
            SimilarCase(
                review_id=case.id,
                likeness=round(score, 2),
                verdict=case.verdict,
                args=case.proposed,
                changed={name: case.args.get(name) for name in case.changed},
                by=case.decisions[-1].by if case.decisions else None,
                comment=case.comment,
                at=case.at,
            )
            for score, case in shown
        ],
    )
