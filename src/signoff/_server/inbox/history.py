"""Turns audit events into the sentences of a review's or a run's history."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from markupsafe import Markup

from signoff._core.records import Event
from signoff._display.records import facts
from signoff._display.translations import N_
from signoff._server.inbox import edits, markup
from signoff._server.inbox.labels import Badge
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill


class Entry(NamedTuple):
    at: datetime
    sentence: Markup
    tone: str = "plain"
    icon: str = "dot"
    comment: str | None = None


# What a person wrote, where that is not called a comment.
_QUOTED = {"run.guided": ["text"], "run.goal_set": ["goal"], "review.asked": ["question"]}

# What else the audit log shows of an event: a field of its data, and the label for that.
_ANSWER, _WHY, _ERROR = N_("Response"), N_("Reason"), N_("Error")
_SHOWN = {
    "review.decided": {"result": _ANSWER},
    "review.explained": {"answer": _ANSWER, "error": _ERROR},
    "review.previewed": {"preview": N_("What it affects")},
    "review.flagged": {"why": _WHY},
    "call.failed": {"why": _WHY},
    "call.refused": {"why": _WHY},
    "call.unknown": {"why": _WHY},
    "call.unconfirmed": {"why": _WHY},
    "call.late": {"result": N_("Result"), "error": _ERROR},
    "run.started": {"goal": N_("Goal")},
    "run.failed": {"error": _ERROR},
}

# A blank is `by`, `step` or a field of the event's data. `type:variant` is tried before `type`.
# An erased event has no fields. It has `type:erased` where their absence would mean something.
_EVENTS = {
    "review.opened": Badge(N_("Opened for every reviewer"), "plain", "inbox"),
    "review.opened:reviewers": Badge(N_("Opened for {reviewers}"), "plain", "inbox"),
    "review.opened:via": Badge(N_("Handed to {via}"), "plain", "inbox"),
    "review.opened:for_requester": Badge(N_("Opened for the requester"), "plain", "person"),
    "review.opened:erased": Badge(N_("The review opened"), "plain", "inbox"),
    "review.continued": Badge(N_("The user wrote again"), "plain", "chat"),
    "review.previewed": Badge(N_("The tool described its impact"), "plain", "eye"),
    "review.decided:approve": Badge(N_("{by} approved"), "good", "check"),
    "review.decided:edit": Badge(N_("{by} edited and approved"), "good", "edit"),
    "review.decided:reject": Badge(N_("{by} rejected"), "bad", "cross"),
    "review.decided:respond": Badge(N_("{by} responded"), "info", "chat"),
    "review.decided:retry": Badge(N_("{by} asked for a retry"), "info", "retry"),
    "review.decided:requester approve": Badge(N_("The requester {by} confirmed"), "good", "check"),
    "review.decided:requester edit": Badge(
        N_("The requester {by} edited and confirmed"), "good", "edit"
    ),
    "review.decided:requester reject": Badge(N_("The requester {by} declined"), "bad", "cross"),
    "review.decided:requester respond": Badge(N_("The requester {by} answered"), "info", "chat"),
    "review.decided:erased": Badge(N_("{by} decided"), "plain", "dot"),
    "review.advanced:erased": Badge(N_("The review was passed on"), "plain", "chevron"),
    "review.advanced": Badge(N_("Passed on to stage {stage}"), "plain", "chevron"),
    "review.advanced:reviewers": Badge(N_("Passed on to {reviewers}"), "plain", "chevron"),
    "review.advanced:for_requester": Badge(N_("Passed on to the requester"), "plain", "chevron"),
    "review.assigned": Badge(N_("No longer assigned to anyone"), "plain", "person"),
    "review.assigned:assignee": Badge(N_("Assigned to {assignee}"), "plain", "person"),
    "review.assigned:erased": Badge(N_("The assignee changed"), "plain", "person"),
    "review.rerouted": Badge(N_("Now also waits for {to}"), "plain", "person"),
    "review.rerouted:takes_over": Badge(N_("Passed on to {to}"), "plain", "person"),
    "review.rerouted:erased": Badge(N_("Others became responsible"), "plain", "person"),
    "review.reminded": Badge(N_("A reminder fell due"), "plain", "bell"),
    "review.escalated": Badge(N_("Escalated to {to}"), "warn", "up"),
    "review.escalated:erased": Badge(N_("The review was escalated"), "warn", "up"),
    "review.flagged": Badge(N_("Flagged for the admins"), "warn", "flag"),
    "review.asked": Badge(N_("{by} asked the agent"), "plain", "chat"),
    "review.explained": Badge(N_("The agent answered"), "plain", "agent"),
    "review.explained:error": Badge(N_("The agent could not answer"), "warn", "agent"),
    "review.explained:erased": Badge(N_("The question to the agent was closed"), "plain", "agent"),
    "review.closed": Badge(N_("The review closed"), "plain", "dot"),
    "review.closed:expired": Badge(N_("Expired undecided"), "plain", "clock"),
    "review.closed:cancelled": Badge(N_("The review was cancelled"), "plain", "stop"),
    "review.closed:requester": Badge(N_("The requester {by} withdrew it"), "plain", "stop"),
    "review.closed:agent": Badge(N_("The agent withdrew it"), "plain", "stop"),
    "call.requested": Badge(N_("The agent proposed {tool}"), "plain", "tool"),
    "call.started": Badge(N_("{tool} started"), "info", "play"),
    "call.released": Badge(N_("{tool} was called off before it began"), "plain", "stop"),
    "call.done": Badge(N_("{tool} has its result"), "good", "check"),
    "call.failed": Badge(N_("{tool} failed"), "bad", "alert"),
    "call.refused": Badge(N_("{tool} did not run"), "bad", "stop"),
    "call.unknown": Badge(N_("{tool} was cut off"), "warn", "alert"),
    "call.unconfirmed": Badge(N_("No result of {tool} was accepted"), "warn", "alert"),
    "call.suspended": Badge(N_("{tool} paused for input of its own"), "plain", "pause"),
    "call.revised": Badge(N_("A new version of {tool} changed its arguments"), "plain", "edit"),
    "call.late": Badge(N_("{tool} reported late"), "warn", "clock"),
    "message.added": Badge(N_("A message was added"), "plain", "chat"),
    "run.started": Badge(N_("The run started"), "plain", "play"),
    "run.paused": Badge(N_("The run paused"), "plain", "clock"),
    "run.resumed": Badge(N_("The run went on"), "plain", "play"),
    "run.recovered": Badge(N_("Another process took the run over"), "warn", "retry"),
    "run.finished": Badge(N_("The run finished"), "good", "check"),
    "run.failed": Badge(N_("The run failed"), "bad", "alert"),
    "run.held": Badge(N_("{by} held the run"), "warn", "pause"),
    "run.held:why": Badge(N_("The run is held, as its agent is"), "warn", "pause"),
    "run.held:erased": Badge(N_("The run was held"), "warn", "pause"),
    "run.held:agent": Badge(N_("{by} held every run of {agent}"), "warn", "pause"),
    "run.released:agent": Badge(N_("{by} released the agent {agent}"), "info", "play"),
    "run.released": Badge(N_("{by} released the run"), "info", "play"),
    "run.released:retry": Badge(N_("{by} asked for the run to be tried again"), "info", "retry"),
    "run.released:erased": Badge(N_("{by} let the run go on"), "info", "play"),
    "run.cancelled:erased": Badge(N_("The run was cancelled"), "plain", "stop"),
    "run.cancelled": Badge(N_("{by} cancelled the run"), "bad", "stop"),
    "run.cancelled:successor": Badge(N_("The next turn, {successor}, took over"), "plain", "stop"),
    "run.guided": Badge(N_("{by} gave guidance"), "info", "chat"),
    "run.branched": Badge(N_("The conversation went back to an earlier point"), "plain", "rewind"),
    "run.rewound": Badge(N_("{by} rewound the run to step {to}"), "warn", "rewind"),
    "run.rewound:tool_before": Badge(
        N_("{by} rewound the run to step {to}, a call of {tool_before}"), "warn", "rewind"
    ),
    "run.rewound:replaced": Badge(
        N_("{by} rewound the run to step {to}, and replaced {tool_before} with {tool}"),
        "warn",
        "rewind",
    ),
    "run.rewound:erased": Badge(N_("{by} rewound the run"), "warn", "rewind"),
    "run.goal_set": Badge(N_("{by} set a new goal"), "info", "target"),
    "run.erased": Badge(N_("The run was erased, as its retention ended"), "plain", "cross"),
    "run.erased:by": Badge(N_("{by} erased the run"), "warn", "cross"),
    "policy.published": Badge(N_("A process published the policy"), "info", "shield"),
    "policy.published:by": Badge(N_("{by} applied a policy"), "info", "shield"),
    "policy.learned": Badge(N_("The risk was learned anew"), "plain", "chart"),
    "grant.created": Badge(N_("{by} made a grant"), "info", "key"),
    "grant.used": Badge(N_("A grant stood in for a review"), "info", "key"),
    "grant.revoked": Badge(N_("{by} revoked a grant"), "plain", "key"),
    "agent.held": Badge(N_("{by} held every run of {agent}"), "warn", "pause"),
    "agent.released": Badge(N_("{by} released the agent {agent}"), "info", "play"),
    "person.away": Badge(N_("{by} marked {person} as away"), "plain", "clock"),
    "person.away:since": Badge(N_("{by} planned an absence for {person}"), "plain", "clock"),
    "person.back": Badge(N_("{by} ended the absence of {person}"), "plain", "person"),
    "user.added": Badge(N_("{by} added {user}"), "info", "person"),
    "user.changed": Badge(N_("{by} changed the account of {user}"), "info", "person"),
    "user.invited": Badge(N_("{by} made a sign-in link for {user}"), "plain", "key"),
    "user.password_set": Badge(N_("{by} set the password of {user}"), "plain", "key"),
    "user.signed_in": Badge(N_("{by} signed in"), "plain", "person"),
    "store.restored": Badge(N_("{by} restored the store from a backup"), "warn", "rewind"),
    "token.created": Badge(N_("{by} made the token {token}"), "info", "key"),
    "token.revoked": Badge(N_("{by} revoked the token {token}"), "plain", "key"),
}


def entry(event: Event) -> Entry:
    data = facts(event)
    quoted = (data.get(name) for name in ("comment", *_QUOTED.get(event.type, ())))
    comment = next((text for text in quoted if isinstance(text, str)), None)
    known = data | {"by": event.by, "step": event.step}
    parts = {name: part for name, value in known.items() if (part := _part(name, value))}
    for name in _variants(event, parts):
        if badge := _EVENTS.get(name):
            with suppress(KeyError):  # It has a blank that this event cannot fill.
                sentence = fill(badge.label, **parts)
                if "stands_for" in parts:
                    sentence += " " + fill(_("(for {person})"), person=parts["stands_for"])
                return Entry(event.at, sentence, badge.tone, badge.icon, comment)
    who = markup.strong(event.by) + " " if event.by else Markup()
    return Entry(event.at, who + markup.code(event.type), comment=comment)


def details(event: Event) -> list[tuple[str, Any]]:
    """What was answered, or went wrong, each with its label."""
    data, labels = facts(event), _SHOWN.get(event.type, {})
    return [(_(label), data[name]) for name, label in labels.items() if name in data]


def _part(name: str, value: Any) -> Markup | None:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return markup.listed(map(markup.strong, value))
    if not isinstance(value, str | int) or value is False:
        return None
    return (markup.code if name in ("tool", "tool_before") else markup.strong)(str(value))


def _variants(event: Event, parts: Iterable[str]) -> list[str]:
    """The keys of `_EVENTS` that could describe an event, the best first."""
    data = facts(event)
    edited = data.get("action") == "approve" and data.get("edited")
    action = "edit" if edited else data.get("action")
    found = [
        f"requester {action}" if data.get("requester") else action,
        data.get("withdrawn_by") or data.get("status"),
        data.get("for_requester") and "for_requester",
    ]
    if data.get("tool", data.get("tool_before")) != data.get("tool_before"):
        found.append("replaced")
    # An erasure keeps who held or cancelled a run, so the usual sentence still fits.
    if event.erased and not (event.by and event.type in ("run.held", "run.cancelled")):
        found.append("erased")
    return [*(f"{event.type}:{variant}" for variant in [*found, *parts]), event.type]


def change(event: Event) -> Markup:
    """What an event changed, from what to what. Empty if it is not of that sort."""
    data = event.data
    if "args_before" in data and "args_after" in data:
        return edits.diff(data["args_before"], data["args_after"])
    if event.type == "run.goal_set":
        return edits.diff({"goal": data.get("before")}, {"goal": data.get("goal")})
    return edits.diff(data.get("before"), data.get("after")) if "after" in data else Markup()


def of_review(events: Iterable[Event]) -> list[Entry]:
    return [entry(event) for event in events if not _is_redundant(event)]


def _is_redundant(event: Event) -> bool:
    if event.type == "review.closed":
        return facts(event).get("status") not in ("expired", "cancelled")
    return event.type in ("review.previewed", "review.explained", "call.requested")
