"""The keys of the settings file that are about channels: `channels`, `people` and `language`."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainValidator, TypeAdapter, ValidationError, model_validator

from signoff._channels import vendors
from signoff._channels.channel import Approvals, Channel, Feed, ForPeople, Messenger
from signoff._channels.delivery.spec import ChannelSpec
from signoff._channels.options import MAIL_ADDRESS, Language, Text, mistake
from signoff._core.people import folded
from signoff._core.values import shorten
from signoff._policy.document import Place, fold, suggest
from signoff._policy.fields import Name, Section

_ID_FORMATS = {
    "mail": (MAIL_ADDRESS, "one mail address, such as ana@example.com"),
    "phone": (r"\+?[0-9]{3,20}", "a number with no spaces, such as +8613800138000"),
    # An id goes into a mention as it is, so it can hold no markup and cannot mean everyone.
    **dict.fromkeys(
        ("dingtalk", "feishu", "slack", "wecom"),
        (r"(?!(?i:@?all)$)[\w.@+$:=/-]+", "one person's id there, with no spaces"),
    ),
}
_LANGUAGE: TypeAdapter[str] = TypeAdapter(Language)
_EmptyIfNone = BeforeValidator(lambda value: {} if value is None else value)


def _channel(given: Any) -> Channel:
    if not isinstance(given, dict):
        raise mistake("a channel is a set of `key: value` lines, of which one is `type`.")
    key = next((key for key in given if fold(key) == "type"), "type")
    kind, known = fold(str(given.get(key) or "")).replace("_", "-"), list(vendors.TYPES)
    if kind not in known:
        fix = suggest(kind, known, "The types are")
        problem = (
            f"there is no type `{shorten(kind, 40)}`" if kind else "this channel has no `type`"
        )
        raise mistake(f"{problem}. {fix}")
    return vendors.load(kind).model_validate(given | {key: kind})


class ChannelSettings(Section):
    channels: Annotated[dict[Name, Annotated[Channel, PlainValidator(_channel)]], _EmptyIfNone] = {}
    people: Annotated[dict[Name, Annotated[dict[str, Text], _EmptyIfNone]], _EmptyIfNone] = {}
    """For each person, their id with each vendor or on one channel, and their `language`."""
    language: Language = "en"

    def id_of(self, name: str, channel: Channel) -> str | None:
        ids = self._entry(name)
        return ids.get(fold(channel.name)) or ids.get(channel.identity or "")

    def name_of(self, ids: Sequence[str], channel: Channel) -> str | None:
        wanted = {channel.plain_id(id) for id in ids}
        for name in self.people:
            if (id := self.id_of(name, channel)) and channel.plain_id(id) in wanted:
                return name
        return None

    def language_of(self, channel: ForPeople, name: str = "") -> str:
        own = self._entry(name).get("language")
        return _LANGUAGE.validate_python(own) if own else channel.language or self.language

    def spec(self, channel: Channel) -> ChannelSpec:
        common: dict[str, Any] = {
            "name": channel.name,
            "listed": frozenset(name for name in self.people if self.id_of(name, channel)),
            "per_minute": channel.per_minute,
            "gap": channel.gap,
        }
        if isinstance(channel, Approvals):
            return ChannelSpec(role="approvals", **common)
        assert isinstance(channel, Feed | Messenger)
        common |= {"events": frozenset(channel.events), "groups": frozenset(channel.groups)}
        if isinstance(channel, Feed):
            return ChannelSpec(role="feed", **common)
        return ChannelSpec(
            role="messenger",
            personal=channel.personal,
            mails=channel.identity == "mail",
            buttons=channel.buttons,
            updates=channel.updates,
            link_life=channel.link_life,
            digest_after=channel.digest_after,
            **common,
        )

    def channel_mistakes(self) -> Iterator[tuple[Place, str]]:
        """The mistakes that show only when channels and people are compared with each other."""
        names: set[str] = set()
        accounts: dict[object, str] = {}
        for name, channel in self.channels.items():
            place = "channels", name
            if not re.fullmatch(r"[\w-]+", name) or fold(name) in {*names, "language"}:
                yield place, "give this channel a name of its own, of letters, digits, - and _."
            names.add(fold(name))
            if channel.exclusive and accounts.setdefault(channel.account, name) != name:
                other = accounts[channel.account]
                yield place, f"`{other}` uses this bot too, and it takes one connection. Make two."
        for name, given in self.people.items():
            for key, value in given.items():
                if problem := self._id_mistake(name, key, value):
                    yield ("people", name, key), problem
        yield from self._shared_ids()

    def _id_mistake(self, name: str, key: str, value: str) -> str | None:
        if sum(fold(other) == fold(key) for other in self.people[name]) > 1:
            return f"the key `{fold(key)}` is repeated. Keep one of them."
        if fold(key) == "language":
            try:
                _LANGUAGE.validate_python(value)
            except ValidationError:
                return "`language` is wrong. Use en or zh."
            return None
        id_kinds = {vendor: vendor for vendor in _ID_FORMATS}
        id_kinds |= {fold(each): channel.identity or "" for each, channel in self.channels.items()}
        if fold(key) not in id_kinds:
            fix = suggest(key, ["language", *id_kinds], "The keys here are")
            return f"unknown key `{shorten(key, 60)}`. {fix}"
        # On a channel of Apprise, `{to}` may stand for anything.
        own = fold(key) != "phone" and id_kinds[fold(key)] == "phone"
        shape, advice = _ID_FORMATS.get("" if own else id_kinds[fold(key)], (".+", ""))
        return None if re.fullmatch(shape, value) else f"`{key}` must be {advice}."

    def _shared_ids(self) -> Iterator[tuple[Place, str]]:
        for channel in self.channels.values():
            if isinstance(channel, Approvals) or getattr(channel, "buttons", False):
                owners: dict[str, str] = {}
                for name in self.people:
                    id = self.id_of(name, channel)
                    if id and (first := owners.setdefault(channel.plain_id(id), name)) != name:
                        problem = f"{name} has the same id on `{channel.name}` as {first}"
                        yield ("people", name), f"{problem}, so nobody could tell who decided."

    def _entry(self, name: str) -> dict[str, str]:
        alike = (ids for other, ids in self.people.items() if folded(other) == folded(name))
        return {
            fold(key): value for key, value in (self.people.get(name) or next(alike, {})).items()
        }

    @model_validator(mode="after")
    def _name_channels(self) -> Self:
        for name, channel in self.channels.items():
            channel._name = name
        return self
