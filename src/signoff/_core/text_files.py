"""Reads the text files that users give us, in UTF-8 or UTF-16 and with any line ends."""

import io
import json
import os
from collections.abc import Iterator

from signoff._core.errors import Invalid

MAX_SIZE = 1_000_000


def read_lines(path: str | os.PathLike[str], max_length: int) -> Iterator[str]:
    """Each line with its line end. A line longer than `max_length` comes in several pieces."""
    count = 0
    try:
        with open(path, "rb") as raw:
            file = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)[:4]), newline="")
            while line := file.readline(max_length):
                count += 1
                yield line
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        # The error holds only the block of bytes that follows the lines read so far.
        number = count + error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(
            f"{path}, line {number}: this is neither UTF-8 nor UTF-16. Save the file as UTF-8."
        ) from None


def read_text(path: str | os.PathLike[str]) -> str:
    """The whole of a file that is expected to be small, such as a policy."""
    text = io.StringIO()
    for line in read_lines(path, MAX_SIZE + 1):
        text.write(line)
        check_size(text.tell(), os.fspath(path))
    return text.getvalue()


def check_size(size: int, name: str) -> None:
    if size > MAX_SIZE:
        raise Invalid(
            f"{name} is over the limit of {MAX_SIZE / 1e6:g} MB. Check that it is the right file."
        )
