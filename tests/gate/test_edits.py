"""What a person may put in place of arguments, a result or an answer, and the preview after it."""

from functools import partial

import pytest

from signoff import Invalid, Signoff
from signoff.testing import ScriptedModel

from support import eventually, internals
from support.gate import Shop, pause, raised, refund_of

TWO_PEOPLE = """
groups: {finance: [ana, bo, cy]}
rules: [{tools: [refund], action: review, stages: [{reviewers: finance, quorum: 2}]}]
"""
FORMATS = [
    ("email", "kim@example.com", "kim at example.com"),
    ("email", "小明@例子.中国", "kim@example.com, bo@example.com"),
    ("uri", "https://example.com/a?b=1", "example.com/a"),
    ("uri", "mailto:kim@example.com", "https://"),
    ("hostname", "db-1.example.com", "db_1..example"),
    ("ipv4", "192.0.2.1", "192.0.2.256"),
    ("ipv6", "2001:db8::1", "192.0.2.1"),
    ("date", "2031-03-14", "0"),
    ("date-time", "2031-03-14T09:30:00+08:00", "420"),
    ("time", "09:30:00", "25:00"),
    ("duration", "PT90M", "soon"),
    ("uuid4", "3f2b8c1e-7d4a-4e59-9b60-5a1c2d3e4f70", "3f2b8c1e-7d4a-1e59-9b60-5a1c2d3e4f70"),
    ("regex", "^a+$", "(a"),
]


@pytest.fixture
def so(sqlite_url):
    with Signoff(sqlite_url) as opened:
        yield opened


@pytest.fixture
def staged(url, tmp_path):
    (tmp_path / "policy.yaml").write_text(TWO_PEOPLE)
    with Signoff(url, policy=tmp_path / "policy.yaml") as opened:
        yield opened


def impact(args):
    return f"{args['amount']:g} leaves"


def test_a_broken_format_is_refused_in_an_edit_a_response_and_an_answer(so):
    for number, (name, good, bad) in enumerate(FORMATS):
        text = {"type": "string", "format": name}
        options = {"review": True, "parameters": {"properties": {"it": text}}, "returns": text}
        review = so.calls.request("send", {}, run=f"r{number}", options=options).review

        def ask(number=number, text=text):
            with so.run(f"q{number}") as run:
                run.ask("Which?", schema=text)

        refusal = raised(Invalid, so.reviews.approve, review.id, by="ana", args={"it": bad})
        assert f"is not a valid {name}" in refusal.fields["it"]
        for each in (review, pause(ask)):
            raised(Invalid, so.reviews.respond, each.id, bad, by="ana", match="is not a valid")
            assert so.reviews.respond(each.id, good, by="ana").status == "answered"


def test_text_that_the_agent_proposed_may_stay_where_it_is_whatever_its_format(so):
    address = {"type": "string", "format": "email"}
    fields = {"to": {"anyOf": [{"type": "array", "items": address}, {"type": "null"}]}}
    options = {"review": True, "parameters": {"properties": fields | {"cc": address}}}
    args = {"to": ["kim@example.com", "all-staff"]}
    review = so.calls.request("send", args, run="r", options=options).review
    approve = partial(so.reviews.approve, review.id, by="ana")

    assert list(raised(Invalid, approve, args=args | {"cc": "all-staff"}).fields) == ["cc"]
    raised(Invalid, approve, args={"to": ["all-staff", "board"]})
    assert approve(args={"to": ["all-staff"]}).status == "approved"


@pytest.mark.parametrize("action", ["approve", "retry"])
def test_an_edit_of_a_held_back_answer_replaces_it(so, action):
    agent = so.agent("desk", model=ScriptedModel("Go away."), verify=True)
    agent.start("Greet them", id="t")
    [review] = so.reviews.list()
    edit = partial(getattr(so.reviews, action), review.id, by="ana")

    for empty in ("", " \n", "\u200b", None, {}):
        raised(Invalid, edit, args={"answer": empty}, match="cannot be empty")
        raised(Invalid, so.reviews.respond, review.id, empty, by="ana", match="cannot be empty")
    assert edit(args={"answer": "Welcome."}).status == "answered"
    assert (agent.resume("t").output, len(so.reviews.list(status=None))) == ("Welcome.", 1)


def test_an_editor_that_has_the_tool_makes_the_new_preview(staged):
    review = pause(Shop(staged, preview=impact).ticket)
    edited = staged.reviews.approve(review.id, by="ana", args=refund_of(90))
    assert edited.preview == staged.reviews.get(review.id).preview == "90 leaves"


def test_the_old_preview_names_its_arguments_until_a_worker_makes_a_new_one(staged, url):
    shop = Shop(staged, preview=impact)
    model = ScriptedModel(("refund", refund_of(250)))
    staged.agent("desk", model=model, tools=[shop.refund]).start("Refund A1")
    [review] = staged.reviews.list()
    with Signoff(url) as other:
        for person, amount in [("ana", 90), ("bo", 80)]:
            edit = {"args": refund_of(amount), "digest": review.digest}
            review = other.reviews.approve(review.id, by=person, **edit)
            earlier = review.earlier_preview
            assert (review.preview, earlier.text) == (None, "250 leaves")
            assert earlier.args == refund_of(250)

    with internals.worker(staged).in_background():
        eventually(lambda: staged.reviews.get(review.id).preview)
    review = staged.reviews.get(review.id)
    assert (review.preview, review.earlier_preview, shop.paid) == ("80 leaves", None, [])
