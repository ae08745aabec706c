"""Every message of the pages has its Simplified Chinese."""

import json
import re
from collections import Counter
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir, extract_from_file
from babel.messages.pofile import read_po

from support import ROOT

SERVER = ROOT / "src/signoff/_server"
SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


@pytest.fixture(scope="module")
def used():
    """Each message, by its singular, with the first file that has it."""
    folder, options = SERVER, {"**.html": {"silent": "false"}}
    found = list(extract_from_dir(folder, SOURCES, options, DEFAULT_KEYWORDS))
    for path in sorted(folder.parent.rglob("*.py")):
        if re.search(
            r"translatable import .*\bsay\b|def say\(template", path.read_text()
        ):  # Others have a `say` too.
            found += [(path, *each) for each in extract_from_file("python", path, {"say": None})]
    return {_singular(message): path for path, _, message, *_ in reversed(found)}


@pytest.fixture(scope="module")
def translated():
    pairs = []
    for path in sorted((SERVER / "inbox/locale/zh_Hans").glob("*.po")):
        with path.open("rb") as file:
            messages = [each for each in read_po(file, abort_invalid=True) if each.id]
        pairs += [(_singular(each.id), _singular(each.string)) for each in messages]
    return pairs


def test_no_message_lacks_a_translation(used, translated):
    known = {english for english, chinese in translated if chinese}
    lacking = [
        f'# {path}\nmsgid {json.dumps(message, ensure_ascii=False)}\nmsgstr ""\n'
        for message, path in used.items()
        if message not in known
    ]
    assert len(used) > 400
    assert not lacking, "Add to a file in inbox/locale/zh_Hans:\n\n" + "\n".join(lacking)


def test_no_translation_is_left_over_or_given_twice(used, translated):
    times = Counter(english for english, _ in translated)
    assert [english for english in times if english not in used or times[english] > 1] == []


def test_translations_keep_their_blanks(translated):
    assert [pair for pair in translated if _blanks(pair[0]) != _blanks(pair[1])] == []


def _singular(message):
    return message if isinstance(message, str) else message[0]


def _blanks(message):
    """Without those of a closing pointer to the command line, which pages leave out."""
    shown = message.partition(" See `signoff ")[0]
    return {name for _, name, _, _ in Formatter().parse(shown) if name}
