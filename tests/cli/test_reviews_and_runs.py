import getpass
from functools import partial

import pytest
from pydantic import BaseModel, SecretStr

from signoff import Signoff

from support import cli
from support.desk import LOOKUP, Desk, refund_call
from support.gate import Shop, in_run, pause


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def signoff(url):
    return partial(cli.signoff, url=url)


@pytest.fixture
def shop(so):
    return Shop(so, review=True)


class Line(BaseModel):
    sku: str
    count: int


@pytest.fixture
def order(so):
    @so.tool(review=True)
    def order(lines: list[Line], code: str, pin: SecretStr, rush: bool = False) -> None:
        pass

    return pause(in_run, so, order, [Line(sku="a", count=1)], "x\u202e\x1b[2J", SecretStr("4711"))


def test_a_prefix_approves_as_the_login_name(so, shop, signoff):
    review = pause(shop.ticket)
    assert review.id in signoff("reviews", "list").out

    assert "is approved" in signoff("reviews", "approve", review.id[:4].upper()).out

    assert so.reviews.get(review.id).decisions[0].by == getpass.getuser()
    assert signoff("reviews", "list", "--json").json == []
    assert len(signoff("reviews", "list", "--status", "Approved", "--json").json) == 1


def test_an_ambiguous_or_unknown_id_decides_nothing(so, shop, signoff):
    firsts = [pause(shop.ticket, id=f"t-{n}").id[0] for n in range(17)]
    shared = next(each for each in firsts if firsts.count(each) > 1)

    assert "ambiguous" in signoff("reviews", "approve", shared).refusal
    assert "zz" in signoff("reviews", "approve", "zz").refusal
    assert len(so.reviews.list()) == 17


def test_set_keeps_types_and_shows_a_diff(so, order, signoff):
    settings = ["lines.0.count=2", "code=007", "rush=yes"]

    out = signoff("reviews", "approve", order.id, *(f"--set={each}" for each in settings)).out

    assert "- lines.0.count: 1\n+ lines.0.count: 2\n" in out
    edited = {"lines": [{"sku": "a", "count": 2}], "code": "007", "pin": "4711", "rush": True}
    assert so.reviews.get(order.id).args == edited


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=cod=1", "no argument cod"),
        ("--set=lines.0.count=1,5", "a whole number"),
        ("--set=lines.7.count=1", "no lines.7"),
        ("--set=code", "NAME=VALUE"),
        ("--args={", "not valid JSON"),
        ("--args=[]", "JSON object"),
        ("--args={}", "lines"),
        ("--digest=old", "not as you saw it"),
    ],
)
def test_a_bad_edit_is_explained_and_changes_nothing(so, order, signoff, option, message):
    assert message in signoff("reviews", "approve", order.id, option).refusal
    assert so.reviews.get(order.id) == order


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_nothing_printed_holds_a_secret_or_a_terminal_escape(order, signoff, form):
    for command in (
        ["reviews", "list"],
        ["reviews", "show", order.id],
        ["runs", "show", "job"],
        ["reviews", "approve", order.id],
        ["audit", "events"],
    ):
        done = signoff(*command, *form)
        assert done.code == 0
        assert not {"\x1b", "\u202e"} & set(done.out)
        assert '"4711"' not in done.out


def test_each_review_of_a_batch_has_its_own_outcome(so, shop, signoff):
    one, two = (pause(shop.ticket, id=id) for id in "ab")
    so.reviews.approve(one.id, by="ana")

    done = signoff("reviews", "reject", one.id, two.id, "--comment", "No.")

    assert (done.code, so.reviews.get(two.id).status) == (1, "rejected")
    assert "already approved by ana" in done.out


def test_an_answer_is_read_as_the_question_asks(so, shop, signoff):
    def ask():
        with so.run("q") as run:
            return run.ask("How many?", schema=int)

    assert "a whole number" in signoff("reviews", "respond", pause(ask).id, "some").refusal
    signoff("reviews", "respond", pause(ask).id, "12")
    signoff("reviews", "respond", pause(shop.ticket).id, "12")

    assert (ask(), shop.ticket()) == (12, "12")


def test_a_run_is_steered_and_shown_as_a_timeline(url, tmp_path, signoff):
    desk = Desk(url, tmp_path, [LOOKUP, refund_call(5), "Done.", "Done again."])
    desk.start()

    rewound = signoff("runs", "rewind", "t-1", "--step", 5, "--set", "amount=7", "--by", "ana")
    assert 'Not undone: refund {"order_id": "A1", "amount": 5}' in rewound.out
    assert signoff("runs", "hold", "t-1", "--json").json["status"] == "held"
    signoff("runs", "release", "t-1")
    signoff("runs", "guide", "t-1", "Be brief", "--by", "bo")
    signoff("runs", "set-goal", "t-1", "Say sorry", "--by", "cy")
    assert "1 unfinished run of" in signoff("runs", "cancel", "--agent", "support").out

    timeline = signoff("runs", "show", "t-1").out
    expected = ["cost 300", "set aside", "+ amount: 7", "bo: Be brief", "cy: Say sorry"]
    assert sorted(expected, key=timeline.index) == expected
    assert "cancelled" in signoff("runs", "list").out
    assert "but not both" in signoff("runs", "hold").refusal


def test_an_auditor_finds_who_changed_an_amount_and_any_tampering(shop, signoff, sql):
    edit = ["--set", "amount=90", "--by", "ana", "--comment", "Shipping only"]
    signoff("reviews", "approve", pause(shop.ticket).id, *edit)

    [line] = [each for each in signoff("audit", "events").out.split("\n") if "decided" in each]
    assert line.endswith('ana  approve refund, amount: 250 -> 90, comment "Shipping only"')
    assert "intact" in signoff("audit", "verify").out

    sql("UPDATE signoff_events SET actor = 'bo' WHERE type = 'review.decided'")
    done = signoff("audit", "verify")
    assert (done.code, "(review.decided) was changed" in done.out) == (1, True)


def test_a_mistyped_store_is_not_made(tmp_path):
    wrong = f"sqlite:///{tmp_path}/none.db"

    assert "no store" in cli.signoff("audit", "verify", url=wrong).refusal
    assert list(tmp_path.iterdir()) == []
    Signoff(wrong).close()
    assert cli.signoff("audit", "verify", url=wrong).code == 0
