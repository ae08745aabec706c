"""Finding and reading reviews."""

from signoff._advice import similar
from signoff._core import digests, questions, reviewing, values
from signoff._core.errors import Invalid
from signoff._core.people import Caller
from signoff._core.records import Advice, Review, ReviewKind, ReviewStatus
from signoff._core.state import ReviewRow
from signoff._reviews import liveness, previews, said_since
from signoff._store import find, policies
from signoff._store.transaction import Tx


def get(tx: Tx, id: str) -> Review:
    return view_with_similar_cases(tx, find.review(tx, id), tx.caller)


def page(
    tx: Tx,
    status: str | None,
    run: str | None,
    tool: str | None,
    kind: str | None,
    limit: int,
    after: str | None,
    conversation: str | None = None,
) -> list[Review]:
    find.check_page(limit, run=run, tool=tool, conversation=conversation)
    status = find.choice(status, "status", ReviewStatus)
    kind = find.choice(kind, "kind", ReviewKind)
    start = 0 if after is None else find.review(tx, after).seq or 0
    rows = tx.reviews.page(
        start, limit, conversation, status=status, run_id=run, tool=tool, kind=kind
    )
    return [view(tx, row) for row in rows]


def complete_id(tx: Tx, prefix: str) -> str:
    """The id of the one review that begins with `prefix`."""
    ids = tx.reviews.ids_starting(values.name(prefix, "A review's id").strip().lower(), limit=6)
    if not ids:
        raise find.no_review(prefix)
    if len(ids) > 1:
        some = ", ".join(ids[:5]) + (" and more" if len(ids) > 5 else "")
        raise Invalid(f"{prefix!r} is ambiguous: it begins {some}. Type more of the id.")
    return ids[0]


def view(tx: Tx, row: ReviewRow) -> Review:
    tool = tx.tools.get(row.tool_id)
    findings = row.requirements.findings
    reasons = [finding.text for finding in findings]
    if row.agent_reason:
        reasons.append(f"The agent says: “{row.agent_reason}”")
    asked = row.args if row.kind == "question" else {}
    escalation = row.requirements.escalation(row.stage)
    timed_from = reviewing.timed_from(row.created_at, row.decisions)
    cut_off = row.kind == "outcome" and row.status == "pending"
    call = values.digest(row.tool, row.args)
    seen = digests.join(call, row.stage, said_since.count(row))
    return Review(
        id=row.id,
        run_id=row.run_id,
        step=row.step,
        kind=row.kind,
        status=row.status,
        agent=row.agent,
        tool=row.tool,
        title=tool.title,
        description=tool.description,
        parameters=tool.parameters,
        returns=tool.returns,
        args=row.args,
        proposed_args=row.args if row.proposed_args is None else row.proposed_args,
        secrets=policies.secret_names(tx, row.tool_id),
        result=row.result,
        question=asked.get("question"),
        options=asked.get("options"),
        digest=seen if row.status == "pending" else call,
        rules=list(dict.fromkeys(finding.rule for finding in findings)),
        reason=" ".join(reasons),
        findings=findings,
        agent_reason=row.agent_reason,
        confidence=row.confidence,
        preview=row.preview,
        earlier_preview=previews.earlier(tx, row),
        reviewers=row.reviewers,
        for_requester=row.for_requester and row.status == "pending",
        withdrawn_by=row.withdrawn_by,
        stage=row.stage,
        stages=row.requirements.stages,
        progress=row.progress,
        via=row.via,
        assignee=row.assignee,
        escalate_to=escalation.to if escalation else None,
        escalate_at=timed_from + escalation.after if escalation else None,
        escalated=row.escalated_to is not None,
        flag=row.flag,
        holder=liveness.living_holder(tx, find.step(tx, row.run_id, row.step)) if cut_off else None,
        decisions=row.decisions,
        message=row.message,
        parents=row.parents or [],
        said_since=said_since.of(tx, row),
        exchanges=[questions.as_of(each, tx.now) for each in row.exchanges or ()],
        advice=_advice(row),
        created_at=row.created_at,
        expires_at=row.expires_at,
        closed_at=row.closed_at,
    )


def view_with_similar_cases(tx: Tx, row: ReviewRow, viewer: Caller | None) -> Review:
    review = view(tx, row)
    if (found := similar.for_review(tx, row, viewer)) is None:
        return review
    advice = review.advice.model_copy(update={"similar": found})
    return review.model_copy(update={"advice": advice})


def _advice(row: ReviewRow) -> Advice:
    stored = row.advice or Advice()
    return stored if row.risk is None else stored.model_copy(update={"risk": row.risk})
