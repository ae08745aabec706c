"""ruamel.yaml's parser, adjusted to accept the same white space as libyaml and most editors.

Its optional C parser would be faster, but refuses a colon inside braces, as in `{url: http://x}`.
"""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.reader import Reader
from ruamel.yaml.scanner import Scanner, ScannerError

# A line's indentation, where a tab is an error, or else a character that counts as a space.
_INDENT_OR_SPACE = re.compile(r"(?<![^\r\n])([ \t]+)(?=[^ \t\r\n\0])|(?<![^\r\n])\ufeff|\t")


def parse(text: str) -> Iterator[Any]:
    yaml = YAML(typ="safe", pure=True)
    yaml.Reader, yaml.Scanner = _Reader, _Scanner
    events: Iterator[Any] = yaml.parse(text)
    return events


class _Reader(Reader):
    """YAML allows a tab wherever it allows a space, except as indentation. ruamel.yaml does not.

    The scanner decides with `peek` and copies with `prefix`, so a tab inside a value is kept.
    """

    def __init__(self, stream: Any, loader: Any = None) -> None:
        super().__init__(stream, loader)
        self._spaced: str | None = None
        self.in_quotes = False

    def peek(self, index: int = 0) -> str:
        if self.in_quotes:  # There ruamel.yaml handles tabs itself.
            return super().peek(index)
        if self._spaced is None:
            self._spaced = _INDENT_OR_SPACE.sub(lambda found: found[1] or " ", self.buffer)
        return self._spaced[self.pointer + index]

    # The scanner ends a line at U+2028, which word processors paste, so it must be counted too.
    forward = Reader.forward_1_1


class _Scanner(Scanner):
    def scan_plain_spaces(self, indent: int, start_mark: Any) -> Any:
        """Allow tabs after the indentation of a line that continues a value."""
        spaces = super().scan_plain_spaces(indent, start_mark)
        while spaces and self.reader.peek() in " \t" and self.reader.column >= indent:
            self.reader.forward()
        return spaces

    def scan_flow_scalar(self, style: str) -> Any:
        """Report an escape such as `\\ud800`, which names no character, as a YAML error."""
        start = self.reader.get_mark()
        self.reader.in_quotes = True
        try:
            token = super().scan_flow_scalar(style)
            token.value.encode()
        except (ValueError, OverflowError):
            raise ScannerError(None, None, "found an invalid Unicode escape", start) from None
        self.reader.in_quotes = False
        return token

    def scan_yaml_directive_value(self, start_mark: Any) -> tuple[int, int]:
        """Read every file by the same rules, whichever version its `%YAML` line names."""
        super().scan_yaml_directive_value(start_mark)
        self.yaml_version = 1, 2
        return 1, 2
