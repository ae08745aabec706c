import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from signoff import Invalid, Paused, Signoff

from support import shared_data
from support.forms import AWKWARD, AWKWARD_SCHEMA, ORDER, SCHEMA, Line, Order, Sheet

AMOUNT = "Sum to pay amount"


def exactly(one, other):
    """Equal in types and in the order of keys too."""
    assert json.dumps(one) == json.dumps(other)


def one(field, value):
    return Sheet({"properties": {"x": field}}, {"x": value})


def refused(sheet):
    form = sheet.post()
    with pytest.raises(Invalid) as caught:
        form.value()
    sheet.load(form, caught.value.fields)
    return sheet


def test_real_schemas_render_as_fields_and_their_examples_come_back_unchanged():
    tools = [*map(json.loads, shared_data("schemas.jsonl").read_text().splitlines())]
    examples = [tool for tool in tools if "example_args" in tool]
    assert (len(tools), len(examples)) == (404, 203)
    with_json = 0
    for tool in tools:
        args = tool.get("example_args", {})
        form = Sheet(tool["parameters"], args).post()
        exactly(form.value(), args)
        assert not form.changed
        with_json += form.has_json or "arg-json" in Sheet(tool["parameters"]).html
    assert with_json == 0


def test_an_untouched_form_changes_nothing_even_by_way_of_json():
    sheet = Sheet(AWKWARD_SCHEMA, AWKWARD)
    exactly(sheet.value(), AWKWARD)
    exactly(sheet.press("Edit as JSON").value(), AWKWARD)
    exactly(sheet.press("Edit as fields").value(), AWKWARD)
    assert not sheet.post().changed


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.dictionaries(st.sampled_from([*Order.model_fields][1:]) | st.text(), ANY_JSON))
def test_editing_one_field_leaves_all_others_whatever_they_hold(others):
    args = others | {"amount": 1}
    exactly(Sheet(SCHEMA, args).fill(AMOUNT, "2").value(), args | {"amount": 2})


def test_edits_keep_their_types():
    sheet = Sheet(SCHEMA, ORDER).fill(AMOUNT, "200").fill("Last Digits", "0007")
    sheet.fill("Count", str(2**70 + 1), nth=1).fill("Speed", "fast").tick("Yes")
    exactly(
        sheet.value(),
        ORDER
        | {
            "amount": 200.0,
            "lines": [ORDER["lines"][0], {"sku": "c", "count": 2**70 + 1}],
            "method": {"kind": "card", "last_digits": "0007"},
            "speed": "fast",
            "gift": True,
        },
    )


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        ("a\r\nb", "a\nb\nc", "a\r\nb\r\nc"),
        ("a\nb", "a\nb\nc", "a\nb\nc"),
        ("a\r\nb\n", "a<U+000D>\nb\nc", "a\r\nb\nc"),
        ("a\u200bb\u202e", "ab<U+202E>", "ab\u202e"),
        ("plain", "<U+202E>", "<U+202E>"),
    ],
)
def test_edited_text_keeps_its_line_ends_and_the_marks_that_were_left(before, typed, after):
    assert one({"type": "string"}, before).fill("X", typed).value() == {"x": after}


def test_hidden_characters_are_shown_and_nothing_becomes_markup():
    nasty = "<img src=x>\u202e"
    field = {"title": nasty, "description": nasty, "enum": [nasty]}
    sheet = Sheet({"properties": {nasty: field}}, {nasty: nasty, f"{nasty}2": nasty})
    sheet.load(sheet.post(), {nasty: nasty, "elsewhere": nasty})
    assert "<img" not in sheet.html
    assert "\u202e" not in sheet.html
    assert sheet["<img src=x><U+202E>2"] == "<img src=x><U+202E>"


@pytest.mark.parametrize(
    ("field", "before", "placeholder", "after"),
    [
        ({"type": "string"}, "a", "Not set", {}),
        ({"type": "string", "default": "a"}, "a", "Empty text", {"x": ""}),
        ({"type": ["string", "null"]}, "a", "No value (null)", {"x": None}),
        ({"type": "integer", "default": 5}, 1, "Not set (default: 5)", {}),
    ],
)
def test_a_cleared_field_becomes_what_its_placeholder_says(field, before, placeholder, after):
    sheet = one(field, before)
    assert sheet.input("X")["placeholder"] == placeholder
    assert sheet.fill("X", "").value() == after


@pytest.mark.parametrize("typed", ["1,500", "1_000", "NaN", "1e999", "0x10", "2²", "9" * 5000])
def test_a_number_that_is_not_plain_is_refused_beside_its_field_with_the_input_kept(typed):
    sheet = refused(Sheet(SCHEMA, ORDER).fill(AMOUNT, typed).fill("Note", "Knock"))
    assert sheet.error(AMOUNT) == "Enter a number, such as 1500.25."
    assert (sheet[AMOUNT], sheet["Note"]) == (typed, "Knock")


def test_full_width_digits_are_digits():
    exactly(one({"type": "number"}, 1).fill("X", " －１２．５ ").value(), {"x": -12.5})


def test_a_date_is_edited_in_its_own_offset():
    sheet = Sheet(SCHEMA, ORDER)
    assert sheet.input("Due")["type"] == "datetime-local"
    assert sheet.fill("Due", "2026-04-02T10:00").value()["due"] == "2026-04-02T10:00:00+08:00"
    assert "real date" in refused(sheet.fill("Due", "2026-02-30T10:00")).error("Due")


def test_items_come_and_go_and_the_others_stay_as_they_were():
    sheet = Sheet(SCHEMA, ORDER).fill(AMOUNT, "9").press("Add an item: Lines")
    assert "autofocus" in sheet.input("Sku", 2)
    assert refused(sheet).error("Sku", 2) == "This is required."
    sheet.fill("Sku", "new", nth=2).press("Remove: Lines › Item 2")
    value = sheet.tick("red").tick("green").value()
    assert value["lines"] == [ORDER["lines"][0], {"sku": "new", "count": 1}]
    assert (value["amount"], value["tags"]) == (9, ["blue", "green"])


def test_a_union_changes_its_member_and_back():
    sheet = Sheet(SCHEMA, ORDER).press("bank: Method").fill("Iban", "DE89")
    assert sheet.value()["method"] == {"kind": "bank", "iban": "DE89"}
    exactly(sheet.press("card: Method").value(), ORDER)


def test_a_schema_that_refers_to_itself_opens_one_level_at_a_time():
    sheet = Sheet(SCHEMA, ORDER).press("Add: Follows")
    sheet.fill(AMOUNT, "5", nth=1).fill("Sku", "z", nth=2).fill("Last Digits", "1", nth=1)
    assert Order(**sheet.value()).follows.lines == [Line(sku="z")]
    assert sheet.press("Remove: Follows").value().get("follows") is None


def test_a_free_object_takes_new_fields_of_any_type_and_loses_old_ones():
    sheet = one({"type": "object"}, {"old": 1, "kept": "2"})
    sheet.values["arg.0:new"] = "size"
    sheet.press("Add: X").press("Number: X › size").fill("size", "3").press("Remove: X › old")
    exactly(sheet.value(), {"x": {"kept": "2", "size": 3}})


def test_json_goes_on_from_the_edits_so_far_and_hands_its_own_back():
    sheet = Sheet(SCHEMA, ORDER).fill(AMOUNT, "7").press("Edit as JSON")
    sheet.fill("Arguments", sheet["Arguments"].replace("Ring twice", "Knock"))
    exactly(sheet.press("Edit as fields").value(), ORDER | {"amount": 7.0, "note": "Knock"})


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ('{\n"a": 1,}', "line 2"),
        ('{"a": NaN}', "NaN"),
        ('{"a": 1, "a": 2}', "twice"),
        ("[" * 100_000, "too deeply"),
        ("", "required"),
    ],
    ids=range(5),
)
def test_bad_json_is_kept_and_explained(typed, why):
    sheet = refused(Sheet(SCHEMA, ORDER).press("Edit as JSON").fill("Arguments", typed))
    assert why in sheet.error("Arguments")
    assert sheet["Arguments"] == typed


@pytest.mark.parametrize(
    "args", [{"ids": [*range(5000)]}, {f"k{n}": n for n in range(2000)}], ids=["long", "wide"]
)
def test_a_value_too_large_for_fields_is_edited_as_json(args):
    sheet = Sheet(None, args)
    assert sheet.post().has_json
    assert len(sheet.values) < 10
    exactly(sheet.value(), args)


def test_a_post_that_asks_for_endless_items_decides_nothing():
    form = Sheet(SCHEMA, ORDER).post(**{"arg.1:items": ",".join(map(str, range(10**5)))})
    with pytest.raises(Invalid):
        form.value()


def test_secrets_never_reach_the_page_and_follow_their_items():
    args = {"keys": [{"token": "s3cr3t-a"}, {"token": "s3cr3t-b"}], "Token": {"x": "s3cr3t"}}
    sheet = Sheet(None, args, secrets=["token"])
    assert "s3cr3t" not in sheet.html + sheet.press("Edit as JSON").html
    exactly(sheet.value(), args)
    sheet.press("Edit as fields").press("Remove: keys › Item 1")
    assert sheet.value()["keys"] == [{"token": "s3cr3t-b"}]
    assert sheet.fill("token", "s3cr3t-c").value()["keys"] == [{"token": "s3cr3t-c"}]
    assert "Type the new secret again" in sheet.press("Edit as JSON").html
    assert "s3cr3t" not in sheet.html


@pytest.mark.parametrize(
    ("schema", "answer", "value"),
    [
        (None, lambda sheet: sheet.fill("Answer", "12\nb"), "12\nb"),
        ({"type": "integer"}, lambda sheet: sheet.fill("Answer", "12"), 12),
        ({"type": "boolean"}, lambda sheet: sheet.tick("No"), False),
        ({"enum": ["1", 2, {"a": 3}]}, lambda sheet: sheet.tick('{"a": 3}'), {"a": 3}),
        ({"items": {"enum": ["a", "b"]}}, lambda sheet: sheet.tick("b"), ["b"]),
        (Line.model_json_schema(), lambda sheet: sheet.fill("Sku", "a"), {"sku": "a", "count": 1}),
    ],
)
def test_a_question_is_answered_in_its_schema_and_not_left_blank(schema, answer, value):
    assert "This is required." in refused(Sheet(schema)).html
    exactly(answer(Sheet(schema)).value(), value)


def test_the_gates_complaints_stand_beside_their_fields_in_the_readers_language(sqlite_url):
    with Signoff(sqlite_url) as so:

        @so.tool(review=True)
        def pay(price: Decimal, lines: list[Line], key: SecretStr):
            return [str(price), lines[0].count, key.get_secret_value()]

        def work():
            with so.run("r"):
                return pay(Decimal("10.50"), [Line(sku="a"), Line(sku="b")], SecretStr("hunter2"))

        with pytest.raises(Paused) as paused:
            work()
        [review] = paused.value.reviews
        sheet = Sheet(review.parameters, review.args, secrets=review.secrets)
        sheet.press("Remove: Lines › Item 1").fill("Price", "9.90").fill("Count", "0")
        form = sheet.post()
        with pytest.raises(Invalid) as caught:
            so.reviews.approve(review.id, by="ana", args=form.value())
        sheet.load(form, caught.value.fields)
        assert sheet.error("Count") == "Enter 1 or more."
        assert "hunter2" not in sheet.html

        so.reviews.approve(review.id, by="ana", args=sheet.fill("Count", "3").value())
        assert work() == ["9.90", 3, "hunter2"]
