"""An edit is made of what a person saw, with its secrets masked, and sent back."""

import json
import shutil
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signoff import Invalid, Signoff

from support.cli import signoff
from support.forms import Sheet

MASK = "********"
OPTIONS = {"parameters": {"properties": {"password": {"type": "string", "format": "password"}}}}


def target(host, path, password=MASK):
    return {"host": host, "path": path, "password": password}


PROD, VENDOR = target("prod", "/a", "P"), target("vendor", "/b", "V")
TWINS = [target("prod", "/a", "1"), target("prod", "/a", "2")]


@pytest.fixture(scope="module")
def approve(migrated_sqlite, tmp_path_factory):
    """Approves a call with an edit, and returns the value that the call would then run with."""

    def approve(stored, edited):
        call = {"run": uuid.uuid4().hex, "options": OPTIONS | {"review": True}}
        review = so.calls.request("upload", {"to": stored}, **call).review
        so.reviews.approve(review.id, by="ana", args={"to": edited})
        return so.calls.request("upload", {"to": stored}, **call).args["to"]

    with Signoff(
        f"sqlite:///{shutil.copy(migrated_sqlite, tmp_path_factory.mktemp('edits'))}"
    ) as so:
        yield approve


def passwords(value):
    if isinstance(value, dict):
        return value.get("password") or passwords([*value.values()])
    return "".join(map(passwords, value)) if isinstance(value, list) else ""


@pytest.mark.parametrize(
    ("stored", "edited", "restored"),
    [
        ([PROD, VENDOR], [target("vendor", "/b")], "V"),
        ([PROD, VENDOR], [target("vendor", "/c")], "V"),
        ([PROD, VENDOR], [target("vendor", "/d"), target("prod", "/c")], "VP"),
        ([PROD, VENDOR], [target("new", "/n", "N"), target("prod", "/a")], "NP"),
        (TWINS, [target("prod", "/a"), target("prod", "/c")], "12"),
        ([VENDOR, *TWINS], [target("prod", "/a")] * 2, "12"),
        ([PROD, PROD], [target("prod", "/a")], "P"),
        ([{"to": [PROD, VENDOR]}], [{"to": [target("vendor", "/b")]}], "V"),
        (PROD, target("other", "/c"), "P"),
        ({"a": PROD, "b": VENDOR}, {"b": target("vendor", "/c"), "a": target("prod", "/a")}, "VP"),
    ],
)
def test_a_secret_follows_its_item(approve, stored, edited, restored):
    assert passwords(approve(stored, edited)) == restored


@pytest.mark.parametrize(
    ("stored", "edited", "asked"),
    [
        ([PROD, VENDOR], [target("new", "/b")], "0"),
        ([PROD, VENDOR], [target("new", "/a"), target("vendor", "/b")], "0"),
        ([PROD, VENDOR], [target("vendor", "/a")], "0"),
        ([PROD], [target("prod", "/a"), target("new", "/a")], "1"),
        ([PROD], [target("prod", "/a"), target("prod", "/c")], "1"),
        (TWINS, [target("prod", "/a")], "0"),
        ([{"n": 1, "password": "1"}, {"n": 2, "password": "2"}], [{"n": 3, "password": MASK}], "0"),
        ({"a": PROD}, {"renamed": target("prod", "/a")}, "renamed"),
        ({"a": PROD, "b": VENDOR}, {"a": target("vendor", "/b")}, "a"),
        ({"a": target("prod", "/a", None)}, {"a": target("prod", "/a")}, "a"),
    ],
)
def test_a_secret_that_may_be_anothers_is_asked_for(approve, stored, edited, asked):
    with pytest.raises(Invalid, match="Give the secret itself") as refusal:
        approve(stored, edited)

    assert list(refusal.value.fields) == [f"to.{asked}.password"]


@settings(deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcdx"), st.sampled_from("1239")), max_size=5))
def test_no_edit_of_a_list_sends_a_secret_to_another_host(approve, edit):
    stored = [target(host, path, host) for host, path in ("a1", "b1", "c2", "d3")]
    try:
        restored = approve(stored, [target(*each) for each in edit])
    except Invalid:
        return
    assert all(each["password"] == each["host"] for each in restored)


def test_the_library_and_the_command_line_ask_and_change_nothing(so, url):
    def request():
        options = OPTIONS | {"review": True}
        return so.calls.request("upload", {"to": [PROD, VENDOR]}, run="r", options=options)

    review, unsure = request().review, {"to": [target("new", "/b")]}

    with pytest.raises(Invalid, match=r"to\.0\.password"):
        so.reviews.approve(review.id, by="ana", args=unsure)
    done = signoff("reviews", "approve", review.id, "--args", json.dumps(unsure), url=url)
    assert "to.0.password" in done.refusal
    assert so.reviews.get(review.id).decisions == []

    so.reviews.approve(review.id, by="ana", args={"to": [target("vendor", "/c")]})
    assert request().args == {"to": [target("vendor", "/c", "V")]}


def test_a_corrected_result_keeps_its_secret(sqlite_url):
    with Signoff(sqlite_url) as so:
        options = OPTIONS | {"verify": True}
        call = so.calls.claim(so.calls.request("issue", {}, run="r", options=options))
        review = so.calls.complete(call, PROD).review

        so.reviews.respond(review.id, target("prod", "/c"), by="ana")

        again = so.calls.request("issue", {}, run="r", options=options)
        assert again.outcome() == target("prod", "/c", "P")


def test_the_form_asks_in_its_json_view_and_knows_each_item_in_its_fields():
    sheet = Sheet(None, {"to": [PROD, VENDOR]}, secrets=["password"]).press("Edit as JSON")
    form = sheet.fill("Arguments", json.dumps({"to": [target("new", "/b")]})).post()
    with pytest.raises(Invalid) as refusal:
        form.value()
    assert "whose secret ******** is in to.0.password" in refusal.value.fields[""]

    sheet = Sheet(None, {"to": [PROD, VENDOR]}, secrets=["password"]).press("Remove: to › Item 1")
    sheet.fill("host", "new")
    assert sheet.value() == {"to": [target("new", "/b", "V")]}
    assert "A secret would be lost" in sheet.press("Edit as JSON").html
