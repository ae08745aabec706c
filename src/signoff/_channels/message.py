"""A message for people, before any vendor's markup. Nothing in it is markup yet."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from signoff._channels.language import translate
from signoff._core.values import shorten

Tone = Literal["open", "good", "bad", "plain"]


class Fact(NamedTuple):
    """A label and its value, each on one line."""

    label: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Message:
    id: str
    """The same on every attempt. A card's buttons carry it."""
    language: str
    title: str
    lead: str
    """Who wants to do what."""
    arguments: Sequence[Fact] = ()
    cut: str = ""
    """Says so if `arguments` are not all there."""
    details: Sequence[Fact] = ()
    status: str = ""
    tone: Tone = "plain"
    link: str
    action: str
    """What to call the link."""
    footer: str = ""
    buttons: bool = False
    to: str = ""
    """The id of its one reader, on a personal channel."""
    mentions: Sequence[str] = ()
    review_id: str | None = None

    def say(self, words: str) -> str:
        return translate(self.language, words)

    def lines(self, facts: Sequence[Fact]) -> str:
        colon = self.say(": ")
        return "\n".join(f"{label}{colon}{value}" for label, value in facts)

    @property
    def shown_arguments(self) -> str:
        return "\n".join(filter(None, [self.lines(self.arguments), self.cut]))

    def paragraphs(self) -> list[str]:
        """All but the title and the link, as plain text."""
        parts = [self.status, self.lead, self.shown_arguments, self.lines(self.details)]
        return [part for part in parts if part]

    def text(self, clean: Callable[[str], str] = str, between: str = "\n\n") -> str:
        """The whole message as plain text. `clean` disarms what is not our own link."""
        link = self.lines([Fact(self.action, self.link)])
        parts = [*map(clean, [self.title, *self.paragraphs()]), link, self.footer]
        return between.join(filter(None, parts))

    def fitted(self, fits: Callable[["Message"], bool]) -> "Message":
        """The fullest form that fits. The arguments give way last, and the buttons with them."""
        for shorter in self._shorter():
            if fits(shorter):
                break
        return shorter

    def link_alone(self) -> "Message":
        """With none of the words of an agent or a person, since any of them may be the cause."""
        return replace(
            self,
            title=self.title.partition(self.say(": "))[0],
            lead=self.say("A content filter refused the details. Open the link to see them."),
            arguments=(),
            cut="",
            details=(),
            status="",
            buttons=False,
        )

    def _shorter(self) -> Iterator["Message"]:
        for most in (1000, 300, 100, 50):
            brief = replace(self, details=_clipped(self.details, most))
            yield brief
        if self.arguments:
            cut = self.say("Not all of it fits here. Open the review to see the rest.")
            for count, most in ((30, 300), (15, 100), (6, 50), (2, 30), (0, 0)):
                arguments = _clipped(self.arguments[:count], most)
                brief = replace(brief, arguments=arguments, cut=cut, buttons=False)
                yield brief
        yield replace(brief, details=brief.details[:1])
        yield replace(brief, details=(), lead=shorten(self.lead, 60), mentions=self.mentions[:5])


def no_mentions(text: str) -> str:
    """Widen each @ that could call someone. One inside a mail address cannot."""
    return re.sub(r"(?<![A-Za-z0-9._+-])@|@(?![A-Za-z0-9-]+\.[A-Za-z0-9])", "＠", text)


def _clipped(facts: Sequence[Fact], most: int) -> list[Fact]:
    return [Fact(shorten(label, max(most, 30)), shorten(value, most)) for label, value in facts]
