"""A message for people as plain text, which each channel puts into its vendor's format."""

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
    """The same on every attempt. A card's buttons send it back with a click."""
    language: str
    title: str
    lead: str
    """Who wants to do what."""
    arguments: Sequence[Fact] = ()
    cut: str = ""
    """A note that `arguments` are incomplete. Empty if they are complete."""
    details: Sequence[Fact] = ()
    status: str = ""
    tone: Tone = "plain"
    link: str
    action: str
    """The label of the link."""
    footer: str = ""
    buttons: bool = False
    to: str = ""
    """The vendor's id for the recipient, on a channel that writes to each person."""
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
        """The whole message as plain text. `clean` escapes all but our own link and footer."""
        link = self.lines([Fact(self.action, self.link)])
        parts = [*map(clean, [self.title, *self.paragraphs()]), link, self.footer]
        return between.join(filter(None, parts))

    def fitted(self, fits: Callable[["Message"], bool]) -> "Message":
        """The longest version that fits. Arguments are cut last, and then the buttons go too."""
        for shorter in self._shorter():
            if fits(shorter):
                break
        return shorter

    def link_alone(self) -> "Message":
        """A version for a content filter, with no text that an agent or a person wrote."""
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
            short = replace(self, details=_clipped(self.details, most))
            yield short
        if self.arguments:
            cut = self.say("Not all of it fits here. Open the review to see the rest.")
            for count, most in ((30, 300), (15, 100), (6, 50), (2, 30), (0, 0)):
                arguments = _clipped(self.arguments[:count], most)
                short = replace(short, arguments=arguments, cut=cut, buttons=False)
                yield short
        yield replace(short, details=short.details[:1])
        yield replace(short, details=(), lead=shorten(self.lead, 60), mentions=self.mentions[:5])


def no_mentions(text: str) -> str:
    """Replace each @ that could mention someone with a full-width one. Mail addresses stay."""
    return re.sub(r"(?<![A-Za-z0-9._+-])@|@(?![A-Za-z0-9-]+\.[A-Za-z0-9])", "＠", text)


def _clipped(facts: Sequence[Fact], most: int) -> list[Fact]:
    return [Fact(shorten(label, max(most, 30)), shorten(value, most)) for label, value in facts]
