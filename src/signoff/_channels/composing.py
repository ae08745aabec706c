"""Writing the message for a review: who wants to do what, why it stopped, and how it stands."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from signoff._channels.delivery.snapshots import Snapshot
from signoff._channels.language import translate
from signoff._channels.message import Fact, Message, Tone
from signoff._core.calls import FINAL_ANSWER
from signoff._core.records import Decision, Finding, Review
from signoff._core.values import shorten
from signoff._display.records import is_late, masked
from signoff._display.text import visible
from signoff._display.translations import N_

Explain = Callable[[Finding, str], str]
"""Takes a finding and a language, and says why the call stopped in the inbox's wording."""

_KINDS = {
    "approval": (N_("Approval needed"), N_("{agent} wants to run {tool}.")),
    "verification": (N_("Check a result"), N_("{agent} needs the result of {tool} checked.")),
    "sample": (N_("Spot check"), N_("{agent} ran {tool}. Was that right?")),
    "question": (N_("Question"), N_("{agent} has a question.")),
    "outcome": (N_("Did it happen?"), N_("{agent} was cut off during {tool}.")),
}
_LATE_RESULT = N_("Did it happen twice?"), N_("{agent} may have run {tool} twice.")
_EVENT_LABELS = {
    "review.reminded": N_("Reminder"),
    "review.escalated": N_("Escalated"),
    "review.flagged": N_("Needs an admin"),
}
_CLOSED: dict[str, tuple[str, str, Tone]] = {
    "approved": (N_("Approved"), N_("Approved by {people}."), "good"),
    "rejected": (N_("Rejected"), N_("Rejected by {people}."), "bad"),
    "answered": (N_("Answered"), N_("Answered by {people}."), "good"),
    "retried": (N_("Retried"), N_("{people} had it run again."), "plain"),
    "expired": (N_("Expired"), N_("It expired before it was decided."), "plain"),
    "cancelled": (N_("Cancelled"), N_("It was cancelled, and needs no decision."), "plain"),
}
_WITHDRAWN = {
    "requester": N_("The requester withdrew it, so it does not run."),
    "agent": N_("The agent withdrew it, so it does not run."),
}
_STILL_ALIVE = N_(
    "Process {pid} on {host} is still alive, so the call may yet take effect. It cannot be "
    "retried until that process is stopped."
)
_CONTINUED = N_("The user has written since. Open the review to read that and decide.")
# Without quotes, such text would look like another type of value, or hide its whitespace.
_NEEDS_QUOTES = re.compile(
    r"|-?\d+(\.\d+)?|true|false|null|[\s\"\[{].*|.*\s|.*[\x00-\x1f].*", re.DOTALL
)
_MESSAGES_IN_FORM = 10
_TOOLS_IN_DIGEST = 5


@dataclass(frozen=True)
class Composer:
    url: str
    language: str
    explain: Explain

    def review(
        self, snapshot: Snapshot, id: str, *, buttons: bool = False, token: str | None = None
    ) -> Message:
        review = masked(snapshot.review)
        label, lead = _LATE_RESULT if is_late(review) else _KINDS[review.kind]
        tone: Tone = "plain" if snapshot.outdated else "open"
        if review.status in _CLOSED:
            label, _, tone = _CLOSED[review.status]
            lead = N_("{agent} asked to run {tool}.") if review.kind == "approval" else lead
        elif snapshot.event in _EVENT_LABELS:
            label = _EVENT_LABELS[snapshot.event]
        agent = _one_line(review.agent) if review.agent else self._say("An agent")
        # A tool chooses its own title, so the name of what will run is shown beside it.
        tool = f"{review.title} ({review.tool})" if review.title else review.tool
        subject = review.question or review.title or review.tool
        if review.tool == FINAL_ANSWER:
            tool = subject = self._say("its final answer")
            lead = N_("{agent} needs {tool} checked.") if review.kind == "verification" else lead
        asks = tone == "open" and not review.via
        return Message(
            id=id,
            language=self.language,
            title=self._say(label) + self._say(": ") + _one_line(shorten(subject, 80)),
            lead=self._say(lead, agent=agent, tool=_one_line(shorten(tool, 200))),
            arguments=list(self._arguments(review)),
            details=[
                Fact(self._say(name), _one_line(v))
                for name, v in self._details(review, snapshot)
                if v
            ],
            status=self._status(review, snapshot.outdated),
            tone=tone,
            link=f"{self.url}/decide/{token}" if token else f"{self.url}/reviews/{review.id}",
            action=self._say("Review and decide") if asks else self._say("Open the review"),
            footer=self._say("This link decides in your name. Do not forward it.") if token else "",
            buttons=buttons
            and asks
            and not review.said_since
            and review.kind in ("approval", "verification", "sample"),
            review_id=review.id,
        )

    def form(self, snapshot: Snapshot, id: str) -> Message:
        """The message for an outside approval system. The id lets its instance be searched for."""
        review = snapshot.review
        as_seen_there = review.model_copy(update={"via": None, "flag": None, "said_since": []})
        message = self.review(replace(snapshot, review=as_seen_there), id)
        written = [
            Fact(self._say("The user wrote since"), _one_line(f"“{each.text}”"))
            for each in review.said_since
            if each.role == "user"
        ][-_MESSAGES_IN_FORM:]
        return replace(
            message,
            details=[*written, *message.details],
            action=self._say("Open the review"),
            footer=f"Signoff {id}",
        )

    def digest(self, id: str, waiting: Sequence[str], closed: Sequence[str]) -> Message:
        tools = Counter(waiting).most_common(_TOOLS_IN_DIGEST)
        facts = [Fact(_one_line(shorten(tool, 60)), str(count)) for tool, count in tools]
        if rest := len(waiting) - sum(count for _, count in tools):
            facts.append(Fact(self._say("Other tools"), str(rest)))
        facts += [Fact(self._say(_CLOSED[end][0]), str(n)) for end, n in Counter(closed).items()]
        title = N_("Reviews waiting: {count}") if waiting else N_("Reviews closed: {count}")
        return Message(
            id=id,
            language=self.language,
            title=self._say(title, count=len(waiting or closed)),
            lead=self._say("Many came at once, so they are gathered here."),
            details=facts,
            tone="open" if waiting else "plain",
            link=f"{self.url}/",
            action=self._say("Open the inbox"),
        )

    def test(self, id: str, channel: str) -> Message:
        return Message(
            id=id,
            language=self.language,
            title=self._say("A test from Signoff"),
            lead=self._say("The channel {channel} works. Nothing needs doing.", channel=channel),
            link=f"{self.url}/",
            action=self._say("Open the inbox"),
        )

    def _arguments(self, review: Review) -> Iterator[Fact]:
        if review.kind == "question":
            yield Fact(self._say("The agent asks"), shown(review.question))
            if review.options:
                yield Fact(self._say("Options"), shown(review.options))
            return
        for name, value in review.args.items():
            # An unusual name is quoted, so that it cannot imitate another line of the message.
            yield Fact(
                _one_line(name) if re.fullmatch(r"[\w.-]+", name) else _json(name), shown(value)
            )
        if review.kind in ("verification", "sample"):
            yield Fact("→ " + self._say("Result"), shown(review.result))

    def _details(self, review: Review, snapshot: Snapshot) -> Iterator[tuple[str, str | None]]:
        if review.status != "pending":
            last = review.decisions[-1] if review.decisions else None
            if last and review.status not in ("expired", "cancelled"):
                yield N_("Comment"), last.comment
            yield N_("Goal"), review.message
            return
        if review.kind != "question":
            yield N_("Why"), " ".join(map(self._reason, review.findings))
        yield N_("Affects"), review.preview
        if review.earlier_preview:
            yield N_("Before the edit, it affected"), review.earlier_preview.text
        yield N_("Goal"), review.message
        written = [each.text for each in review.said_since if each.role == "user"]
        yield N_("The user last wrote"), f"“{shorten(written[-1], 200)}”" if written else None
        yield N_("The agent says"), review.agent_reason and f"“{review.agent_reason}”"
        yield N_("Requested by"), snapshot.requested_by
        group = self._say("The requester") if review.for_requester else review.reviewers
        yield N_("Waiting for"), self._listed(snapshot.responsible) or group
        if review.expires_at:
            yield N_("Expires"), _local_time(review.expires_at, snapshot.timezone)

    def _reason(self, finding: Finding) -> str:
        said = self.explain(finding, self.language)
        return f"{finding.description} ({said})" if finding.description else said

    def _status(self, review: Review, outdated: bool) -> str:
        standing = [each for each in review.decisions if not each.void]
        edited = review.args != review.proposed_args and self._say("The arguments were edited.")
        parts: list[object]
        if review.withdrawn_by:
            parts = [self._say(_WITHDRAWN[review.withdrawn_by])]
        elif review.status != "pending":
            deciders = standing if review.status == "approved" else standing[-1:]
            people = self._listed([self._name(each) for each in deciders])
            parts = [self._say(_CLOSED[review.status][1], people=people), edited]
        elif outdated:
            parts = [self._say("This card is out of date."), edited]
        else:
            stage = {"stage": review.stage, "stages": len(review.stages)}
            people = self._listed([self._name(each) for each in standing])
            parts = [
                review.holder and _one_line(self._say(_STILL_ALIVE, **review.holder.model_dump())),
                review.said_since and self._say(_CONTINUED),
                review.flag and _one_line(shorten(self._reason(review.flag), 300)),
                len(review.stages) > 1 and self._say("Stage {stage} of {stages}.", **stage),
                people and self._say("Approved so far by {people}.", people=people),
                edited,
                review.via and self._say("It is decided in {channel}.", channel=review.via),
            ]
        return " ".join(part for part in parts if isinstance(part, str) and part)

    def _name(self, decision: Decision) -> str:
        name = decision.by
        return self._say("{name} (the requester)", name=name) if decision.requester else name

    def _listed(self, names: Sequence[str]) -> str:
        return _one_line(shorten(self._say(", ").join(names), 200))

    def _say(self, words: str, /, **parts: object) -> str:
        return translate(self.language, words, **parts)


def shown(value: Any) -> str:
    """Any value in full on one line, with invisible characters marked."""
    plain = isinstance(value, str) and not _NEEDS_QUOTES.fullmatch(value)
    return visible(value, one_line=True) if plain else _json(value)


def _json(value: Any) -> str:
    return visible(json.dumps(value, ensure_ascii=False), one_line=True)


def _one_line(text: str) -> str:
    """A line break would let text pose as the next part of the message."""
    return visible(re.sub(r"[\r\n\t]+", " ", text), one_line=True)


def _local_time(at: datetime, zone: str) -> str:
    local = at.astimezone(ZoneInfo(zone))
    return f"{local:%Y-%m-%d %H:%M} {local.strftime('UTC%z').removesuffix('+0000')}"
