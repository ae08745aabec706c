"""What a channel is: its settings, and the few things that it can be asked to do."""

import importlib.util
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol, Self
from urllib.parse import parse_qsl, quote, quote_plus, urlsplit

from pydantic import model_validator

from signoff._channels.delivery.spec import Updates
from signoff._channels.events import PeopleEvents, ProgramEvents
from signoff._channels.failures import Failure, Forged
from signoff._channels.message import Message
from signoff._channels.options import Language, Text, mistake
from signoff._channels.wire.http import Http
from signoff._channels.wire.socket import Line
from signoff._core.event_types import FOR_PEOPLE, FOR_PROGRAMS
from signoff._core.secrets import MASK
from signoff._core.translatable import say
from signoff._policy.fields import Length, Names, Section, Whole


@dataclass(frozen=True)
class Request:
    """What came to a channel's callback URL. The names of headers are in lower case."""

    method: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: str | dict[str, Any] = ""
    after: Callable[[], object] | None = None
    """Slow work, for when the vendor has its answer."""


@dataclass(frozen=True)
class Click:
    """A press of a button, as the vendor vouches for it."""

    id: str
    """The same if this click is delivered again, and for no other."""
    card: str
    action: str
    user: Sequence[str]
    """The vendor's ids for the one who clicked."""


@dataclass(frozen=True)
class Answer:
    """What to tell the one who clicked, and how the card should look from now on."""

    decided: bool
    text: str
    card: Message | None = None


@dataclass(frozen=True)
class Form:
    """A review, as an outside approval system is asked about it."""

    id: str
    """Among the `fields` too, so that an instance can be found again."""
    message: Message
    fields: dict[str, str]
    """By label."""
    data: dict[str, Any]
    """For a system that reads JSON."""


@dataclass(frozen=True)
class Signer:
    user: Sequence[str]
    comment: str = ""


@dataclass(frozen=True)
class Instance:
    """How an approval stands in an outside system."""

    status: Literal["pending", "approved", "rejected", "withdrawn"]
    signers: Sequence[Signer] = ()
    """Those who gave that verdict in person. An automatic pass is nobody's."""
    fields: Mapping[str, str] | None = None
    digest: str | None = None


class Desk(Protocol):
    """Where a channel hands in what it has verified."""

    def click(self, click: Click) -> Answer: ...

    def greet(self, user: str, chat: str | None) -> str:
        """What to answer someone who writes to the bot, alone or in the group `chat`."""

    def changed(self, instance: str) -> None:
        """An approval instance may have a result, so it is worth fetching."""

    def concluded(self, id: str, instance: Instance) -> None:
        """A signed result for the form `id`, from a system that cannot be asked."""

    def later(self, work: Callable[[], object] | None) -> None:
        """Do something whose failure is worth no more than a line in the log."""


class Channel(Section):
    """The fields of a subclass are the keys of its section in the settings file."""

    type: str
    plain_http: bool = False

    identity: ClassVar[str | None] = None
    """The key under `people` for a person's id here, unless one has the channel's own name."""
    per_minute: ClassVar[int | None] = None
    """The most calls that the vendor takes for one reader."""
    gap: ClassVar[float] = 0
    """Seconds between two of them."""
    exclusive: ClassVar[bool] = False
    """Whether its `account` takes only one connection."""

    _name: str = ""

    @property
    def name(self) -> str:
        return self._name

    @property
    def account(self) -> object:
        """Channels of one app get each other's callbacks, as the vendor cannot tell them apart."""
        return self.name

    @property
    def listens(self) -> bool:
        """Whether it keeps a connection open, and so needs no public URL."""
        return False

    @property
    def calls_back(self) -> bool:
        """Whether its vendor must be able to reach this server."""
        return False

    def plain_id(self, id: str) -> str:
        """A person's id, in the form in which two are compared."""
        return id

    @cached_property
    def http(self) -> Http:
        return Http()

    def packages(self) -> Sequence[str]:
        """What it imports from the extra that is named after its vendor."""
        return ["websockets"] if self.listens else []

    def listen(self, desk: Desk, line: Line) -> None:
        """Open `line`, and serve it until the vendor ends it."""
        raise NotImplementedError

    def receive(self, request: Request, desk: Desk) -> Reply:
        """Verify a callback, and only then act on it."""
        raise Forged("this channel takes no callbacks")

    def scrub(self, text: str) -> str:
        """Take this channel's secrets out of what a vendor or a library has said."""
        for secret in sorted(self.secrets(), key=len, reverse=True):
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(spelling, MASK)
        return text

    def secrets(self) -> Iterator[str]:
        for name, info in self.__class__.model_fields.items():
            value = None if info.repr else getattr(self, name)
            for secret in filter(None, value if isinstance(value, list) else [value]):
                yield secret
                if "://" in secret:
                    url = urlsplit(secret)
                    parts = [*url.path.split("/"), *dict(parse_qsl(url.query)).values()]
                    yield from (part for part in parts if len(part) >= 10)
                    yield from filter(None, [url.password])

    def close(self) -> None:
        if http := self.__dict__.pop("http", None):
            http.close()

    @model_validator(mode="after")
    def _check_packages(self) -> Self:
        for package in self.packages():
            if not _is_installed(package):
                extra = self.type.partition("-")[0]
                raise mistake(
                    f"a channel of type {self.type} needs the package {package}. "
                    f"Install Signoff with its `{extra}` extra: pip install '.[{extra}]'."
                )
        return self


class Feed(Channel):
    """Tells a program of each event."""

    events: ProgramEvents = list(FOR_PROGRAMS)
    groups: Names = []

    def post(self, id: str, payload: dict[str, Any]) -> None:
        raise NotImplementedError


class ForPeople(Channel):
    language: Language | None = None

    def fits(self, message: Message) -> bool:
        """Whether the vendor takes a message of this size, and shows all of it."""
        return True


class Messenger(ForPeople):
    """Tells people of reviews."""

    events: PeopleEvents = list(FOR_PEOPLE)
    groups: Names = []
    """It tells of a review while one of these has the turn. With none, of every review."""
    digest_after: Whole = 10
    """The most messages in a minute for one reader. Any more are gathered into digests."""

    updates: ClassVar[Updates] = "never"
    content_refusals: ClassVar[Collection[object]] = ()
    """The codes with which the vendor's content filter refuses. The link is then sent alone."""

    @property
    def personal(self) -> bool:
        """Whether each person gets a message of their own."""
        return False

    @property
    def buttons(self) -> bool:
        return False

    @property
    def calls_back(self) -> bool:
        return self.buttons and not self.listens

    @property
    def link_life(self) -> timedelta | None:
        """How long its links decide without a sign-in. None if they lead to the inbox."""
        return None

    def send(self, message: Message) -> str | None:
        """Return what `update` needs to find the message again, or raise `Failure`."""
        raise NotImplementedError

    def update(self, reference: str, message: Message) -> None:
        raise NotImplementedError


class Approvals(ForPeople):
    """Hands a stage of a review to an outside approval system."""

    field: Text = "Details"
    """The label of the form's field for the whole request."""
    arguments: dict[Text, Text] = {}
    """More fields, for a flow that branches on them: a label, and the argument that fills it."""
    listed_only: bool = False
    """Count an approver only if `people` gives their id."""
    poll_every: Length = timedelta(minutes=5)

    per_minute: ClassVar[int | None] = 90
    names_people: ClassVar[bool] = False
    """Whether an id that `people` does not list is a person's name in Signoff."""
    keeps_id: ClassVar[bool] = False
    """Whether an instance has its form's id, so that asking twice makes only one."""

    @property
    def calls_back(self) -> bool:
        return not self.listens

    @property
    def fetches(self) -> bool:
        return True

    def check(self) -> str:
        """Try the credentials and the template, start nothing, and say what was found."""
        raise NotImplementedError

    def create(self, form: Form) -> str:
        """Start an instance, and return its id."""
        raise NotImplementedError

    def find(self, id: str, since: float) -> str | None:
        """The instance for the form `id`, if an attempt whose answer was lost made one."""
        raise NotImplementedError

    def fetch(self, instance: str) -> Instance:
        raise NotImplementedError

    def withdraw(self, instance: str, why: str) -> bool:
        """Return False if the vendor has no way to."""
        raise NotImplementedError

    def require_fields(self, labels: Collection[str]) -> None:
        for label in [self.field, *self.arguments]:
            if label not in labels:
                raise Failure(
                    say(
                        "The template has no field labelled {label}, only: {labels}. "
                        "Add it there, or change `field` or `arguments`.",
                        label=label,
                        labels=", ".join(labels),
                    )
                )


def _is_installed(package: str) -> bool:
    try:
        return importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:  # The parent of a dotted name.
        return False
