"""Reading a conversation as its user had it: messages, calls and answers, in their real order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from signoff._accounts import access
from signoff._core import history, tenants, values
from signoff._core.calls import FINAL_ANSWER
from signoff._core.conversations import Conversation, ConversationEntry, TurnState
from signoff._core.state import RunState, StepRow
from signoff._runs import agents, runs, transcripts, views, watches
from signoff._store import find, policies, turns
from signoff._store.transaction import Tx

_Placed = tuple[tuple[int, int], ConversationEntry]

_FIRST_RUN = "SELECT id FROM signoff_runs WHERE conversation = ? ORDER BY seq LIMIT 1"


def read(tx: Tx, conversation: str, agent: str) -> Conversation:
    name = values.name(conversation, "A conversation's id")
    found = turns.of_conversation(tx, name, values.name(agent, "An agent's name"))
    if found and not access.may_see_run(tx, found[0].id):
        found = []
    shown = list(turns.derived(tx, found, _turn))
    placed = [each for _, entries in shown for each in entries]
    first = find.run(tx, found[0].id, lock=False) if found else None
    unfinished = [find.run(tx, each.id, lock=False) for each in found if not each.ended]
    began = tx.database.rows(_FIRST_RUN, name)
    return Conversation(
        id=name,
        requested_by=first.requested_by if first else None,
        tenant=tenants.of(first.context) if first else None,
        is_foreign=bool(began) and not (first and first.id == began[0][0]),
        turns=[state for state, _ in shown],
        entries=[entry for _, entry in sorted(placed, key=lambda each: each[0])],
        watches=[
            watch
            for run in unfinished
            for watch in watches.until_due(tx, run.id) or [watches.of_run(tx, run)]
        ],
    )


def _turn(
    tx: Tx, run: RunState, steps: list[StepRow]
) -> tuple[tuple[TurnState, list[_Placed]], list[object] | None]:
    placed = list(_placed(tx, run, steps))
    # A review tells of other turns, a child has its own version, and a lease runs out unnoticed.
    can_change = run.has_children or run.lease or any(e.review_id or e.claim_until for e in steps)
    contents: list[object] = [(entry.content, entry.images, entry.call) for _, entry in placed]
    return (_state(tx, run), placed), None if can_change else contents


def _state(tx: Tx, run: RunState) -> TurnState:
    return TurnState(
        id=run.id,
        status="held" if run.held and not run.ended else run.status,
        busy=runs.is_leased(tx, run),
        due=not run.ended and bool(agents.is_due(tx, run.id)),
        scheduled=run.status == "paused" and not run.held and run.resume_at is not None,
        answer_for_requester=run.status == "paused" and _is_answer_for_requester(tx, run),
        error=run.error,
    )


def _is_answer_for_requester(tx: Tx, turn: RunState) -> bool:
    tree = find.tree(tx, turn.id, lock=False) if turn.has_children else [turn]
    answers = (e for run in tree for e in tx.steps.unfinished(run.id) if e.tool == FINAL_ANSWER)
    reviews = (tx.reviews.get(step.review_id) for step in answers if step.review_id)
    return any(each and each.status == "pending" and each.for_requester for each in reviews)


def _placed(tx: Tx, run: RunState, steps: Sequence[StepRow]) -> Iterator[_Placed]:
    below = _reviewed_calls_below(tx, run)
    words = _own_words(steps) if run.kind == "agent" else _recorded_words(steps)
    withheld = set() if run.kind == "agent" else _possible_drafts(tx, run, steps)
    for step in steps:
        place = turns.place(run, step.number, for_model=False)
        if step.abandoned:
            continue
        if said := words.get(step.number):
            shown = (step.message or {}).get("images") if run.kind == "agent" else None
            yield place, _entry(said[0], run, step, content=said[1], images=shown or [])
        elif _is_shown(step):
            hidden: dict[str, Any] = {"result": None} if step.number in withheld else {}
            yield place, _entry("call", run, step, call=views.call(tx, run, step, **hidden))
        for entry in below.pop(step.number, ()):
            yield place, entry
    end = turns.last_place(run)
    yield from ((end, entry) for entry in below.get(None, ()))
    if run.status == "finished" and run.output is not None:
        at, id = run.updated_at, run.id
        answer = ConversationEntry(
            type="answer", turn=id, run_id=id, step=0, content=run.output, at=at
        )
        yield end, answer


def _own_words(steps: Sequence[StepRow]) -> dict[int, tuple[str, Any]]:
    """The built-in agent's request, and the text of each reply that made calls."""
    found = {}
    for step in steps:
        if not (step.message and step.message["content"]):
            continue
        if step.key == history.GOAL:
            found[step.number] = "user", step.message["content"]
        elif transcripts.is_reply(step) and step.message.get("tool_calls"):
            found[step.number] = "text", step.message["content"]
    return found


def _recorded_words(steps: Sequence[StepRow]) -> dict[int, tuple[str, Any]]:
    """The same for a framework, whose record also has drafts and the prompts of paused turns."""
    found: dict[int, tuple[str, Any]] = {}
    for step, following in zip_longest(steps, steps[1:]):
        if not (step.message and step.message["content"]) or step.actor:
            continue
        if step.message["role"] == "user":
            found.pop(step.number - 1, None)  # Of several prompts in a row, its own is the last.
            found[step.number] = "user", step.message["content"]
        elif step.message["role"] == "assistant" and following and _is_shown(following):
            found[step.number] = "text", step.message["content"]
    return found


def _possible_drafts(tx: Tx, run: RunState, steps: Sequence[StepRow]) -> set[int]:
    """The calls just before an unreleased answer. A framework may answer with a call's result."""
    found: set[int] = set()
    batch: list[StepRow] = []
    for step in steps:
        if _is_shown(step):
            batch.append(step)
            continue
        is_changed = step.problem or step.actor or step.proposed_args is not None
        if step.tool == FINAL_ANSWER and (is_changed or step.status != "done" or step.abandoned):
            found |= {each.number for each in batch}
        batch = []
    is_next = batch and not run.ended and all(each.ended for each in batch)
    if is_next and policies.current(tx).covering(FINAL_ANSWER, run.agent):
        found |= {each.number for each in batch}
    return found


def _reviewed_calls_below(tx: Tx, turn: RunState) -> dict[int | None, list[ConversationEntry]]:
    """Sub-agents' calls that needed a person, by the step of the turn that led to them."""
    found = defaultdict(list)
    origins: dict[str | None, int | None] = {}
    for run in find.tree(tx, turn.id, lock=False)[1:] if turn.has_children else ():
        origin = origins[run.id] = origins.get(run.parent_id, run.parent_step)
        for step in tx.steps.of_run(run.id) if access.may_see_run(tx, run.id) else ():
            if step.review_id and _is_shown(step):
                found[origin].append(_entry("call", turn, step, call=views.call(tx, run, step)))
    return found


def _is_shown(step: StepRow) -> bool:
    return step.kind == "call" and step.tool != FINAL_ANSWER and not step.abandoned


def _entry(type: Any, turn: RunState, step: StepRow, **rest: Any) -> ConversationEntry:
    return ConversationEntry(
        type=type, turn=turn.id, run_id=step.run_id, step=step.number, at=step.created_at, **rest
    )
