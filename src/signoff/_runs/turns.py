"""Operations on runs that a framework drives: their messages, saved state and ending."""

from collections import Counter
from itertools import takewhile
from typing import Any

from signoff._accounts import access
from signoff._core import transitions, values
from signoff._core.calls import Lease, RunOptions, ToolSpec
from signoff._core.records import Ability, Message, Problem, RunStatus
from signoff._core.state import RunState
from signoff._core.turns import Lookup, TurnStatus, TurnSummary, TurnView, since_last_prompt
from signoff._policy import possible_actions
from signoff._reviews import said_since
from signoff._runs import conversations, directions, holds, leases, runs, saved_state, views
from signoff._store import find, policies
from signoff._store.transaction import Tx


def record(
    tx: Tx,
    run_options: RunOptions,
    messages: list[Message],
    abilities: list[Ability] | None = None,
    lease: Lease | None = None,
) -> TurnStatus:
    """Add the messages that the run lacks. The run is made if it is new."""
    run = _open(tx, run_options, abilities, lease)
    directions.read(tx, run.id)
    _add_messages(tx, run, messages)
    return _standing(run)


def update(
    tx: Tx,
    run_options: RunOptions,
    *,
    abilities: list[Ability],
    lease: Lease | None,
    messages: list[Message],
    state: Any = None,
    state_version: int | None = None,
    rewinds: int | None = None,
    reads_directions: bool = True,
    tools: list[ToolSpec],
    key: str | None = None,
) -> TurnView:
    """`record`, then `save` unless `state` is None, then `look`, in one transaction.

    `state_version` and `rewinds` describe the adapter's copy of the run. If either is given and is
    out of date, neither the messages nor the state are stored, and the answer has the saved state.
    With `reads_directions`, the adapter passes people's directions on, so they count as read.
    """
    run = _open(tx, run_options, abilities, lease)
    if reads_directions:
        directions.read(tx, run.id)
    standing = _standing(run)
    applied = state_version in (None, run.state_version) and (
        rewinds in (None, len(standing.rewinds))
    )
    if applied:
        _add_messages(tx, run, messages)
    if applied and state is not None:
        _save(tx, run, state)
    step = tx.steps.by_key(run.id, key) if key else None
    return TurnView(
        **dict(standing),
        applied=applied,
        state_version=run.state_version,
        state=None if applied else saved_state.get(tx, run.id),
        has_later_turn=not applied and saved_state.newest_turn_after(tx, run) is not None,
        possible_actions=[
            possible_actions.of(policies.current(tx), run.agent, tool) for tool in tools
        ],
        call=views.call(tx, run, step) if step else None,
    )


def finish(
    tx: Tx, run_options: RunOptions, abilities: list[Ability], messages: list[Message], output: Any
) -> None:
    """Record a run's last messages, and finish it unless another process is still working in it."""
    record(tx, run_options, messages, abilities)
    run = find.run(tx, run_options.id)
    if run.status == "cancelled":
        raise runs.cancelled(run)
    if not run.ended and not runs.is_leased(tx, run):
        runs.try_to_finish(tx, run, output)


def look(tx: Tx, run_options: RunOptions, tool: ToolSpec | None, key: str | None) -> Lookup:
    """What the policy could do to a call of `tool`, and the stored call that has this `key`."""
    run = tx.runs.get(run_options.id)
    step = tx.steps.by_key(run.id, key) if run and key else None
    return Lookup(
        possible_actions=possible_actions.of(
            policies.current(tx), run.agent if run else run_options.agent, tool
        ),
        call=views.call(tx, run, step) if run and step else None,
    )


def standing(tx: Tx, run_id: str) -> TurnStatus:
    return _standing(find.run(tx, run_id, lock=False))


def of_conversation(tx: Tx, conversation: str, statuses: list[RunStatus]) -> list[TurnSummary]:
    """Oldest first. A held run is selected by the status that it will have once it is released."""
    found = saved_state.summaries(tx, conversation, statuses)
    return [each for each in found if access.may_see_run(tx, each.id)]


def save(tx: Tx, run_id: str, state: Any, lease: Lease | None = None) -> None:
    _save(tx, leases.lock_with_lease(tx, run_id, lease), state)


def load(tx: Tx, run_id: str) -> Any:
    """The run's saved state, or else that of the latest earlier turn of its conversation."""
    run = find.run(tx, run_id, lock=False)
    state = saved_state.get(tx, run.id)
    if state is None and (before := saved_state.turn_before(tx, run, with_state=True)):
        return saved_state.get(tx, before)
    return state


def abandon(tx: Tx, run_id: str) -> TurnStatus:
    """Withdraw a run's reviews, and finish it.

    A held run stays as it is, until a person releases it.
    """
    run = find.run(tx, run_id)
    if not run.ended and not run.held and not runs.is_leased(tx, run):
        _withdraw_reviews(tx, run)
        runs.try_to_finish(tx, run, None)
    return _standing(run)


def branch(tx: Tx, run_id: str) -> TurnStatus:
    """The application has gone back in a run's history, as "regenerate" does in a chat.

    What the old branch waited for is withdrawn. What it did stands, and counts in the totals.
    """
    run = find.run(tx, run_id)
    runs.check_not_erased(run)
    if run.status != "cancelled":
        for each in find.tree(tx, run.id):
            if not each.ended:
                _withdraw_reviews(tx, each)
                _void_approvals(tx, each)
                if each is not run:
                    runs.try_to_finish(tx, each, None)
        if run.status == "finished":
            run.status, run.output = "running", None
            holds.reopen(tx, run)
        run.emit("run.branched")
    return _standing(run)


def _open(
    tx: Tx, run_options: RunOptions, abilities: list[Ability] | None, lease: Lease | None
) -> RunState:
    run = (
        leases.lock_with_lease(tx, run_options.id, lease) if lease else runs.begin(tx, run_options)
    )
    if abilities is not None:
        is_new, run.abilities = run.abilities is None and not run.steps, abilities
        if is_new:
            conversations.begin_turn(tx, run)
    if run_options.tools is not None:
        run.tools = run_options.tools
    return run


def _add_messages(tx: Tx, run: RunState, messages: list[Message]) -> None:
    """A framework sends its whole history each time, so each message is keyed by its content."""
    if not messages or run.ended:
        return
    latest = since_last_prompt(messages)
    if len(latest) < len(messages) and saved_state.turn_before(tx, run):
        messages = latest
    messages = _without_earlier_prompts(tx, run, messages)
    known, steps = {step.key for step in tx.steps.outline(run.id)}, run.steps
    counts: Counter[str] = Counter()
    for message in messages:
        # The reasoning is no part of the key, since a framework may drop it from its history.
        words = {name: message[name] for name in ("role", "content")}
        counts[content := values.fingerprint(words if words["content"] else message)] += 1
        if (key := values.fingerprint("recorded", content, counts[content])) not in known:
            transitions.add_message(run, key, message)
    if run.steps > steps:
        said_since.note_recorded(tx, run, steps + 1)


def _save(tx: Tx, run: RunState, state: Any) -> None:
    runs.check_not_erased(run)
    if state is None:
        saved_state.delete(tx, run)
    elif not saved_state.put(tx, run, state):
        _drop_previous_state(tx, run)


def _drop_previous_state(tx: Tx, run: RunState) -> None:
    """Each turn's state holds the whole history, so keeping them all would take quadratic space."""
    id = saved_state.turn_before(tx, run, with_state=True)
    if id and (previous := find.run(tx, id)).ended:
        saved_state.delete(tx, previous)


def _void_approvals(tx: Tx, run: RunState) -> None:
    for step in tx.steps.unfinished(run.id):
        if step.status == "waiting":
            why = f"The conversation went back to before this call, so {step.tool} did not run."
            runs.cancel_call(tx, run, step, Problem(kind="unused", message=why), why)


def _withdraw_reviews(tx: Tx, run: RunState) -> None:
    for review in run.blocking_reviews:
        # Whether a call that was cut off took effect still has to be found out.
        if review.kind != "outcome":
            step, ran = find.step(tx, run.id, review.step), review.kind == "verification"
            what = "its result was verified" if ran else "it was decided, so it did not run"
            problem = Problem(
                kind="unconfirmed" if ran else "unused",
                message=f"The agent moved on from {step.tool} before {what}.",
            )
            transitions.end_call(run, step, "done" if ran else "refused", problem=problem)


def _without_earlier_prompts(tx: Tx, run: RunState, messages: list[Message]) -> list[Message]:
    """If a turn stopped before its model wrote any text, its prompt comes just before the next."""
    prompts = list(takewhile(lambda each: each["role"] == "user", messages))[:-1]
    said, turn = [], run
    for _ in prompts:
        if id := saved_state.turn_before(tx, turn):
            turn = find.run(tx, id, lock=False)
            said += [step.message for step in tx.steps.of_run(id)]
    return [*(each for each in prompts if each not in said), *messages[len(prompts) :]]


def _standing(run: RunState) -> TurnStatus:
    status = "held" if run.held and not run.ended else run.status
    words = directions.in_words(run) or None
    return TurnStatus(status=status, directions=words, rewinds=run.rewinds or [])
