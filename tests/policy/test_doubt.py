"""What a condition cannot read for sure cannot be evaluated, and so tightens."""

import json
from decimal import Decimal

import pytest

from signoff import Denied, Invalid, Paused

from support.cli import signoff

DOUBT = "cannot be evaluated"


@pytest.fixture
def answer(tmp_path):
    """What a condition gives for these arguments, according to `signoff policy test`."""

    def answer(condition, **args):
        files = {
            "policy.yaml": {"rules": [{"when": condition, "action": "review"}]},
            "policy.test.yaml": {"cases": [{"tool": "send", "args": args, "expect": "review"}]},
        }
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps(content, ensure_ascii=False), "utf-8")
        [case] = json.loads(signoff("policy", "test", tmp_path / "policy.yaml", "--json").out)
        return DOUBT if case["unevaluable"] else bool(case["rules"])

    return answer


def asks_when(shop, condition):
    shop.rules(f'action: review, when: "{condition}"')


@pytest.mark.parametrize(
    ("condition", "x", "expected"),
    [
        *[("args.x == true", x, DOUBT) for x in ("true", "no", 1, 0, [True], {})],
        ("args.x == true", True, True),
        ("args.x == true", False, False),
        ("args.x == true", None, False),
        ("args.x != false", "false", DOUBT),
        ("!(args.x == 7)", "7", DOUBT),
        ("args.x == 7", 7.0, True),
        ("args.x == 'prod'", ["prod"], DOUBT),
        ("args.x == '7'", 7, DOUBT),
        ("args.x != null", 0, True),
        ("args.x == [1, 2]", [1, "2"], DOUBT),
        ("args.x == [1, 2]", [3, "2"], False),
        ("args.x == {'a': true}", {"a": 1}, DOUBT),
        ("args.x == {'a': true}", {"a": True}, True),
        ("args.x in [7, 8]", "7", DOUBT),
        ("args.x in [7, 8]", 9, False),
        ("args.x in [7, 8]", None, False),
        ("args.x in [true, 'true']", False, False),
        ("args.x in [true, 'true']", 1, DOUBT),
        ("7 in args.x", [1, "7"], DOUBT),
        ("7 in args.x", ["1", 7], True),
        ("7 in args.x", {"7": 1}, DOUBT),
        ("'a' in args.x", {"a": None}, True),
        ("'a' in args.x", "abc", DOUBT),
        ("args.x.exists(i, i.force == true)", [{"force": False}, {"force": 1}], DOUBT),
        ("args.?x.orValue(false) == true", "true", DOUBT),
        ("args.?y.orValue(false) == true", "true", False),
        ("args.?x == optional.of(true)", "true", DOUBT),
        ("args.?x == optional.of(true)", True, True),
        ("args.?y == optional.none()", True, True),
        ("args.x[0] > args.x[1]", ["1000", "900"], DOUBT),
        ("args.x > '2025-01-31'", "2025-02-01", True),
        ("double(args.x) > 100.0", "nan", DOUBT),
        ("args.x > 0", True, DOUBT),
        ("type(args.x) == string && args.x == 'all'", 5, False),
        ("args.x == 1 ? 'a' in ['a'] : args.x < 2 == false", 3, True),
        ("args.x == '''it's == (''' // don't (\n || args.x == r'\\d'", "\\d", True),
        ("timestamp(args.x) - duration('1h') < timestamp(0)", "1970-01-01T00:30:00Z", True),
        ("math.greatest(args.x, 2) == 3 && [?args.?y, 1u] == [1]", 3, True),
    ],
)
def test_a_comparison_answers_only_what_is_sure(answer, condition, x, expected):
    assert answer(condition, x=x) == expected


@pytest.mark.parametrize("force", [True, "true", 1])
def test_a_deny_is_not_skipped_by_another_spelling_of_true(lite, force):
    lite.rules("action: deny, when: args.force == true")

    assert lite.call(lite.send, {"force": False}) is None
    with pytest.raises(Denied):
        lite.call(lite.send, {"force": force})


def test_an_allow_rule_lets_nothing_through_on_a_doubt(lite):
    lite.rules("action: allow, when: args.force != true", top="default: review")

    assert lite.call(lite.send, {"force": False}) is None
    assert lite.call(lite.send, {"force": "true"})


def test_a_review_says_what_could_not_be_compared(lite):
    asks_when(lite, "args.force == true")

    said = 'it compares text with true or false, where args.force is "true"'
    assert said in lite.call(lite.send, {"force": "true"}).reason


def test_a_deny_that_gives_neither_true_nor_false_denies(lite):
    with pytest.raises(Invalid, match="never true or false"):
        lite.rules("action: deny, when: \"'Submit order'\"")
    lite.rules("action: deny, when: args.name")

    with pytest.raises(Denied):
        lite.call(lite.send, {"name": "Submit order"})


@pytest.mark.parametrize("first", ["5,000", "５０００", "$5000", "5e3", True, {"value": 5000}])
def test_an_approved_amount_that_is_no_number_leaves_the_total_unknown(lite, first):
    asks_when(lite, "run.total.amount > 1000")
    lite.approve(lite.call(lite.send, {"amount": first}, "r"), "ana")
    assert lite.call(lite.send, {"amount": first}, "r") is None

    assert "one of its amounts is not a number" in lite.call(lite.send, {"amount": 9}, "r").reason
    assert lite.call(lite.send, {"amount": 9}, "another") is None


def test_a_total_cannot_look_into_text_but_passes_over_what_is_left_out(lite):
    lite.call(lite.send, {"lines": '[{"price": 5000}]'}, "text")
    lite.call(lite.send, {"lines": [{"price": None}, {}, None]}, "none")
    asks_when(lite, "run.total.lines.price > 1000")

    assert lite.call(lite.send, {"lines": [{"price": 9}]}, "text")
    assert lite.call(lite.send, {"lines": [{"price": 9}]}, "none") is None


def test_a_total_that_is_read_as_optional_is_still_added_up(lite):
    asks_when(lite, "run.total.?amount.orValue(0) > 100")

    assert [bool(lite.pay(60, "r", key=key)) for key in "ab"] == [False, True]
    assert lite.call(lite.send, {}) is None


@pytest.mark.parametrize("condition", ["run.total.amount > 1", "sum([args.amount]) > 1"])
def test_a_decimal_too_large_to_hold_is_asked_about(lite, condition):
    asks_when(lite, condition)

    @lite.so.tool
    def pay(amount: Decimal):
        pass

    assert lite.call(pay, {"amount": "1e999"}).findings[0].code == "unevaluable"


@pytest.mark.parametrize(
    "to",
    [
        "other.test?u=a@example.com",
        "other.test#@example.com",
        "other.test:a@example.com",
        "other.test\\@example.com",
        "https://other.test/x\nBob <b@example.com>",
        "https://other.test/ <b@example.com>",
        '"https://other.test/" <b@example.com>',
        "other.test\nBob <b@example.com>",
        "<b@example.com>other.test",
        "https://example.com\\@other.test/",
        "https://a@other.test@example.com/",
        "https://other.test%2f.example.com/",
        "https://example.com:x.other.test/",
        "https://[example.com]/",
        "https://example.com:password@other.test",
        "https://example.com%20@other.test",
        "http://other.test?http://example.com/",
        "http://other.test:\\@example.com",
        "file://example.com/etc/passwd",
        "postgresql://example.com/db?host=other.test",
        "mailto:a@example.com?cc=x@other.test",
        {"x@other.test": {}},
        {"x@other.test": None},
        {"other": {}},
        [{"https://other.test": "a@example.com"}],
    ],
)
def test_an_address_whose_host_is_not_certain_is_outside(answer, to):
    assert answer("outside(args.to, ['example.com'])", to=to) is True


@pytest.mark.parametrize(
    "to",
    [
        "o'neil+x@example.com",
        "mailto:a@example.com",
        "Ana B. Li <a@example.com>\n李博 <b@example.com>，<c@example.com>",
        "HTTPS://user:pw@api.example.com:8443/a?b=c#d",
        {"to": ["a@example.com"], "cc": [], "bcc": None},
    ],
)
def test_a_plain_address_of_ours_is_inside(answer, to):
    assert answer("outside(args.to, ['example.com'])", to=to) is False


@pytest.mark.parametrize(
    "text", [json.dumps({"note": "要退款"}), "退\U000e0020款", json.dumps("drop\ntable")]
)
def test_a_keyword_is_found_through_escapes_and_invisible_characters(answer, text):
    assert answer("mentions(args, ['退款', 'drop table'])", text=text) is True


def test_there_is_no_result_to_read_before_a_call(lite):
    asks_when(lite, "mentions(result, 'guarantee')")

    assert "result is not given" in lite.pay(1).reason


def test_a_result_that_could_not_be_stored_does_not_pass_as_harmless(lite):
    lite.rules("action: verify, when: \"mentions(result, 'guarantee')\"")
    so = lite.so
    call = so.calls.claim(so.calls.request("draft", {}, run="r"))

    assert so.calls.complete(call, "guarantee" * 1_000_000).problem.kind == "unconfirmed"
    call = so.calls.claim(so.calls.request("draft", {}, run="s"))
    with pytest.raises(Paused):
        so.calls.complete(call, "guarantee").outcome()
