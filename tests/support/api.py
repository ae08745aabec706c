"""A store with one of everything, and a request to each route of the API that succeeds on it."""

from jsonschema import Draft202012Validator

from signoff import Signoff
from signoff._accounts import credentials, users
from signoff._core.calls import Lease, RunOptions
from signoff._core.reviewing import Actor
from signoff._runs import exchanges, leases, worker_tasks

from support.server import OPERATOR

POLICY = "groups: {finance: [], legal: []}"
MARK = "for-support-and-finance-only"
"""In the goal of each run and the arguments of each call."""
LEASE = {"token": "lease", "length": "PT1H"}
_HOUR = Lease.model_validate(LEASE)


def furnish(url, folder):
    """Returns the token of each kind of caller, and the values for `{name}` in a request."""
    (policy := folder / "policy.yaml").write_text(POLICY)
    with Signoff(url, policy=policy, lease="1h") as so:
        write = so._backend.write
        holders = {"agent": {"agents": ["support"]}, "other agent": {"agents": ["sales"]}}
        holders["application"] = {"agents": ["support"], "application": True}
        holders["other application"] = {"agents": ["sales"], "application": True}
        for name, role, group in [
            ("reviewer", "reviewer", "finance"),
            ("outsider", "reviewer", "legal"),
            ("admin", "admin", "finance"),
            ("auditor", "auditor", "finance"),
        ]:
            write(users.add, name, OPERATOR, role=role, groups=[group])
            holders[name] = {"user": name}
        made = {who: write(credentials.create_token, OPERATOR, **of) for who, of in holders.items()}

        def call(run, tool, **options):
            given = {"reviewers": "finance", **options}
            about = {"run": run, "agent": "support", "goal": MARK, "requested_by": "u-1"}
            return so.calls.request(tool, {"note": MARK}, options=given, **about)

        write(
            leases.enter, RunOptions(id="entered", agent="support", goal=MARK, kind="agent"), _HOUR
        )
        asked = call("entered", "refund", review=True).review
        write(worker_tasks.register_worker, "worker", ["support"], _HOUR.length)
        write(exchanges.ask, asked.id, "Why?", Actor("reviewer"))
        waiting = call("t-1", "refund", review=True).review
        so.calls.complete(so.calls.claim(call("t-1", "draft", verify=True)), MARK)
        call("t-1", "lookup")
        claimed = so.calls.claim(call("t-1", "send"))
        so.runs.finish(call("ended", "lookup").run_id)
        so.runs.hold(call("held", "refund", review=True).run_id, by="admin")
        so.calls.record("braked", agent="nightly", goal=MARK)
        so.runs.hold(agent="nightly", by="admin")
        so.reviews.away("reviewer", until="1d", by="reviewer")
        names = {
            "review": waiting.id,
            "digest": waiting.digest,
            "asked": asked.id,
            "verification": so.reviews.list(kind="verification")[0].id,
            "claim": claimed.token,
            "grant": so.grants.create(MARK, conversation="c-1", by="reviewer").id,
            "token": made["reviewer"].id,
        }
    return {who: token.secret for who, token in made.items()}, names


_ITS_AGENT = {"agent"}
_AGENTS = {"agent", "other agent"}
_ITS_DECIDERS = {"reviewer", "admin"}
_DECIDERS = _ITS_DECIDERS | {"outsider"}
_ADMIN = {"admin"}
_OVERSEERS = {"admin", "auditor"}
_PEOPLE = _DECIDERS | _OVERSEERS
_ITS_READERS = _ITS_AGENT | _ITS_DECIDERS | _OVERSEERS
_ALL = _AGENTS | _PEOPLE
APPLICATIONS = {"application", "other application"}

_REVIEW, _RUN = {"id": "{review}"}, {"id": "t-1"}
_INSIDE = {"run_id": "entered", "lease": LEASE}
_CLAIMED = {"run_id": "t-1", "step": 4, "token": "{claim}"}
_OWN = {"run_id": "t-1", "number": 4, "token": "{claim}"}
_SAID = {"role": "assistant", "content": "Hello"}
_PROPOSAL = {"tool": {"name": "refund"}, "args": {}, "key": "k", "fingerprint": "f"}

# Who may make each request. This is written apart from the server's own table, on purpose.
# fmt: off
RULES = {
    "GET /me": (_ALL | APPLICATIONS, {}),
    "POST /calls/request": (_ITS_AGENT, {"tool": "refund", "args": {}, "run": "t-1"}),
    "POST /calls/record": (_ITS_AGENT, {"run": "t-1", "messages": [_SAID]}),
    "POST /calls/claim": (_ITS_AGENT, {"run_id": "t-1", "step": 3}),
    "POST /calls/renew": (_ITS_AGENT, _CLAIMED),
    "POST /calls/complete": (_ITS_AGENT, _CLAIMED),
    "POST /calls/fail": (_ITS_AGENT, _CLAIMED | {"error": "No."}),

    "GET /reviews": (_ALL, {}),
    "GET /reviews/{id}": (_ITS_READERS, _REVIEW),
    "POST /reviews/{id}/approve": (_ITS_DECIDERS, _REVIEW | {"by": "u-1"}),
    "POST /reviews/{id}/reject": (_ITS_DECIDERS, _REVIEW | {"by": "reviewer"}),
    "POST /reviews/{id}/respond": (_ITS_DECIDERS, _REVIEW | {"result": 1, "by": "u-1"}),
    "POST /reviews/{id}/retry": (_ITS_DECIDERS, {"id": "{verification}"}),
    "POST /reviews/{id}/withdraw": ({"application"}, _REVIEW | {"by": "u-1"}),
    "POST /reviews/{id}/assign": (_ITS_DECIDERS, _REVIEW | {"to": "admin"}),
    "POST /reviews/{id}/ask-agent": (_ITS_DECIDERS, {"id": "{asked}", "question": "Sure?"}),
    "POST /reviews/batch": (
        _ITS_DECIDERS, {"action": "approve", "reviews": [_REVIEW | {"digest": "{digest}"}]}),

    "GET /runs": (_ALL, {}),
    "GET /runs/{id}": (_ITS_READERS, _RUN),
    "GET /families/{id}": (_ITS_READERS, _RUN),
    "POST /runs/{id}/finish": (_ITS_AGENT, _RUN),
    "POST /runs/{id}/hold": (_ITS_DECIDERS, _RUN),
    "POST /runs/{id}/release": (_ITS_DECIDERS, {"id": "held"}),
    "POST /runs/{id}/cancel": (_ITS_DECIDERS, _RUN),
    "POST /runs/{id}/guide": (_ITS_DECIDERS, _RUN | {"text": "Be brief"}),
    "POST /runs/{id}/rewind": (_ITS_DECIDERS, _RUN | {"step": 1}),
    "POST /runs/{id}/set-goal": (_ITS_DECIDERS, _RUN | {"goal": "Apologise"}),
    "POST /runs/{id}/erase": (_ADMIN, {"id": "ended"}),
    "POST /conversations/erase": (_ADMIN, {"conversation": "c-1"}),
    "POST /agents/{agent}/hold": (_ADMIN, {"agent": "support"}),
    "POST /agents/{agent}/release": (_ADMIN, {"agent": "nightly"}),
    "POST /agents/{agent}/cancel": (_ADMIN, {"agent": "support"}),

    "GET /grants": (_PEOPLE, {}),
    "POST /grants": (_DECIDERS, {"tool": "refund", "conversation": "c-1"}),
    "POST /grants/{id}/revoke": (_ITS_DECIDERS, {"id": "{grant}"}),
    "GET /absences": (_PEOPLE, {}),
    "POST /absences/{person}/begin": (
        _ITS_DECIDERS, {"person": "reviewer", "until": "2999-01-01T00:00:00Z"}),
    "POST /absences/{person}/end": (_ITS_DECIDERS, {"person": "reviewer"}),
    "GET /policy": (_OVERSEERS, {}),
    "POST /policy/apply": (_ADMIN, {"source": "default: allow"}),
    "GET /policy/suggestions": (_OVERSEERS, {}),
    "GET /stats": (_OVERSEERS, {}),
    "POST /export": (_OVERSEERS, {"format": "kto"}),
    "GET /audit/events": (_ALL, {}),
    "GET /audit/verify": (_OVERSEERS, {}),
    "POST /audit/compare": (
        _OVERSEERS, {"checkpoints": [{"run_id": "t-1", "events": 1, "hash": "0"}]}),
    "GET /audit/export": (_OVERSEERS, {}),
    "GET /audit/feed": (_OVERSEERS, {}),

    "GET /users": (_OVERSEERS, {}),
    "POST /users": (_ADMIN, {"name": "new", "role": "admin"}),
    "GET /users/{name}": (_OVERSEERS, {"name": "reviewer"}),
    "POST /users/{name}/update": (_ADMIN, {"name": "reviewer", "role": "admin"}),
    "POST /users/{name}/rename": (_ADMIN, {"name": "reviewer", "to": "Reviewer"}),
    "POST /users/{name}/invite": (_ADMIN, {"name": "reviewer"}),
    "GET /tokens": (_ITS_DECIDERS | _OVERSEERS, {"user": "reviewer"}),
    "POST /tokens": (_ADMIN, {"user": "reviewer"}),
    "POST /tokens/{id}/revoke": (_ITS_DECIDERS, {"id": "{token}"}),

    "POST /client/enter-run": (_ITS_AGENT, {"run_options": _RUN, "lease": LEASE}),
    "POST /client/leave-run": (_ITS_AGENT, _INSIDE | {"end": "paused"}),
    "POST /client/renew-leases": (
        _ITS_AGENT, {"run_ids": ["entered"], "tokens": [LEASE["token"]], "length": 30}),
    "POST /client/add-message": (_ITS_AGENT, _INSIDE | {"key": "k", "message": _SAID}),
    "POST /client/check-watches": (
        _AGENTS | _PEOPLE,
        {"watches": [{"run_id": "t-1", "events": 0}]},
    ),
    "POST /client/read-directions": (_ITS_AGENT, _RUN),
    "POST /client/request-call": (_ITS_AGENT, {"run": _RUN, "proposal": _PROPOSAL}),
    "POST /client/claim-call": (_ITS_AGENT, {"run_id": "t-1", "number": 3, "claim": LEASE}),
    "POST /client/complete-call": (_ITS_AGENT, _OWN | {"result": 1}),
    "POST /client/fail-call": (_ITS_AGENT, _OWN | {"error": "No.", "unknown": False}),
    "POST /client/return-call": (_ITS_AGENT, _OWN | {"refusal": "No."}),
    "POST /client/release-claim": (
        _ITS_AGENT, {"run_id": "t-1", "token": "{claim}", "begun": False}),
    "POST /client/record-model-failure": (_ITS_AGENT, _INSIDE | {"why": "refused"}),
    "POST /client/declare-names": (_AGENTS, {"agent": None, "tools": ["refund"]}),
    "POST /client/known-names": (_OVERSEERS, {}),
    "POST /client/add-preview": (
        _ITS_AGENT, {"review_id": "{review}", "digest": "{digest}", "preview": "Harmless"}),
    "POST /client/record-messages": (_ITS_AGENT, {"run_options": _RUN, "messages": [_SAID]}),
    "POST /client/update-turn": (
        _ITS_AGENT, {"run_options": _RUN, "abilities": [], "messages": [_SAID], "tools": []}),
    "POST /client/finish-turn": (
        _ITS_AGENT, {"run_options": _RUN, "abilities": [], "messages": [_SAID], "output": None}),
    "POST /client/get-turn-status": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/list-turns": (_AGENTS, {"conversation": "c-1", "statuses": ["paused"]}),
    "POST /client/look-up-call": (_ITS_AGENT, {"run_options": _RUN, "tool": None, "key": None}),
    "POST /client/branch-conversation": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/read-conversation": (_AGENTS, {"conversation": "c-1", "agent": "support"}),
    "POST /client/answer-with-message": (_AGENTS, {"run_options": {"id": "new"}, "text": "A1"}),
    "POST /client/answer-review-with-message": (
        {"application"}, _REVIEW | {"message_id": "new", "text": "A1", "by": "u-1"}),
    "POST /client/list-withdrawable": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/withdraw-for-agent": (_ITS_AGENT, {"run_id": "t-1", "review_id": "0"}),
    "POST /client/save-state": (_ITS_AGENT, {"run_id": "t-1", "state": 1}),
    "POST /client/load-state": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/abandon-run": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/get-run-input": (_ITS_AGENT, _RUN),
    "POST /client/read-history": (_ITS_AGENT, _INSIDE | {"first": 1}),
    "POST /client/save-reply": (
        _ITS_AGENT, _INSIDE | {"reply": {"seen": 2, "message": _SAID}, "ends": False}),
    "POST /client/finish-agent": (_ITS_AGENT, _INSIDE | {"seen": 2, "output": "Done."}),
    "POST /client/refuse-call": (
        _ITS_AGENT, _INSIDE | {"key": "k", "message": _SAID, "if_new": True}),
    "POST /client/withdraw-and-report": (
        _ITS_AGENT, _INSIDE | {"key": "k", "call_id": "c", "review_id": "0"}),
    "POST /client/save-summary": (
        _ITS_AGENT, _INSIDE | {"text": "So far", "last_run": "entered", "last_step": 1}),
    "POST /client/is-due": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/watches-until-due": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/get-run-unless-due": (_ITS_AGENT, {"run_id": "t-1"}),
    "POST /client/register-worker": (
        _ITS_AGENT, {"worker": "w", "agents": ["support"], "length": 30}),
    "POST /client/due-tasks": (_ITS_AGENT, {"agents": ["support"]}),
    "POST /client/reserve-run": (_ITS_AGENT, _RUN | {"length": 30}),
    "POST /client/unreserve-run": (
        _ITS_AGENT, _RUN | {"until": "2999-01-01T00:00:00Z", "stopped": True}),
    "POST /client/reserve-questions": (_ITS_AGENT, {"id": "{asked}", "length": 30}),
    "POST /client/get-question-context": (_ITS_AGENT, {"id": "{asked}"}),
    "POST /client/answer-question": (
        _ITS_AGENT, {"id": "{asked}", "place": 0, "answer": "Because."}),
    "POST /client/ask-agent": (_ITS_DECIDERS, {"id": "{asked}", "question": "Sure?"}),
    "POST /client/watches-until-answered": (_ITS_READERS, {"id": "{asked}", "place": 0}),
    "POST /client/get-exchange": (_ITS_DECIDERS | _OVERSEERS, {"id": "{asked}", "place": 0}),
    "POST /client/recent-corrections": (
        _ITS_AGENT, {"run_id": "t-1", "tools": ["refund"], "count": 3}),
    "POST /client/secret-names": (_AGENTS, {"tool_id": None}),
    "POST /client/list-risk-examples": (_ADMIN, {}),
    "POST /client/save-risk-model": (_ADMIN, {"model": {
        "bias": 0, "weights": {}, "decisions": 1, "wrong": 0, "auroc": None,
        "at": "2026-01-01T00:00Z"}}),
    "POST /client/rescore-reviews": (_ADMIN, {}),
    "POST /client/take-review-to-advise": (_ADMIN, {}),
    "POST /client/save-opinion": (_ADMIN, {"id": "{review}", "digest": "0", "opinion": {
        "model": "m", "recommends": "reject", "reason": "No."}}),
    "POST /client/define-tools": (_AGENTS | _ADMIN, {"tools": [{"name": "refund"}]}),
    "POST /client/confirm-policy": (_AGENTS | _ADMIN, {"source": POLICY}),
    "POST /client/find-review-id": (_ITS_READERS, {"prefix": "{review}"}),
}
# fmt: on


def filled(value, names):
    if isinstance(value, dict):
        return {key: filled(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, names) for item in value]
    return names.get(value.strip("{}"), value) if str(value).startswith("{") else value


def send(http, line, given, token):
    method, path = line.split()
    rest = {name: value for name, value in given.items() if f"{{{name}}}" not in path}
    return http.request(
        method,
        f"/api/v1{path.format_map(given)}",
        headers={"Authorization": f"Bearer {token}"} if token else {},
        **{"params" if method == "GET" else "json": rest},
    )


def check_against(document, line, response):
    """Raise unless the OpenAPI document describes this response."""
    method, path = line.split()
    promised = document["paths"][f"/api/v1{path}"][method.lower()]["responses"]
    promise = promised[str(response.status_code)]
    if "$ref" in promise:
        promise = document["components"]["responses"][str(response.status_code)]
    if response.content:
        schema = promise["content"][response.headers["content-type"]]["schema"]
        whole = schema | {"components": document["components"]}
        Draft202012Validator(whole).validate(response.json())
