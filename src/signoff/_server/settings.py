"""The settings file of a server."""

import ipaddress
import os
import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from limits import parse
from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, SecretStr

from signoff._channels.settings import ChannelSettings
from signoff._core import text_files
from signoff._policy import document, fields
from signoff._policy.document import Document, Place
from signoff._policy.fields import Length, Name, Names, Section, Whole

PORT = 8470
GOOGLE = "https://accounts.google.com"

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")


def _address(url: str) -> str:
    parts = urlsplit(url := url.strip())
    plain = re.fullmatch(r"[\w.~/-]*", parts.path, re.ASCII) and not re.search("[?#@ ]", url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not plain:
        raise ValueError("Give a whole address, such as https://example.com/signoff.")
    return parts.geturl()


def _domain(text: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", domain := text.removeprefix("@").lower()):
        raise ValueError("Give each domain in full, such as example.com.")
    return domain


def _rate(text: str) -> str:
    try:
        if parse(text := text.strip().lower()).amount > 0:
            return text
    except ValueError:
        pass
    raise ValueError("Give a rate, such as 10/minute or 100/second.")


def _network(text: str) -> str:
    try:
        return text if text == "*" else str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise ValueError("Give an IP address, or a network such as 10.0.0.0/8.") from None


Rate = Annotated[str, AfterValidator(_rate)]
Size = Annotated[ByteSize, Field(gt=0)]
_NoneAsEmpty = BeforeValidator(lambda value: {} if value is None else value)


class LimitSettings(Section):
    request: Size = ByteSize(10_000_000)
    args: Size = ByteSize(1_000_000)
    result: Size = ByteSize(8_000_000)
    depth: Annotated[Whole, Field(le=150)] = 64
    token: Rate = "1000/second"
    waits: Whole = 2000
    sign_in: Rate = "10/minute"


class OidcSettings(Section):
    issuer: Annotated[str, AfterValidator(_address)]
    client_id: Name
    client_secret: SecretStr | None = None
    label: Name = "SSO"
    """What the button on the sign-in page calls the provider."""
    scopes: Names = ["openid", "profile", "email"]
    name_claim: Name = "email"
    groups_claim: Name | None = "groups"
    """With none, people's groups are those that an admin gives their accounts."""
    trust_email: bool = False
    """Take an address as verified when the provider does not say whether it is."""
    allowed_groups: Names = []
    allowed_domains: Annotated[
        Names, AfterValidator(lambda names: [_domain(name) for name in names])
    ] = []
    allowed_people: Names = []
    admin_groups: Names = []
    auditor_groups: Names = []

    @property
    def is_google(self) -> bool:
        return self.issuer.rstrip("/") == GOOGLE

    @property
    def admitted_groups(self) -> list[str]:
        return [*self.allowed_groups, *self.admin_groups, *self.auditor_groups]

    @property
    def admits_nobody(self) -> bool:
        return not (self.admitted_groups or self.allowed_domains or self.allowed_people)

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """Each setting that cannot work with this provider, and why."""
        if re.search(r"\.microsoftonline\.[a-z]+/(common|organizations|consumers)\b", self.issuer):
            yield "issuer", "name your own tenant: https://login.microsoftonline.com/TENANT_ID/v2.0"
        for key in ("allowed_groups", "admin_groups", "auditor_groups"):
            if not set(getattr(self, key)) - {"*"}:
                continue
            if self.is_google:
                yield key, "Google sends no groups. Admit people with `allowed_domains`."
            elif self.groups_claim is None:
                yield key, "this needs a `groups_claim` to read groups from."


class AdviserSettings(Section):
    model: Name
    policy: Name
    """The path of the company's written policy."""


class Settings(ChannelSettings):
    public_url: Annotated[str, AfterValidator(_address)] | None = None
    """Where people reach the server. Its path is the prefix of every route."""
    trusted_proxies: Annotated[
        Names, AfterValidator(lambda names: [_network(name) for name in names])
    ] = ["127.0.0.1", "::1"]
    session: Length = timedelta(hours=12)
    passwords: bool = True
    metrics: Literal["open", "token"] = "open"
    oidc: OidcSettings | None = None
    adviser: AdviserSettings | None = None
    limits: Annotated[LimitSettings, _NoneAsEmpty] = Field(default_factory=LimitSettings)


def load(path: str | os.PathLike[str] | None) -> Settings:
    """Read a settings file, else the one that `SIGNOFF_CONFIG` names, else the defaults."""
    if not (path := path or os.environ.get("SIGNOFF_CONFIG")):
        return Settings()
    source = document.parse(text_files.read_text(path), os.fspath(path))
    source.value = _expanded(source, {} if source.value is None else source.value, ())
    source.raise_errors()
    settings = fields.validated(source, Settings, private=True)
    if not settings.passwords and not settings.oidc:
        source.note(["passwords"], "with no passwords and no `oidc`, nobody could sign in.")
    for place, problem in settings.channel_mistakes():
        source.note(place, problem)
    if oidc := settings.oidc:
        for key, problem in oidc.mistakes():
            source.note(["oidc", key], problem)
        if oidc.admits_nobody and not settings.passwords:
            source.note(
                ["oidc"], "nobody could sign in. Set `allowed_groups` or `allowed_domains`."
            )
    source.raise_errors()
    return settings


def _expanded(source: Document, value: Any, place: Place) -> Any:
    """Replace each `${NAME}` with the environment variable. `$${NAME}` is a literal `${NAME}`."""

    def look_up(match: re.Match[str]) -> str:
        if match[1]:
            return match[0][1:]
        if not os.environ.get(match[2]):
            source.note(place, f"the environment variable {match[2]} is not set. Set it.")
        return os.environ.get(match[2], "")

    if isinstance(value, dict):
        return {key: _expanded(source, item, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(source, item, (*place, index)) for index, item in enumerate(value)]
    return _VARIABLE.sub(look_up, value) if isinstance(value, str) else value
