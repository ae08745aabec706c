"""The base classes of channels, and the values that pass between a channel and the server."""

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
from signoff._channels.transport.http import Http
from signoff._channels.transport.websocket import WebSocket
from signoff._core import extras
from signoff._core.event_types import FOR_PEOPLE, FOR_PROGRAMS
from signoff._core.secrets import MASK
from signoff._core.translatable import say
from signoff._policy.fields import Length, Names, Section, Whole


@dataclass(frozen=True)
class Request:
    """An HTTP request to a channel's callback URL. The names of headers are in lower case."""

    method: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: str | dict[str, Any] = ""
    after: Callable[[], object] | None = None
    """Slow work to do after the vendor has been answered."""


@dataclass(frozen=True)
class Click:
    """A click on a card's button, from a callback that has been verified."""

    id: str
    """Unique to this click, and the same if the vendor delivers it again."""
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
    """A review as a request to an outside approval system."""

    id: str
    """It also appears in `fields`, so that the instance can be searched for."""
    message: Message
    fields: dict[str, str]
    """The value for each field of the vendor's form, by its label."""
    data: dict[str, Any]
    """The same request as data, for a system that reads JSON."""


@dataclass(frozen=True)
class Signer:
    """Someone who decided in an outside system, by the vendor's ids for them."""

    user: Sequence[str]
    comment: str = ""


@dataclass(frozen=True)
class Instance:
    """The state of a request in an outside approval system."""

    status: Literal["pending", "approved", "rejected", "withdrawn"]
    signers: Sequence[Signer] = ()
    """The people who gave that verdict. A step that passed automatically adds nobody."""
    fields: Mapping[str, str] | None = None
    digest: str | None = None


class CallbackHandler(Protocol):
    """What a channel calls once it has verified a callback."""

    def click(self, click: Click) -> Answer: ...

    def greet(self, user: str, chat: str | None) -> str:
        """The reply to someone who writes to the bot, directly or in the group `chat`."""

    def instance_changed(self, instance: str) -> None:
        """Report that an instance may have a result, so that it is fetched."""

    def instance_decided(self, id: str, instance: Instance) -> None:
        """Report a signed result for the form `id`, from a system that cannot be polled."""

    def run_logged(self, work: Callable[[], object] | None) -> None:
        """Run `work`. If it fails, log the error and do not raise it."""


class Channel(Section):
    """The fields of a subclass are the keys of its section in the settings file."""

    type: str
    plain_http: bool = False

    identity: ClassVar[str | None] = None
    """The key under `people` that holds a person's id. A key named after the channel wins."""
    per_minute: ClassVar[int | None] = None
    """The most calls a minute that the vendor accepts for one recipient."""
    gap: ClassVar[float] = 0
    """The least number of seconds between two such calls."""
    exclusive: ClassVar[bool] = False
    """Whether its `account` takes only one connection."""

    _name: str = ""

    @property
    def name(self) -> str:
        return self._name

    @property
    def account(self) -> object:
        """Identifies the vendor's app. Channels of the same app get each other's callbacks."""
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
        """The packages that it needs, which come with the extra named after its vendor."""
        return ["websockets"] if self.listens else []

    def listen(self, handler: CallbackHandler, socket: WebSocket) -> None:
        """Open `socket`, and handle what arrives until the vendor closes it."""
        raise NotImplementedError

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        """Verify a callback, and only then act on it."""
        raise Forged("this channel takes no callbacks")

    def scrub(self, text: str) -> str:
        """Mask this channel's secrets in text from a vendor or a library."""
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
                    f"a channel of type {self.type} needs the package {package}, from the "
                    f"`{extra}` extra. {extras.advice(extra)}"
                )
        return self


class Feed(Channel):
    """A channel that sends events to a program."""

    events: ProgramEvents = list(FOR_PROGRAMS)
    groups: Names = []

    def post(self, id: str, payload: dict[str, Any]) -> None:
        raise NotImplementedError


class ForPeople(Channel):
    """A channel whose messages are read by people."""

    language: Language | None = None

    def fits(self, message: Message) -> bool:
        """Whether the vendor takes a message of this size, and shows all of it."""
        return True


class Messenger(ForPeople):
    """A channel that notifies people of reviews."""

    events: PeopleEvents = list(FOR_PEOPLE)
    groups: Names = []
    """It reports a review only while that waits for one of these groups. If empty, always."""
    digest_after: Whole = 10
    """The most messages in a minute for one recipient. Any more are gathered into digests."""

    updates: ClassVar[Updates] = "never"
    content_refusals: ClassVar[Collection[object]] = ()
    """The error codes of the vendor's content filter. After one, only the link is sent."""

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
        """Send a message and return the reference that `update` needs, or raise `Failure`."""
        raise NotImplementedError

    def update(self, reference: str, message: Message) -> None:
        raise NotImplementedError


class Approvals(ForPeople):
    """A channel that hands a stage of a review to an outside approval system."""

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
    """Whether an instance's id is its form's id, so that sending a form twice makes only one."""

    @property
    def calls_back(self) -> bool:
        return not self.listens

    @property
    def fetches(self) -> bool:
        """Whether the system can be asked for an instance's state."""
        return True

    def check(self) -> str:
        """Check the credentials and the template without starting an instance, and say so."""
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
        """Withdraw an instance. Returns False if the vendor does not allow that."""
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
