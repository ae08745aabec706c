"""The back end of a process that opens the database itself."""

from collections.abc import Callable
from functools import update_wrapper
from typing import Concatenate, Self

from signoff._accounts import absences, credentials, sessions, users
from signoff._advice import risk_scores
from signoff._audit import erasure, trail
from signoff._backends.service import Service
from signoff._core.calls import Watch
from signoff._core.values import Limits
from signoff._core.waiters import Waiter, Watchers
from signoff._grants import grants
from signoff._insight import corrections, exports, opinions, stats, suggestions
from signoff._publishing import names, policy_files, publishing
from signoff._reviews import decisions, late_grants, reviews, samples, withdrawals
from signoff._runs import (
    agents,
    calls,
    conversation_view,
    directions,
    exchanges,
    holds,
    leases,
    pending_calls,
    rewinding,
    runs,
    session_calls,
    steering,
    turns,
    typed_answers,
    watches,
    worker_tasks,
)
from signoff._store import policies
from signoff._store.operations import Operation, P, T
from signoff._store.watcher import StoreWatcher

Method = Callable[Concatenate[Service, P], T]


def _write(operation: Operation[P, T]) -> Method[P, T]:
    def method(self: Service, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.write(operation, *args, **kwargs)

    return update_wrapper(method, operation)


def _read(operation: Operation[P, T]) -> Method[P, T]:
    def method(self: Service, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.read(operation, *args, **kwargs)

    return update_wrapper(method, operation)


def _peek(operation: Operation[P, T]) -> Method[P, T]:
    def method(self: Service, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.peek(operation, *args, **kwargs)

    return update_wrapper(method, operation)


class LocalBackend(Service):
    """Implements `Backend`: each method runs one operation with `write`, `read` or `peek`."""

    def __init__(self, url: str, limits: Limits) -> None:
        super().__init__(url, limits)
        self._watchers = Watchers()

    @property
    def local(self) -> Self:
        return self

    def watch(self, *watches: Watch) -> Waiter:
        return self._watchers.watch(watches, lambda: StoreWatcher(self.store))

    def close(self) -> None:
        self._watchers.close()
        super().close()

    # protocol/reviews.py
    list_reviews = _read(reviews.page)
    get_review = _read(reviews.get)
    find_review_id = _peek(reviews.complete_id)
    decide = _write(decisions.decide)
    withdraw_review = _write(withdrawals.withdraw)
    assign_review = _write(decisions.assign)
    ask_agent = _write(exchanges.ask)
    watches_until_answered = _peek(watches.while_unanswered)
    get_exchange = _peek(exchanges.get)
    take_review_to_advise = _write(opinions.take)
    save_opinion = _write(opinions.give)
    list_grants = _peek(grants.page)
    create_grant = _write(late_grants.create)
    revoke_grant = _write(grants.revoke)

    # protocol/runs.py
    list_runs = _read(runs.page)
    get_run = _read(runs.get)
    get_run_family = _read(runs.family)
    finish_run = _write(runs.finish)
    hold_run = _write(holds.hold)
    release_run = _write(holds.release)
    cancel_run = _write(holds.cancel)
    guide_run = _write(steering.guide)
    rewind_run = _write(rewinding.rewind)
    set_goal = _write(steering.set_goal)
    hold_agent = _write(holds.hold_agent)
    release_agent = _write(holds.release_agent)
    cancel_agent = _write(holds.cancel_agent)

    # protocol/calls.py
    enter_run = _write(leases.enter)
    leave_run = _write(leases.leave)
    renew_leases = _write(leases.renew)
    add_message = _write(leases.say)
    check_watches = _peek(watches.met)
    read_directions = _write(directions.read)
    request_call = _write(session_calls.request)
    claim_call = _write(calls.claim)
    complete_call = _write(session_calls.complete)
    fail_call = _write(calls.fail)
    return_call = _write(calls.hand_back)
    release_claim = _write(calls.let_go)
    add_preview = _write(calls.add_preview)
    look_up_call = _peek(turns.look)
    define_tools = _write(rewinding.define)
    declare_names = _write(names.declare)
    secret_names = _peek(policies.secret_names)

    # protocol/agents.py
    record_messages = _write(turns.record)
    update_turn = _write(turns.update)
    finish_turn = _write(turns.finish)
    get_turn_status = _read(turns.standing)
    list_turns = _read(turns.of_conversation)
    read_conversation = _read(conversation_view.read)
    answer_with_message = _write(typed_answers.answer)
    answer_review_with_message = _write(typed_answers.answer_review)
    list_withdrawable = _read(pending_calls.withdrawable)
    withdraw_for_agent = _write(pending_calls.withdraw)
    save_state = _write(turns.save)
    load_state = _peek(turns.load)
    abandon_run = _write(turns.abandon)
    branch_conversation = _write(turns.branch)
    get_run_input = _peek(runs.input_of)
    read_history = _peek(agents.read_history)
    save_reply = _write(agents.save_reply)
    finish_agent = _write(agents.finish)
    refuse_call = _write(agents.refuse)
    withdraw_and_report = _write(agents.withdraw)
    record_model_failure = _write(agents.note_failure)
    save_summary = _write(agents.summarize)
    is_due = _read(agents.is_due)
    watches_until_due = _read(watches.until_due)
    get_run_unless_due = _read(agents.unless_due)
    recent_corrections = _peek(corrections.recent)
    get_question_context = _peek(exchanges.context)
    answer_question = _write(exchanges.answer)

    # protocol/workers.py
    register_worker = _write(worker_tasks.register_worker)
    due_tasks = _peek(worker_tasks.due_tasks)
    reserve_run = _write(worker_tasks.reserve_run)
    unreserve_run = _write(worker_tasks.unreserve_run)
    reserve_questions = _write(exchanges.take)

    # protocol/policy.py
    get_policy = _peek(publishing.current)
    apply_policy = _write(publishing.apply)
    confirm_policy = _peek(publishing.confirm)
    known_names = _peek(names.known)
    suggest_policy_changes = _peek(suggestions.of)
    list_risk_examples = _peek(risk_scores.examples)
    save_risk_model = _write(risk_scores.save)
    rescore_reviews = _write(risk_scores.rescore)

    # protocol/audit.py
    list_events = _read(trail.events)
    read_event_feed = _read(trail.feed)
    verify_trail = _peek(trail.verify)
    compare_checkpoints = _peek(trail.compare)
    export_trail = _peek(trail.export)
    erase_run = _write(erasure.erase)
    erase_conversation = _write(erasure.erase_conversation)
    get_stats = _read(stats.of)
    export_reviews = _read(exports.page)

    # protocol/accounts.py
    list_users = _peek(users.everyone)
    add_user = _write(users.add)
    get_user = _peek(users.get)
    update_user = _write(users.update)
    rename_user = _write(users.rename)
    invite_user = _write(sessions.invite)
    list_tokens = _peek(credentials.tokens)
    create_token = _write(credentials.create_token)
    revoke_token = _write(credentials.revoke_token)
    list_absences = _peek(absences.current)
    begin_absence = _write(absences.begin)
    end_absence = _write(absences.end)

    # Not in the protocol, because a server does not offer them.
    read_policy = _peek(publishing.read)
    publish_policy_file = _write(policy_files.start_with)
    is_risk_model_stale = _peek(risk_scores.is_stale)
    take_due_samples = samples.take_due
