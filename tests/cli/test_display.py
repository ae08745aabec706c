"""Unit tests of how text and changes are shown, over more cases than a page could hold."""

import json
import sys
import unicodedata

import pytest

from signoff._core.secrets import mask, unmask
from signoff._display.diff import changes
from signoff._display.text import as_json, split, visible


@pytest.mark.parametrize(
    "words",
    [
        "退款：订单\u3000A1。",
        "مرحبا بالعالم",
        "می\u200cخواهم",
        "क्\u200dष",
        "👨\u200d👩\u200d👧 ❤\ufe0f 🏳\ufe0f\u200d🌈 👍🏽 1\ufe0f\u20e3 🇩🇪 🫨",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "cafe\u0301\n\tsecond line",
    ],
)
def test_ordinary_writing_is_left_alone(words):
    assert visible(words) == words
    assert [piece.text for piece in split(words)] == [words]


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("invoice\u202efdp.exe", "invoice<U+202E>fdp.exe"),
        ("pay\u200dpal", "pay<U+200D>pal"),
        ("\x1b[2Jok\rno\x00", "<U+001B>[2Jok<U+000D>no<U+0000>"),
        ("1\ufe0f0\xa00", "1<U+FE0F>0<U+00A0>0"),
        ("😀\ufe0f\ufe0f\U000e0100", "😀\ufe0f<U+FE0F><U+E0100>"),
        ("🏴\U000e0068\U000e0069\U000e007f", "🏴<U+E0068><U+E0069><U+E007F>"),
        ("\u3164", "<U+3164>"),
    ],
)
def test_hidden_characters_are_marked(words, shown):
    assert visible(words) == shown
    assert "".join(f"<{p.text}>" if p.hidden else p.text for p in split(words)) == shown


def test_every_control_and_format_character_without_a_look_is_marked():
    seen = {*"\n\t \u3000\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u0890\u0891\u08e2"}
    seen |= {"\U000110bd", "\U000110cd"}
    hidden = [
        character
        for character in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")
    ]
    assert {each for each in hidden if visible(f"a{each}b") == f"a{each}b"} == seen


def test_one_line_marks_line_ends_too():
    assert visible("a\nb\tc", one_line=True) == "a<U+000A>b<U+0009>c"


def test_json_escapes_what_is_hidden_and_reads_back_the_same():
    value = {"名\u202e": ["\x7f\x9b\U000e0041", 10**30, 1.0]}

    assert as_json(value).startswith(r'{"名\u202e": ["\u007f\u009b\udb40\udc41"')
    assert json.loads(as_json(value, indent=2)) == value


def listed(*args):
    return [(each.name, each.kind, each.before, each.after) for each in changes(*args)]


@pytest.mark.parametrize("other", [1.0, True, "1", [1], None])
def test_a_change_of_type_alone_is_a_change(other):
    assert listed({"n": [1]}, {"n": [other]}) == [("n.0", "changed", 1, other)]


def test_changes_are_named_by_path_and_the_order_of_keys_is_none():
    before = {"to": {"city": "Oslo", "zip": "1"}, "cc": None, "same": {"a": 1, "b": 2}}
    after = {"same": {"b": 2, "a": 1}, "to": {"city": "Bergen", "zip": "1"}, "note": ""}

    assert listed(before, after) == [
        ("to.city", "changed", "Oslo", "Bergen"),
        ("cc", "removed", None, None),
        ("note", "added", None, ""),
    ]


def test_removing_the_first_item_is_one_change():
    assert listed({"to": ["a", "b", "c"]}, {"to": ["b", "c"]}) == [("to.0", "removed", "a", None)]


def test_a_changed_secret_shows_as_changed_and_masked():
    before = {"Token": {"a": "old"}, "pin": "1", "users": []}
    after = {"Token": {"a": "new"}, "pin": "1", "users": [{"pin": "2"}]}

    assert listed(before, after, ["token", "pin"]) == [
        ("Token", "changed", "********", "********"),
        ("users.0", "added", None, {"pin": "********"}),
    ]


@pytest.mark.parametrize(
    "item", ["user{}@example.com".format, lambda n: {"host": f"h{n}", "path": "/", "password": n}]
)
def test_a_long_list_takes_comparisons_in_step_with_its_length(item):
    class Counted(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            nonlocal count
            count += 1
            return super().__eq__(other)

    def counted(value):
        return (
            value | {"host": Counted(value["host"])} if isinstance(value, dict) else Counted(value)
        )

    count, stored = 0, [counted(item(n)) for n in range(2000)]

    restored = unmask(mask(stored[1:], ["password"]), stored, ["password"])

    assert count < 20 * len(stored)
    assert restored == stored[1:]
    assert [each.kind for each in changes(stored, restored)] == ["removed"]
