"""The labels, colours and icons of kinds, statuses and actions, and sentences about a review."""

from typing import NamedTuple

from markupsafe import Markup

from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import Action, Review, ReviewKind, Stage, Withdrawer
from signoff._display.records import is_late
from signoff._display.translations import N_
from signoff._server.inbox import markup, times
from signoff._server.inbox.language import _
from signoff._server.inbox.markup import fill


class Badge(NamedTuple):
    """English text to be translated, with the colour (`tone`) and the icon shown beside it."""

    message: str
    tone: str
    icon: str

    @property
    def label(self) -> str:
        return _(self.message)


KINDS = {
    "approval": Badge(N_("Approval"), "info", "shield"),
    "verification": Badge(N_("Verification"), "good", "eye"),
    "sample": Badge(N_("Sample"), "plain", "target"),
    "question": Badge(N_("Question"), "info", "question"),
    "outcome": Badge(N_("Outcome"), "warn", "alert"),
}

# The statuses of reviews, runs and steps. A name that several use means the same in each.
STATUSES = {
    "pending": Badge(N_("Pending"), "warn", "clock"),
    "approved": Badge(N_("Approved"), "good", "check"),
    "rejected": Badge(N_("Rejected"), "bad", "cross"),
    "answered": Badge(N_("Answered"), "info", "chat"),
    "retried": Badge(N_("Retried"), "info", "retry"),
    "expired": Badge(N_("Expired"), "plain", "clock"),
    "cancelled": Badge(N_("Cancelled"), "plain", "stop"),
    "running": Badge(N_("Running"), "info", "play"),
    "paused": Badge(N_("Paused"), "warn", "clock"),
    "held": Badge(N_("Held"), "warn", "pause"),
    "finished": Badge(N_("Finished"), "good", "check"),
    "failed": Badge(N_("Failed"), "bad", "alert"),
    "waiting": Badge(N_("Waiting"), "warn", "clock"),
    "started": Badge(N_("Started"), "info", "play"),
    "done": Badge(N_("Done"), "good", "check"),
    "refused": Badge(N_("Refused"), "bad", "cross"),
    "unknown": Badge(N_("Unknown"), "warn", "alert"),
}

ACTIONS = {
    "reject": Badge(N_("Reject"), "danger", "cross"),
    "retry": Badge(N_("Retry"), "", "retry"),
    "respond": Badge(N_("Respond"), "", "chat"),
    "approve": Badge(N_("Approve"), "approve", "check"),
}

ROLES = {"reviewer": N_("Reviewer"), "admin": N_("Admin"), "auditor": N_("Auditor")}

_MEANINGS: dict[tuple[ReviewKind, Action], str] = {
    ("verification", "approve"): N_("release it"),
    ("verification", "reject"): N_("withhold it"),
    ("verification", "respond"): N_("replace it"),
    ("verification", "retry"): N_("run again"),
    ("sample", "approve"): N_("it was right"),
    ("sample", "reject"): N_("it was wrong"),
    ("sample", "respond"): N_("correct it"),
    ("question", "reject"): N_("decline"),
    ("question", "respond"): N_("send the answer"),
    ("outcome", "reject"): N_("give up"),
    ("outcome", "respond"): N_("it happened"),
    ("outcome", "retry"): N_("it did not happen"),
}
_LATE_MEANINGS: dict[Action, str] = {"approve": N_("only once"), "reject": N_("it ran twice")}

_HEADLINES = {
    "approval": N_("{agent} wants to run {tool}"),
    "verification": N_("{agent} needs the result of {tool} checked"),
    "sample": N_("{agent} ran {tool}. Was that right?"),
    "question": N_("{agent} has a question"),
    "outcome": N_("{agent} was cut off during {tool}. Did it happen?"),
}

_ON_EXPIRY = {
    "approval": N_("It expires on {time}, and the call does not run."),
    "verification": N_("It expires on {time}, and the agent never gets this result."),
    "sample": N_("Nothing waits for this review. It expires on {time}."),
    "question": N_("It expires on {time}, and the agent is told that nobody answered."),
}


def meaning(review: Review, action: Action) -> str:
    """What an answer does to this kind of review, where its name alone does not say."""
    late = _LATE_MEANINGS.get(action) if is_late(review) else None
    return _(sentence) if (sentence := late or _MEANINGS.get((review.kind, action))) else ""


def subject(review: Review) -> str:
    if review.tool == FINAL_ANSWER:
        return _("Final answer")
    return markup.brief(review.question or review.title or review.tool, 200)


def headline(review: Review) -> Markup:
    agent = markup.name(review.agent) if review.agent else _("An agent")
    sentence = _(_HEADLINES[review.kind])
    if (review.tool, review.kind) == (FINAL_ANSWER, "verification"):
        sentence = _("{agent} needs its final answer checked")
    elif is_late(review):
        sentence = _("{agent} may have run {tool} twice")
    elif review.kind == "approval" and review.status != "pending":
        sentence = _("{agent} asked to run {tool}")
    return fill(sentence, agent=agent, tool=markup.strong(review.title or review.tool))


def if_nobody_acts(review: Review) -> Markup:
    """What happens if nobody acts."""
    if review.expires_at is None and review.kind == "sample":
        sentence = fill(_("Nothing waits for this review, and nothing is undone."))
    elif review.expires_at is None or review.kind not in _ON_EXPIRY:
        sentence = fill(_("The run stays paused, and the call is not repeated."))
    else:
        sentence = fill(_(_ON_EXPIRY[review.kind]), time=times.moment(review.expires_at))
    if review.escalate_at and review.escalate_to and not review.escalated:
        group, time = markup.strong(review.escalate_to), times.moment(review.escalate_at)
        return fill(_("It goes to {group} on {time}."), group=group, time=time) + " " + sentence
    return sentence


def how_it_closed(review: Review) -> Markup:
    """How a review closed, in one sentence."""
    sentences = {
        "approved": _("{person} approved this."),
        "rejected": _("{person} rejected this."),
        "answered": _("{person} responded to this."),
        "retried": _("{person} had this run again."),
        "expired": _("This expired before it was decided."),
        "cancelled": _("This was cancelled, and needs no decision."),
    }
    if review.withdrawn_by:
        return withdrawal(review.withdrawn_by)
    last = review.decisions[-1] if review.decisions else None
    if last and last.requester:
        sentences["approved"] = _("The requester {person} confirmed this.")
        sentences["rejected"] = _("The requester {person} declined this.")
        sentences["answered"] = _("The requester {person} answered this.")
    return fill(sentences[review.status], person=markup.strong(last.by if last else ""))


def withdrawal(by: Withdrawer) -> Markup:
    agent, requester = _("The agent withdrew this."), _("The requester withdrew this.")
    return fill(agent if by == "agent" else requester)


def who_decides(stage: Stage) -> str:
    if stage.requester:
        return _("The requester")
    return stage.reviewers or stage.via or _("Any reviewer")
