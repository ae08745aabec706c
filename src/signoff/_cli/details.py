"""A review and a run, laid out for a terminal."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from signoff._cli.output import local_time, show, styled
from signoff._core import values
from signoff._core.records import Review, Run, Step
from signoff._core.values import Args
from signoff._display import answers, diff, records
from signoff._display.shapes import Place
from signoff._display.text import as_json

if TYPE_CHECKING:
    from rich.text import Text

_COLOURS = {
    **dict.fromkeys(("pending", "paused", "held", "waiting", "unknown"), "yellow"),
    **dict.fromkeys(("approved", "finished", "done"), "green"),
    **dict.fromkeys(("rejected", "failed", "refused", "expired"), "red"),
}
_PAST_TENSE = {
    "approve": "approved",
    "reject": "rejected",
    "respond": "answered",
    "retry": "retried",
}
_NOTES = {"guidance": "guidance", "goal": "new goal", "rewind": "rewind", "summary": "summary"}
_MAX_RESULT_LENGTH = 500


def status(word: str | None) -> "Text":
    return styled(word, _COLOURS.get(word or "", ""))


def brief(args: Args, most: int = 70) -> str:
    """Arguments on one line for a table, cut off with an ellipsis if they are long."""
    return values.shorten(" ".join(f"{k}={as_json(v)}" for k, v in args.items()), most)


def _earlier_impact(it: Review) -> str | None:
    if (earlier := it.earlier_preview) is None:
        return None
    return f"Not known since the edit. For {brief(earlier.args, 200)} it was: {earlier.text}"


def review(original: Review) -> None:
    it = records.masked(original)
    chain = " > ".join(each or "?" for each in [*(p.agent for p in it.parents), it.agent])
    said = [it.agent_reason, it.confidence is not None and f"(confidence {it.confidence:g})"]
    why = "\n".join(finding.text for finding in it.findings)
    has_result = it.kind in ("verification", "sample")
    _print_fields(
        [
            ("Review", _joined(it.id, f"  {it.kind}, ", status(it.status))),
            ("Tool", f"{it.tool} ({it.title})" if it.title else it.tool),
            ("Agent", it.agent and chain),
            ("Run", f"{it.run_id}, step {it.step}"),
            ("Goal", it.message),
            *(("User since" if e.role == "user" else "Agent since", e.text) for e in it.said_since),
            ("Question" if it.question else "Why", it.question or why),
            ("Options", it.options and as_json(it.options)),
            ("Impact", it.preview or _earlier_impact(it)),
            ("Agent says", " ".join(each for each in said if each)),
            ("Arguments", None if it.question else _lines(_arguments(it.args))),
            ("Edit", _lines(changes(original.proposed_args, original.args, original.secrets))),
            ("Result", as_json(it.result, indent=2) if has_result else None),
            ("Respond with", it.status == "pending" and not it.options and _answer(it)),
            ("Stages", _lines(_stages(it))),
            ("Withdrawn by", it.withdrawn_by and f"the {it.withdrawn_by}"),
            ("Assigned to", it.assignee),
            ("Warning", it.flag and it.flag.text),
            ("Warning", _live_process_warning(it)),
            ("Decisions", _lines(_decisions(it))),
            *(
                (label, words)
                for each in it.exchanges
                for label, words in (
                    ("Asked", f"{each.by}: {each.question}"),
                    ("Agent says", each.answer or each.error or "(no answer yet)"),
                )
            ),
            ("Opened", it.created_at),
            ("Closed", it.closed_at) if it.closed_at else ("Expires", it.expires_at or "never"),
            ("Digest", it.digest),
        ]
    )


def run(original: Run, whole: bool) -> None:
    it = records.masked(original)
    effects = [f"{each.tool} {as_json(each.args)} (step {each.step})" for each in it.effects]
    _print_fields(
        [
            ("Run", _joined(it.id, "  ", status(it.status))),
            ("Agent", it.agent),
            ("Goal", it.goal),
            ("Conversation", it.conversation),
            ("Parent", it.parent_id),
            ("Requested by", it.requested_by),
            ("Context", it.context and as_json(it.context)),
            ("Not undone", _lines(map(_line, effects))),
            ("Output", None if it.output is None else _plain(it.output)),
            ("Error", it.error),
            ("Started", it.created_at),
            ("Erased", it.erased_at),
        ]
    )
    print()
    rows = []
    for step, unmasked in zip(it.steps, original.steps, strict=True):
        who, lines = _message(step) if step.message else _call(step, unmasked, whole)
        if step.abandoned:
            lines.append(styled("(set aside by a rewind)"))
        at = f"{step.created_at.astimezone():%H:%M:%S}"
        rows.append((f"{step.number:>3}", at, who, _lines(lines, "dim" * step.abandoned)))
    _print_grid(rows)


def changes(before: Any, after: Any, secrets: Collection[str] = ()) -> Iterator["Text"]:
    for change in diff.changes(before, after, secrets):
        if change.kind != "added":
            yield _line(f"- {change.name}: {as_json(change.before)}", "red")
        if change.kind != "removed":
            yield _line(f"+ {change.name}: {as_json(change.after)}", "green")


def _answer(it: Review) -> str | None:
    place = Place(schema := answers.schema_of(it))
    return "null" if answers.is_nothing(schema) else None if place.open else answers.wanted(place)


def _live_process_warning(it: Review) -> str | None:
    if it.holder is None:
        return None
    return (
        f"Process {it.holder.pid} on {it.holder.host} is still alive, so the call may yet take "
        "effect. Wait for its result, or stop that process before you check and retry."
    )


def _arguments(args: Args) -> list["Text"]:
    return [_line(f"{name}: {as_json(value)}") for name, value in args.items()] or [_line("none")]


def _stages(it: Review) -> Iterator["Text"]:
    for stage, progress in zip(it.stages, it.progress, strict=False):
        done = [f"approved by {', '.join(progress.approved_by)}"] * bool(progress.approved_by)
        owed = [f"needs {progress.lacking}"] * bool(progress.lacking and it.status == "pending")
        who = stage.via or stage.reviewers or "any reviewer"
        yield _line(", ".join([who, *done, *owed]))


def _decisions(it: Review) -> Iterator["Text"]:
    for each in it.decisions:
        did = (
            _PAST_TENSE[each.action]
            if each.args is None
            else f"edited and {_PAST_TENSE[each.action]}"
        )
        parts = [
            f"{local_time(each.at)}  {each.by}{' (the requester)' * each.requester} {did}",
            f" for {each.stands_for}" * bool(each.stands_for),
            f" with {as_json(each.result)}" * (each.action == "respond"),
            " (void since an edit)" * each.void,
            f": {each.comment}" * bool(each.comment),
        ]
        yield _line("".join(parts))


def _message(step: Step) -> tuple[str, list["Text"]]:
    assert step.message
    content = step.message.get("content")
    if step.note:
        by = f"{step.by}: " if step.by else ""
        return _NOTES[step.note], [styled(f"{by}{content}", "cyan")]
    # A reply that only calls tools is listed too, because a run can be rewound to it.
    calls = [call["function"]["name"] for call in step.message.get("tool_calls") or ()]
    lines = [styled(_plain(content))] if content else []
    return str(step.message["role"]), lines or [_line(f"(calls {', '.join(calls)})", "dim")]


def _call(step: Step, original: Step, whole: bool) -> tuple[str, list["Text"]]:
    review = f", review {step.review_id}" if step.review_id else ""
    call = _line(f"{step.tool} {as_json(step.args)}", "bold")
    lines = [_joined(call, "  ", status(step.status), review)]
    if original.proposed_args is not None:
        lines += changes(original.proposed_args, original.args, original.secrets)
    if step.problem:
        lines.append(styled(step.problem.message, "red"))
    elif step.status == "done":
        result = as_json(step.result)
        if not whole and len(result) > _MAX_RESULT_LENGTH:
            result = f"{values.shorten(result, _MAX_RESULT_LENGTH)} (--whole shows the rest)"
        lines.append(_line(f"= {result}" + f" (from {step.by})" * bool(step.by)))
    return "call", lines


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def _line(words: str, style: str = "") -> "Text":
    return styled(words, style, one_line=True)


def _joined(*parts: "str | Text") -> "Text":
    return styled("").join(map(styled, parts))


def _lines(lines: Iterable["Text"], style: str = "") -> "Text":
    return styled("\n", style).join(lines)


def _print_fields(rows: Iterable[tuple[str, Any]]) -> None:
    _print_grid([(styled(label, "dim"), value) for label, value in rows if value])


def _print_grid(rows: list[Any]) -> None:
    """Print aligned rows. Multi-line text stays in its column, so it cannot imitate a row."""
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    for row in rows:
        grid.add_row(*map(styled, row))
    for column in grid.columns:
        column.overflow, column.no_wrap = "fold", column is not grid.columns[-1]
    if rows:
        show(grid)
