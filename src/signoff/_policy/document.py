"""Parses a YAML file that a person wrote, and keeps the line of each value for error messages."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from ruamel import yaml
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from signoff._core import text_files, values
from signoff._core.errors import Invalid
from signoff._policy import yaml_events

MAX_VALUES = 100_000
MAX_DEPTH = 64

Place = tuple[str | int, ...]

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,100})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_QUOTE = "Put text that begins with *, ! or a quote, or that holds `: ` or ` #`, inside quotes."
_PASTED = {
    r"^```": "this is a Markdown fence. Remove the lines that begin with ```.",
    r"^[ -]*(?:\w+:)?[\xa0\u2002-\u200a\u202f\u3000]": (
        "there is a no-break or wide space here, which YAML reads as text. Type a plain one."
    ),
    r"^[ -]*\w+：": "there is a full-width colon here. Type a plain `:` and a space.",
}


@dataclass(frozen=True, order=True)
class Remark:
    line: int
    text: str
    warning: bool = False


@dataclass
class Document:
    name: str
    value: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)
    causes: list[Remark] = field(default_factory=list)
    """Things that may be harmless. They are reported only with an error, as its likely causes."""

    def note(self, place: Sequence[str | int], text: str, *, warning: bool = False) -> None:
        """Record a problem at `place`, or at the nearest enclosing value that is in the file."""
        known = tuple(fold(part) if isinstance(part, str) else part for part in place)
        while known and known not in self.lines:
            known = known[:-1]
        self.remarks.append(Remark(self.lines.get(known, 1), text, warning))

    def report(self, *, warnings: bool) -> list[str]:
        return [
            f"{self.name}, line {remark.line}: {'warning: ' * warnings}{remark.text}"
            for remark in sorted(set(self.remarks))
            if remark.warning == warnings
        ]

    def raise_errors(self) -> None:
        if errors := self.report(warnings=False):
            errors[:0] = [f"{self.name}, line {each.line}: {each.text}" for each in self.causes]
            more = [f"…and {len(errors) - 20} more."] if len(errors) > 20 else []
            raise Invalid("\n".join([*errors[:20], *more]))


def fold(word: str) -> str:
    """Normalise a keyword, so that `Remind-After` is `remind_after`."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", word).strip().lower())


def suggest(word: str, choices: Sequence[str], what: str) -> str:
    folded = {fold(choice): choice for choice in choices}
    if close := get_close_matches(fold(word[:100]), folded, n=1):
        return f"Did you mean `{folded[close[0]]}`?"
    return values.shorten(f"{what}: {', '.join(choices)}.", 400) if choices else ""


def parse(text: str, name: str, *, typed: bool = False) -> Document:
    """Parse YAML. Every scalar stays text, so that `no` and `007` can be names.

    With `typed`, `true`, `false` and numbers are read as JSON reads them.
    """
    text_files.check_size(len(text), name)
    document = Document(name, causes=_pasted(text))
    try:
        _Builder(document, yaml_events.parse(text), typed).build()
    except MarkedYAMLError as error:
        # A bracket or quote that is never closed is noticed far from where it was opened.
        unclosed = re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        line = mark.line + 1 if mark else 1
        tabbed = "\t" in "".join(text.split("\n")[line - 1 : line])
        fix = "Indent with spaces, not tabs." if tabbed else f"Check the indentation. {_QUOTE}"
        said = " ".join(filter(None, [error.problem, error.context]))
        document.remarks.append(Remark(line, f"this is not valid YAML ({said}). {fix}"))
        document.raise_errors()
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        document.remarks.append(Remark(line, "there is a control character here. Remove it."))
        document.raise_errors()
    return document


def _pasted(text: str) -> list[Remark]:
    """Find mistakes that come with pasted text, whose line and cause YAML's errors do not name."""
    return [
        Remark(text.count("\n", 0, found.start()) + 1, words)
        for pattern, words in _PASTED.items()
        if (found := re.search(pattern, text, re.MULTILINE))
    ]


class _Builder:
    """Builds the values from the parser's events.

    The library's loaders keep no line for each value, and put no limit on aliases or depth.
    """

    def __init__(self, document: Document, events: Iterator[Any], typed: bool) -> None:
        self._document, self._events, self._typed = document, events, typed
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def build(self) -> None:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                first = self._document.value
                value = self._value(event, ())
                if first is not None and value is not None:
                    self._stop(event, "a second document begins here. Remove the `---` above it.")
                self._document.value = first if value is None else value

    def _value(self, event: Any, place: Place) -> Any:
        self._document.lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                self._stop(event, f"YAML reads `*{event.anchor}` as an alias. {_QUOTE}")
            value, size = self._anchors[event.anchor or ""]
            self._grow(event, size)
            return value
        # Left alone, the tag in `when: ! has(args.id)` would vanish, and the negation with it.
        if event.tag is not None:
            self._stop(event, f"YAML reads a `!` at the start of a value as a tag. {_QUOTE}")
        # Likewise, `&&` at the start of a value would be dropped as the name of an anchor.
        if event.anchor and not re.fullmatch(r"[\w-]+", event.anchor):
            self._stop(event, "YAML reads a `&` at the start of a value as an anchor. Quote it.")
        if len(place) > MAX_DEPTH:
            self._stop(event, f"this is nested past the limit of {MAX_DEPTH} levels. Flatten it.")
        before = self._size
        self._grow(event, 1 + len(getattr(event, "value", "")) // 100)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else self._plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, i)) for i, item in enumerate(self._members())]
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _mapping(self, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key in self._members():
            if not isinstance(key, yaml.ScalarEvent):
                self._stop(key, f"a key must be a plain name. {_QUOTE}")
            name, line = key.value, key.start_mark.line + 1
            self._document.lines[*place, fold(name)] = line
            value = self._value(next(self._events), (*place, fold(name)))
            sources = value if isinstance(value, list) else [value]
            if name == "<<" and all(isinstance(source, dict) for source in sources):
                for source in sources:
                    merged = source | merged
            elif name in own:
                text = f"the key `{name}` is repeated from line {lines[name]}. Keep one of them."
                self._document.remarks.append(Remark(line, text))
            else:
                own[name], lines[name] = value, line
        return merged | own

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _plain(self, text: str) -> Any:
        if text.lower() in ("", "~", "null"):
            return None
        if self._typed and (text.lower() in ("true", "false") or _NUMBER.fullmatch(text)):
            return json.loads(text.lower())
        return text

    def _grow(self, event: Any, size: int) -> None:
        self._size += size
        if self._size > MAX_VALUES:
            self._stop(
                event,
                f"with its aliases written out, the file is over the limit of {MAX_VALUES:,} "
                "values. Use fewer aliases inside aliases.",
            )

    def _stop(self, event: Any, text: str) -> None:
        self._document.remarks.append(Remark(event.start_mark.line + 1, text))
        self._document.raise_errors()
