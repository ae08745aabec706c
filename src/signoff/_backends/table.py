"""Every operation that can be reached over HTTP, and by whom. One that is not here cannot be.

The server makes its routes and its OpenAPI document from this table, and the client its requests.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from signoff._accounts import absences, credentials, sessions, users
from signoff._advice import risk_scores
from signoff._audit import erasure, trail
from signoff._backends.route import ADMIN, AGENT, DECIDERS, EVERYONE, OVERSEERS, PEOPLE, Route
from signoff._core.records import Action
from signoff._grants import grants
from signoff._insight import corrections, exports, stats, suggestions
from signoff._publishing import names, publishing
from signoff._reviews import decisions, exchanges, opinions, reviews
from signoff._runs import (
    agents,
    calls,
    directions,
    errands,
    holds,
    leases,
    rewinding,
    runs,
    steering,
    turns,
    worker_tasks,
)
from signoff._store import policies

Function = Callable[..., Any]


def _decision(action: Action, summary: str, *without: str) -> Route:
    fixed = {"action": action} | dict.fromkeys(without)
    line = f"POST /reviews/{{id}}/{action}"
    return Route(
        line, decisions.decide, DECIDERS, summary, review="id", repeatable=True, fixed=fixed
    )


def _steer(word: str, operation: Function, summary: str, repeatable: bool = True) -> Route:
    line = f"POST /runs/{{id}}/{word}"
    return Route(line, operation, DECIDERS, summary, run="id", repeatable=repeatable)


def _client(word: str, operation: Function, summary: str, **options: Any) -> Route:
    """The Python client's own protocol. A lease or a key in each makes it safe to send again."""
    roles = options.pop("roles", AGENT)
    return Route(f"POST /client/{word}", operation, roles, summary, repeatable=True, **options)


# fmt: off
ROUTES = [
    Route("GET /reviews", reviews.page, EVERYONE, "List reviews, oldest first",
          defaults={"status": "pending"}),
    Route("GET /reviews/{id}", reviews.get, EVERYONE, "Read a review", review="id"),
    _decision("approve", "Approve a review, with `args` as edited", "result"),
    _decision("reject", "Reject a review", "args", "result"),
    _decision("respond", "Give the result yourself, or answer a question", "args"),
    _decision("retry", "Have a call run again", "result"),
    Route("POST /reviews/{id}/assign", decisions.assign, DECIDERS, "Hand a review to someone",
          review="id"),

    Route("GET /runs", runs.page, EVERYONE, "List runs, oldest first"),
    Route("GET /runs/{id}", runs.get, EVERYONE, "Read a run and its steps", run="id"),
    Route("GET /families/{id}", runs.family, EVERYONE, "List the tree that a run is in", run="id"),
    Route("POST /runs/{id}/finish", runs.finish, AGENT, "End a run", run="id", repeatable=True,
          defaults={"output": None}),
    _steer("hold", holds.hold, "Let no further call through"),
    _steer("release", holds.release, "Lift a hold", repeatable=False),
    _steer("cancel", holds.cancel, "End a run for good"),
    _steer("guide", steering.guide, "Add an instruction"),
    _steer("rewind", rewinding.rewind, "Have a step and all after it done anew", repeatable=False),
    _steer("set-goal", steering.set_goal, "Give a run a new goal"),
    Route("POST /runs/{id}/erase", erasure.erase, ADMIN, "Erase what a run and all below it hold",
          run="id", repeatable=True),
    Route("POST /conversations/erase", erasure.erase_conversation, ADMIN,
          "Erase every run of a conversation", repeatable=True),
    Route("POST /agents/{agent}/hold", holds.hold_agent, ADMIN, "Hold all of an agent's runs"),
    Route("POST /agents/{agent}/release", holds.release_agent, ADMIN, "Release an agent"),
    Route("POST /agents/{agent}/cancel", holds.cancel_agent, ADMIN, "Cancel an agent's runs"),

    Route("GET /grants", grants.page, PEOPLE, "List grants: as a reviewer, your own",
          defaults={"status": "active"}, fixed={"made_by": None}),
    Route("POST /grants", grants.create, DECIDERS, "Consent in advance to calls of a tool",
          defaults={"uses": 1, "valid_for": timedelta(minutes=10)}),
    Route("POST /grants/{id}/revoke", grants.revoke, DECIDERS, "End a grant", repeatable=True),

    Route("GET /absences", absences.current, PEOPLE, "List who is away, or will be"),
    Route("POST /absences/{person}/begin", absences.begin, DECIDERS, "Mark a person as away",
          repeatable=True),
    Route("POST /absences/{person}/end", absences.end, DECIDERS, "End an absence"),

    Route("GET /policy", publishing.current, OVERSEERS, "Read the current policy"),
    Route("POST /policy/apply", publishing.apply, ADMIN, "Publish a policy", repeatable=True),

    Route("GET /policy/suggestions", suggestions.of, OVERSEERS, "Propose changes, with evidence",
          mode="peek"),
    Route("GET /stats", stats.of, OVERSEERS, "Add up what was asked and decided"),
    Route("POST /export", exports.page, OVERSEERS, "Read a page of training data, or of CSV",
          mode="read", repeatable=True),

    Route("GET /audit/events", trail.events, EVERYONE, "List events, oldest first"),
    Route("GET /audit/verify", trail.verify, OVERSEERS, "Check the hash chains", mode="peek"),
    Route("POST /audit/compare", trail.compare, OVERSEERS, "Check chains against checkpoints",
          mode="peek", repeatable=True),
    Route("GET /audit/export", trail.export, OVERSEERS, "Read whole chains, with checkpoints",
          mode="peek", defaults={"events": True}),
    Route("GET /audit/feed", trail.feed, OVERSEERS, "List events, never passing one over"),

    Route("GET /users", users.everyone, OVERSEERS, "List accounts"),
    Route("POST /users", users.add, ADMIN, "Make an account"),
    Route("GET /users/{name}", users.get, OVERSEERS, "Read an account"),
    Route("POST /users/{name}/update", users.update, ADMIN, "Change an account", repeatable=True),
    Route("POST /users/{name}/rename", users.rename, ADMIN, "Give an account another name"),
    Route("POST /users/{name}/invite", sessions.invite, ADMIN,
          "Make the secret of a one-time link, `/setup?secret=…`, to choose a password",
          fixed={"seed": None}),
    Route("GET /tokens", credentials.tokens, PEOPLE, "List tokens: as a reviewer, your own"),
    Route("POST /tokens", credentials.create_token, ADMIN, "Make a token", fixed={"seed": None}),
    Route("POST /tokens/{id}/revoke", credentials.revoke_token, PEOPLE,
          "Revoke a token: your own or, as an admin, any", repeatable=True),

    _client("enter", leases.enter, "Take the lease on a run"),
    _client("leave", leases.leave, "Give up the lease", run="run_id"),
    _client("renew", leases.renew, "Extend a lease and claims", run="run_id"),
    _client("say", leases.say, "Add a message", run="run_id"),
    _client("watch", leases.has_moved, "Ask whether a run has moved", run="watch.run_id",
            mode="peek"),
    _client("directions", directions.read, "Read the goal and the guidance", run="id"),
    _client("request", calls.request, "Record a call, and claim it if it may start"),
    _client("claim", calls.claim, "Claim a call", run="run_id"),
    _client("complete", calls.complete, "Record a result", run="run_id"),
    _client("fail", calls.fail, "Record a failure", run="run_id"),
    _client("hand-back", calls.hand_back, "Return a claimed call unfinished", run="run_id"),
    _client("let-go", calls.let_go, "Give up a claim with no outcome", run="run_id"),
    _client("preview", calls.add_preview, "Describe a call's impact", review="review_id"),
    _client("record", turns.record, "Add a framework's messages"),
    _client("look", turns.look, "Look at a call and its rules", mode="peek"),
    _client("save", turns.save, "Keep a framework's state", run="run_id"),
    _client("load", turns.load, "Read a framework's state", run="run_id", mode="peek"),
    _client("abandon", turns.abandon, "Give up a run", run="run_id"),
    _client("branch", turns.branch, "Go back in a conversation", run="run_id"),
    _client("input", runs.input_of, "Read a workflow's arguments", run="id", mode="peek"),
    _client("recall", agents.recall, "Read an agent's history", run="run_id", mode="peek"),
    _client("reply", agents.reply, "Store a model's reply", run="run_id"),
    _client("reply-and-request", errands.reply_and_request, "Store a reply, and record its call"),
    _client("complete-and-recall", errands.complete_and_recall,
            "Record a result, and read the history", run="run_id"),
    _client("finish", agents.finish, "Give an agent's answer", run="run_id"),
    _client("refuse", agents.refuse, "Answer a model's call with an error", run="run_id"),
    _client("no-reply", agents.note_failure, "Say that the model gave no reply", run="run_id"),
    _client("summarize", agents.summarize, "Store a summary", run="run_id"),
    _client("is-due", agents.is_due, "Ask whether a run can go on", run="run_id", mode="read"),
    _client("unless-due", agents.unless_due, "Read a run that rests", run="run_id", mode="read"),
    _client("serve", worker_tasks.serve, "Say that a worker is alive"),
    _client("due", worker_tasks.due, "List a worker's tasks", mode="peek"),
    _client("take-run", worker_tasks.take_run, "Keep other workers off a run", run="id"),
    _client("put-down-run", worker_tasks.put_down_run, "End a worker's turn", run="id"),
    _client("take-questions", exchanges.take, "Keep other workers off questions", review="id"),
    _client("context", exchanges.context, "Read what to answer from", review="id", mode="peek"),
    _client("answer", exchanges.answer, "Answer a reviewer's question", review="id"),
    _client("ask", exchanges.ask, "Put a question to the agent", review="id", roles=DECIDERS,
            fixed={"here": False}),
    _client("exchange", exchanges.get, "Read a question and any answer", review="id",
            roles=PEOPLE, mode="peek"),
    _client("corrections", corrections.recent, "Read reviewers' corrections", run="run_id",
            mode="peek"),
    _client("secrets", policies.secret_names, "Read the names that the policy masks", mode="peek",
            fixed={"tool_id": None}),
    _client("lessons", risk_scores.lessons, "Read what a risk is fitted on",
            roles=ADMIN, mode="peek"),
    _client("keep-risk", risk_scores.keep, "Store a model of risk", roles=ADMIN),
    _client("rescore", risk_scores.rescore, "Score reviews that wait", roles=ADMIN),
    _client("take-unadvised", opinions.take, "Take a review to advise on", roles=ADMIN),
    _client("opinion", opinions.give, "Store a model's opinion", review="id", roles=ADMIN),
    _client("define", rewinding.define, "Store the definitions of tools", roles=AGENT + ADMIN),
    _client("declare", names.declare, "Name the tools and the agent of a process"),
    _client("names", names.known, "List the known tools and agents", roles=OVERSEERS, mode="peek"),
    _client("policy", publishing.confirm, "Check that a policy is the current one",
            roles=AGENT + ADMIN),
    _client("complete-id", reviews.complete_id, "Find a review by the start of its id",
            roles=EVERYONE, mode="peek"),
]
# fmt: on

BY_OPERATION: dict[Function, list[Route]] = defaultdict(list)
for _route in ROUTES:
    BY_OPERATION[_route.operation].append(_route)
