"""The inputs for one value: what each shows, and how what comes back is read.

A browser changes what it is given: line ends, NUL, the spelling of a time. So a control only says
whether it was `touched`, and for one that was not, the stored value is used and the post is not.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, ClassVar

from signoff._core.errors import Invalid
from signoff._core.secrets import mask, unmask
from signoff._core.translatable import translate
from signoff._core.values import shorten
from signoff._display import text, user_input
from signoff._display.diff import same
from signoff._display.shapes import Shape
from signoff._server.inbox.language import _

ABSENT: Any = object()

_MARK = re.compile(r"<U\+((?:10|[0-9A-F])?[0-9A-F]{4})>")
_DAY, _HOUR = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,3})?)?"
_ZONE = r"Z|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9]|"
_DATE_INPUTS: dict[str, tuple[str, str, type[date | time]]] = {
    "date": ("date", rf"({_DAY})()", date),
    "date-time": ("datetime-local", rf"({_DAY}T{_HOUR})({_ZONE})", datetime),
    "time": ("time", rf"({_HOUR})({_ZONE})", time),
}


class InputError(Exception):
    """What was typed cannot be read. The message is in the reader's language."""


@dataclass
class Control:
    name: str
    shape: Shape
    stored: Any
    posted: Mapping[str, str]
    widget: ClassVar[str] = "text"

    def __post_init__(self) -> None:
        self.filled = self.stored is not ABSENT and self.stored is not None
        self.first = self.stored_text() if self.filled else ""
        self.text = self.posted.get(self.name, self.first).replace("\r\n", "\n")

    @property
    def touched(self) -> bool:
        return self.text != self.first

    @property
    def blank(self) -> bool:
        return not (self.text if self.shape.type == "string" else self.text.strip())

    @property
    def note(self) -> str | None:
        return None

    def stored_text(self) -> str:
        return self.stored if isinstance(self.stored, str) else text.as_json(self.stored)

    def read(self) -> Any:
        try:
            return user_input.read(self.text, self.shape, self.stored)
        except ValueError:
            if self.shape.type == "integer":
                raise InputError(_("Enter a whole number, such as 1500.")) from None
            if self.shape.type in ("number", "decimal"):
                raise InputError(_("Enter a number, such as 1500.25.")) from None
            raise InputError(_("This is not a value that the field takes.")) from None


class Text(Control):
    """A text input. Invisible characters appear as marks, which can be kept or deleted."""

    crlf = marked = False

    def stored_text(self) -> str:
        message = super().stored_text()
        self.crlf = 0 < message.count("\r\n") == message.count("\n")
        message = message.replace("\r\n", "\n") if self.crlf else message
        self.marked = text.has_hidden(message)
        if self.marked:
            return text.visible(_MARK.sub(lambda mark: f"<U+003C>{mark[0][1:]}", message))
        return message

    @property
    def note(self) -> str | None:
        return _("Each <U+…> stands for a character that cannot be seen.") if self.marked else None

    def read(self) -> Any:
        if self.shape.type != "string":
            return super().read()
        message = self.text.replace("\n", "\r\n") if self.crlf else self.text
        return _MARK.sub(lambda mark: chr(int(mark[1], 16)), message) if self.marked else message


class DateTime(Control):
    """A date or time. Its offset is a field of its own, and is never converted to the reader's."""

    widget = "moment"

    @staticmethod
    def takes(shape: Shape, value: Any) -> bool:
        """Whether a date input can hold this value. A browser would blank one that it cannot."""
        if shape.type != "string" or shape.rules.get("format") not in _DATE_INPUTS:
            return False
        return value is ABSENT or value is None or _moment(value, shape) is not None

    def __post_init__(self) -> None:
        self.type = _DATE_INPUTS[self.shape.rules["format"]][0]
        self.first_zone = "Z" if self.type == "datetime-local" else ""
        super().__post_init__()
        self.zone = self.posted.get(f"{self.name}:zone", self.first_zone).strip().upper()

    def stored_text(self) -> str:
        parts = re.fullmatch(_DATE_INPUTS[self.shape.rules["format"]][1], self.stored)
        assert parts
        self.first_zone = parts[2]
        return parts[1]

    @property
    def touched(self) -> bool:
        if not (self.text and self.first):
            return self.text != self.first
        moved = _moment(self.text, self.shape) != _moment(self.first, self.shape)
        return moved or self.zone != self.first_zone

    def read(self) -> Any:
        if _moment(self.text, self.shape) is None:
            raise InputError(_("Enter a real date or time."))
        if not re.fullmatch(_ZONE, self.zone):
            raise InputError(_("Enter the offset as Z for UTC, or like +08:00."))
        return self.text + (":00" if self.text.count(":") == 1 else "") + self.zone


class Choice(Control):
    """An option is posted as its number, so that any value comes back as it was."""

    widget = "choice"

    @property
    def options(self) -> list[tuple[Any, str | None]]:
        if self.shape.type == "boolean":
            return [(True, _("Yes")), (False, _("No"))]
        return list(self.shape.options)

    def stored_text(self) -> str:
        return next(str(n) for n, (value, _) in enumerate(self.options) if same(value, self.stored))

    def read(self) -> Any:
        values = {str(number): option[0] for number, option in enumerate(self.options)}
        if self.text not in values:
            raise InputError(_("Choose one of the options."))
        return values[self.text]


class Checkboxes(Control):
    """A list of options, each at most once. Those that stay keep their order."""

    widget = "ticks"
    MOST = 20

    @classmethod
    def takes(cls, shape: Shape, value: Any) -> bool:
        if shape.type != "array" or not isinstance(shape.rules.get("items"), dict):
            return False
        item, *others = shape.within(0).shapes
        encoded = [json.dumps(each) for each in (value if isinstance(value, list) else ())]
        return (
            not others
            and "prefixItems" not in shape.rules
            and 0 < len(item.options) <= cls.MOST
            and len(set(encoded)) == len(encoded)
            and set(encoded) <= {json.dumps(option) for option, _ in item.options}
        )

    def __post_init__(self) -> None:
        self.options = self.shape.within(0).shapes[0].options
        super().__post_init__()
        encoded = [json.dumps(option) for option, _ in self.options]
        self.before = [encoded.index(json.dumps(v)) for v in (self.stored if self.filled else ())]
        self.ticked = self.before
        if self.name in self.posted:  # A box with no tick is not posted, so a hidden input is.
            now = [n for n in range(len(encoded)) if f"{self.name}:{n}" in self.posted]
            self.ticked = [n for n in dict.fromkeys([*self.before, *now]) if n in now]

    @property
    def touched(self) -> bool:
        return self.ticked != self.before

    @property
    def blank(self) -> bool:
        return False

    def read(self) -> Any:
        return [self.options[number][0] for number in self.ticked]


class Secret(Control):
    """A password input, always shown blank. Blank means unchanged, unless one was typed before."""

    widget = "secret"

    def stored_text(self) -> str:
        return ""

    @property
    def note(self) -> str | None:
        if self.touched or self.is_lost:
            return _("Type the new secret again, or ******** to keep the old one.")
        return None

    @property
    def is_lost(self) -> bool:
        return not self.touched and f"{self.name}:again" in self.posted


@dataclass
class Json(Control):
    secrets: Collection[str] = ()
    widget = "json"

    def stored_text(self) -> str:
        return text.as_json(mask(self.stored, self.secrets), indent=2)

    @property
    def blank(self) -> bool:
        return not self.text.strip()

    @property
    def note(self) -> str | None:
        if mask(self.stored, self.secrets) != self.stored:
            return _("A secret left as ******** keeps the value that the agent gave.")
        return None

    def read(self) -> Any:
        try:
            return unmask(user_input.read_json(self.text), self.stored, self.secrets)
        except Invalid as error:
            message = _("It is not certain whose secret ******** is in {places}. Type it in there.")
            raise InputError(message.format(places=shorten(", ".join(error.fields), 200))) from None
        except json.JSONDecodeError as error:
            message = _("This is not JSON. Look at line {line}, column {column}.")
            raise InputError(message.format(line=error.lineno, column=error.colno)) from None
        except ValueError as error:
            why = translate(error.args[0], _)
            raise InputError(_("This JSON cannot be used: {why}.").format(why=why)) from None


def _moment(message: str, shape: Shape) -> date | time | None:
    _, pattern, kind = _DATE_INPUTS[shape.rules["format"]]
    parts = re.fullmatch(pattern, message)
    try:
        return kind.fromisoformat(parts[1]) if parts else None
    except ValueError:
        return None
