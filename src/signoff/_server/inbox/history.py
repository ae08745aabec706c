"""Events as sentences: who was told, and who did what."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from markupsafe import Markup

from signoff._core.records import Event
from signoff._display.records import facts
from signoff._display.translations import N_
from signoff._server.inbox import edits, markup
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill
from signoff._server.inbox.words import Look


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
    "review.opened": Look(N_("Opened for every reviewer"), "plain", "inbox"),
    "review.opened:reviewers": Look(N_("Opened for {reviewers}"), "plain", "inbox"),
    "review.opened:via": Look(N_("Handed to {via}"), "plain", "inbox"),
    "review.opened:erased": Look(N_("The review opened"), "plain", "inbox"),
    "review.previewed": Look(N_("The tool described its impact"), "plain", "eye"),
    "review.decided:approve": Look(N_("{by} approved"), "good", "check"),
    "review.decided:edit": Look(N_("{by} edited and approved"), "good", "edit"),
    "review.decided:reject": Look(N_("{by} rejected"), "bad", "cross"),
    "review.decided:respond": Look(N_("{by} responded"), "info", "chat"),
    "review.decided:retry": Look(N_("{by} asked for a retry"), "info", "retry"),
    "review.decided:erased": Look(N_("{by} decided"), "plain", "dot"),
    "review.advanced:erased": Look(N_("The review was passed on"), "plain", "chevron"),
    "review.advanced": Look(N_("Passed on to stage {stage}"), "plain", "chevron"),
    "review.advanced:reviewers": Look(N_("Passed on to {reviewers}"), "plain", "chevron"),
    "review.assigned": Look(N_("No longer assigned to anyone"), "plain", "person"),
    "review.assigned:assignee": Look(N_("Assigned to {assignee}"), "plain", "person"),
    "review.assigned:erased": Look(N_("The assignee changed"), "plain", "person"),
    "review.rerouted": Look(N_("Now also waits for {to}"), "plain", "person"),
    "review.rerouted:takes_over": Look(N_("Passed on to {to}"), "plain", "person"),
    "review.rerouted:erased": Look(N_("Others became responsible"), "plain", "person"),
    "review.reminded": Look(N_("A reminder fell due"), "plain", "bell"),
    "review.escalated": Look(N_("Escalated to {to}"), "warn", "up"),
    "review.escalated:erased": Look(N_("The review was escalated"), "warn", "up"),
    "review.flagged": Look(N_("Flagged for the admins"), "warn", "flag"),
    "review.asked": Look(N_("{by} asked the agent"), "plain", "chat"),
    "review.explained": Look(N_("The agent answered"), "plain", "agent"),
    "review.explained:error": Look(N_("The agent could not answer"), "warn", "agent"),
    "review.explained:erased": Look(N_("The question to the agent was closed"), "plain", "agent"),
    "review.closed": Look(N_("The review closed"), "plain", "dot"),
    "review.closed:expired": Look(N_("Expired undecided"), "plain", "clock"),
    "review.closed:cancelled": Look(N_("The review was cancelled"), "plain", "stop"),
    "call.requested": Look(N_("The agent proposed {tool}"), "plain", "tool"),
    "call.started": Look(N_("{tool} started"), "info", "play"),
    "call.released": Look(N_("{tool} was called off before it began"), "plain", "stop"),
    "call.done": Look(N_("{tool} has its result"), "good", "check"),
    "call.failed": Look(N_("{tool} failed"), "bad", "alert"),
    "call.refused": Look(N_("{tool} did not run"), "bad", "stop"),
    "call.unknown": Look(N_("{tool} was cut off"), "warn", "alert"),
    "call.unconfirmed": Look(N_("No result of {tool} was accepted"), "warn", "alert"),
    "call.suspended": Look(N_("{tool} paused for input of its own"), "plain", "pause"),
    "call.late": Look(N_("{tool} reported late"), "warn", "clock"),
    "message.added": Look(N_("A message was added"), "plain", "chat"),
    "run.started": Look(N_("The run started"), "plain", "play"),
    "run.paused": Look(N_("The run paused"), "plain", "clock"),
    "run.resumed": Look(N_("The run went on"), "plain", "play"),
    "run.recovered": Look(N_("Another process took the run over"), "warn", "retry"),
    "run.finished": Look(N_("The run finished"), "good", "check"),
    "run.failed": Look(N_("The run failed"), "bad", "alert"),
    "run.held": Look(N_("{by} held the run"), "warn", "pause"),
    "run.held:why": Look(N_("The run is held, as its agent is"), "warn", "pause"),
    "run.held:erased": Look(N_("The run was held"), "warn", "pause"),
    "run.held:agent": Look(N_("{by} held every run of {agent}"), "warn", "pause"),
    "run.released:agent": Look(N_("{by} released the agent {agent}"), "info", "play"),
    "run.released": Look(N_("{by} released the run"), "info", "play"),
    "run.released:retry": Look(N_("{by} asked for the run to be tried again"), "info", "retry"),
    "run.released:erased": Look(N_("{by} let the run go on"), "info", "play"),
    "run.cancelled:erased": Look(N_("The run was cancelled"), "plain", "stop"),
    "run.cancelled": Look(N_("{by} cancelled the run"), "bad", "stop"),
    "run.cancelled:successor": Look(N_("The next turn, {successor}, took over"), "plain", "stop"),
    "run.guided": Look(N_("{by} gave guidance"), "info", "chat"),
    "run.branched": Look(N_("The conversation went back to an earlier point"), "plain", "rewind"),
    "run.rewound": Look(N_("{by} rewound the run to step {to}"), "warn", "rewind"),
    "run.rewound:tool_before": Look(
        N_("{by} rewound the run to step {to}, a call of {tool_before}"), "warn", "rewind"
    ),
    "run.rewound:replaced": Look(
        N_("{by} rewound the run to step {to}, and replaced {tool_before} with {tool}"),
        "warn",
        "rewind",
    ),
    "run.rewound:erased": Look(N_("{by} rewound the run"), "warn", "rewind"),
    "run.goal_set": Look(N_("{by} set a new goal"), "info", "target"),
    "run.erased": Look(N_("The run was erased, as its retention ended"), "plain", "cross"),
    "run.erased:by": Look(N_("{by} erased the run"), "warn", "cross"),
    "policy.published": Look(N_("A process published the policy"), "info", "shield"),
    "policy.published:by": Look(N_("{by} applied a policy"), "info", "shield"),
    "policy.learned": Look(N_("The risk was learned anew"), "plain", "chart"),
    "grant.created": Look(N_("{by} made a grant"), "info", "key"),
    "grant.used": Look(N_("A grant stood in for a review"), "info", "key"),
    "grant.revoked": Look(N_("{by} revoked a grant"), "plain", "key"),
    "agent.held": Look(N_("{by} held every run of {agent}"), "warn", "pause"),
    "agent.released": Look(N_("{by} released the agent {agent}"), "info", "play"),
    "person.away": Look(N_("{by} marked {person} as away"), "plain", "clock"),
    "person.away:since": Look(N_("{by} planned an absence for {person}"), "plain", "clock"),
    "person.back": Look(N_("{by} ended the absence of {person}"), "plain", "person"),
    "user.added": Look(N_("{by} added {user}"), "info", "person"),
    "user.changed": Look(N_("{by} changed the account of {user}"), "info", "person"),
    "user.invited": Look(N_("{by} made a sign-in link for {user}"), "plain", "key"),
    "user.password_set": Look(N_("{by} set the password of {user}"), "plain", "key"),
    "user.signed_in": Look(N_("{by} signed in"), "plain", "person"),
    "store.restored": Look(N_("{by} restored the store from a backup"), "warn", "rewind"),
    "token.created": Look(N_("{by} made the token {token}"), "info", "key"),
    "token.revoked": Look(N_("{by} revoked the token {token}"), "plain", "key"),
}


def entry(event: Event) -> Entry:
    data = facts(event)
    said = (data.get(name) for name in ("comment", *_QUOTED.get(event.type, ())))
    comment = next((words for words in said if isinstance(words, str)), None)
    known = data | {"by": event.by, "step": event.step}
    parts = {name: part for name, value in known.items() if (part := _part(name, value))}
    for name in _variants(event, parts):
        if look := _EVENTS.get(name):
            with suppress(KeyError):  # It has a blank that this event cannot fill.
                sentence = fill(look.label, **parts)
                if "stands_for" in parts:
                    sentence += " " + fill(_("(for {person})"), person=parts["stands_for"])
                return Entry(event.at, sentence, look.tone, look.icon, comment)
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
    """The keys of `_EVENTS` that could tell of an event, the best first."""
    data = facts(event)
    edited = data.get("action") == "approve" and data.get("edited")
    found = ["edit" if edited else data.get("action"), data.get("status")]
    if data.get("tool", data.get("tool_before")) != data.get("tool_before"):
        found.append("replaced")
    # Who held or cancelled a run is no content, so that outlasts an erasure.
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
    return [entry(event) for event in events if not _goes_without_saying(event)]


def _goes_without_saying(event: Event) -> bool:
    if event.type == "review.closed":
        return facts(event).get("status") not in ("expired", "cancelled")
    return event.type in ("review.previewed", "review.explained", "call.requested")
