"""Mail over SMTP: one message for each person, as text and as HTML."""

import re
from collections.abc import Iterator
from datetime import timedelta
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate, getaddresses, unquote
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import jinja2
from pydantic import AfterValidator, BeforeValidator, model_validator

from signoff._channels.channel import Messenger
from signoff._channels.message import Message
from signoff._channels.options import MAIL_ADDRESS, OPTIONAL, Text, is_loopback, mistake
from signoff._channels.transport.http import AccessToken
from signoff._channels.vendors.mail.oauth import OAuth
from signoff._channels.vendors.mail.smtp import TOKEN_REFUSED, Account, Refusals, Server
from signoff._policy.fields import Keyword, Length, Whole

_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def _host(value: str) -> str:
    if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-fA-F]*(:[0-9a-fA-F.]*){2,}", value):
        raise mistake("`host` is a name alone, such as smtp.example.com. A port goes in `port`.")
    return value


def _mailbox(text: str) -> tuple[str, str]:
    """Split a mailbox into a name and an address. The name may hold an unquoted comma."""
    if named := re.fullmatch(r"(.*)<([^<>]*)>", text):
        return unquote(named[1].strip()), named[2].strip()
    return getaddresses([text])[0] if "(" in text else ("", text)


def _sender(value: str) -> str:
    address = _mailbox(value)[1]
    if not (re.fullmatch(MAIL_ADDRESS, address) and address.isascii()):
        raise mistake("`sender` must be a mail address, such as signoff@example.com.")
    return value


def _addresses(text: str) -> list[str]:
    found = [address for _, address in getaddresses([text.replace(";", ",").strip(", ")])]
    if not found or not all(re.fullmatch(MAIL_ADDRESS, each) for each in found):
        raise mistake("`to` must be a mail address, or several with commas between them.")
    return found


def _joined(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


class Mail(Messenger):
    host: Annotated[Text, AfterValidator(_host)]
    port: Whole | None = None
    security: Annotated[Literal["starttls", "tls", "none"], Keyword] | None = None
    """By default `tls` on port 465, `none` on this machine, and `starttls` elsewhere."""
    username: Text | None = None
    """With `oauth` it is the mailbox, which is by default the sender's."""
    password: Text | None = OPTIONAL
    oauth: OAuth | None = None
    sender: Annotated[Text, AfterValidator(_sender)]
    to: Annotated[Text | None, BeforeValidator(_joined)] = None
    """Shared addresses. They all get the same message, whose link asks for a sign-in."""
    personal_links: bool = True
    link_valid_for: Length = timedelta(days=3)

    identity = "mail"
    per_minute = 30

    @property
    def personal(self) -> bool:
        return self.to is None

    @property
    def link_life(self) -> timedelta | None:
        return self.link_valid_for if self.personal and self.personal_links else None

    def fits(self, message: Message) -> bool:
        return len(message.text()) <= 20_000

    def send(self, message: Message) -> None:
        """Send the mail. A later attempt goes only to the recipients that the server refused."""
        everyone = _addresses(self.to) if self.to else [message.to]
        to = self._undelivered.get(message.id, everyone)
        refused = self._submit(self._mail(message, everyone), to)
        if not refused:
            self._undelivered.pop(message.id, None)
            return
        if len(refused) < len(everyone):
            self._undelivered[message.id] = list(refused)
        raise self._server.refusal(refused)

    def secrets(self) -> Iterator[str]:
        yield from super().secrets()
        if self.oauth:
            yield from filter(None, [*self.oauth.secrets(), self._token.value])

    def _submit(self, mail: EmailMessage, to: list[str]) -> Refusals:
        def submit(secret: str | None) -> Refusals:
            name = self.username or self._address
            account = Account(name, secret, is_token=bool(self.oauth)) if secret else None
            return self._server.submit(mail, self._address, to, account)

        return self._token.use(submit) if self.oauth else submit(self.password)

    @cached_property
    def _token(self) -> AccessToken:
        oauth = self.oauth
        assert oauth
        return AccessToken(lambda: oauth.fetch(self.http, self.host), [TOKEN_REFUSED])

    @cached_property
    def _undelivered(self) -> dict[str, list[str]]:
        """For each message that only some recipients got, the others."""
        return {}

    def _mail(self, message: Message, to: list[str]) -> EmailMessage:
        # Python's own folding garbles long ids and some encoded words, so those are set raw.
        mail = EmailMessage(SMTP.clone(cte_type="7bit", refold_source="none"))
        mail.set_raw("From", formataddr((_mailbox(self.sender)[0] or "Signoff", self._address)))
        mail["To"] = ", ".join(to)
        # A header's parser decodes `=?…?=`, which could bring back a line break.
        title = " ".join(message.title.replace("=?", "= ?").split())
        mail.set_raw("Subject", Header(title, header_name="Subject").encode())
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = f"<{message.id}@{self._domain}>"
        if message.review_id:  # A common parent puts the mail about one review in one thread.
            for header in ("In-Reply-To", "References"):
                mail.set_raw(header, f"<{message.review_id}@{self._domain}>")
        mail["Auto-Submitted"] = "auto-generated"
        mail["X-Auto-Response-Suppress"] = "All"
        mail.set_content(message.text())
        mail.add_alternative(_template().render(message=message), subtype="html")
        return mail

    @property
    def _server(self) -> Server:
        usual = "none" if is_loopback(self.host) else "starttls"
        security = self.security or ("tls" if self.port == 465 else usual)
        return Server(self.host, self.port or _PORTS[security], security)

    @property
    def _address(self) -> str:
        return _mailbox(self.sender)[1]

    @property
    def _domain(self) -> str:
        return self._address.rpartition("@")[2]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.to:
            _addresses(self.to)
        if self.link_valid_for < timedelta(minutes=1):  # A bare number is seconds.
            raise mistake("`link_valid_for` is under a minute. Give it with a unit, such as 3d.")
        if self._server.port > 65535:
            raise mistake("`port` must be 65535 or less. Mail usually goes to 587 or 465.")
        if self.oauth:
            self.oauth.endpoint(self.host)
            if self.password:
                raise mistake("`oauth` takes the place of `password`. Remove one of them.")
        elif bool(self.username) != bool(self.password):
            raise mistake("`username` goes with a `password` or `oauth`. Give both, or neither.")
        if (self.password or self.oauth) and self.security == "none" and not is_loopback(self.host):
            secret = "token" if self.oauth else "password"
            raise mistake(f"the {secret} would travel unencrypted. Set `security` to starttls.")
        return self


@cache
def _template() -> jinja2.Template:
    source = Path(__file__).with_name("message.html").read_text(encoding="utf-8")
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return pages.from_string(source)
