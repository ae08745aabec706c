"""A name in a policy that matches no tool or agent."""

import pytest

from signoff import Denied, Invalid, Signoff

from support.cli import signoff

MISSPELT = [
    ("refunds", "refund"),
    ("Refund", "refund"),
    ("refnud", "refund"),
    ("refud", "refund"),
    ("refumd", "refund"),
    ("ｒｅｆｕｎｄ", "refund"),
    ("sendEmail", "send_email"),
    ("send-emails", "send_email"),
    ("run_query", "run_queries"),
    ("crm_delete", "crm.delete"),
    ("pay|refund", "refund"),
    ("pay, refund", "refund"),
    ("Pay_*", "pay_invoice"),
    ("mcp__shop__refund", "refund"),
]
DISTINCT = [
    ("set_user", "get_user"),
    ("block_card", "lock_card"),
    ("unsubscribe", "subscribe"),
    ("refund_v2", "refund_v1"),
    ("send_mms", "send_sms"),
    ("pay_*", "payroll"),
    ("退款", "付款"),
]


@pytest.fixture
def denying(tmp_path):
    def write(scope, top=""):
        path = tmp_path / "policy.yaml"
        path.write_text(f"{top}\nrules:\n  - name: never\n    action: deny\n    {scope}\n", "utf-8")
        return path

    return write


def define(so, name):
    return so.tool(lambda: "ran", name=name)


@pytest.mark.parametrize(("written", "real"), MISSPELT)
def test_a_tool_that_the_policy_misspells_cannot_be_defined(sqlite_url, denying, written, real):
    with (
        Signoff(sqlite_url, policy=denying(f"tools: ['{written}']")) as so,
        pytest.raises(Invalid, match=rf"rule `never`.*Did you mean `{real}`\?"),
    ):
        define(so, real)


@pytest.mark.parametrize(("written", "real"), DISTINCT)
def test_a_name_that_may_be_another_tools_is_no_error(sqlite_url, denying, written, real):
    with Signoff(sqlite_url, policy=denying(f"tools: ['{written}']")) as so, so.run():
        assert define(so, real)() == "ran"


SCOPES = [
    "tools: [refunds]",
    "agents: [suport]",
    "when: tool == 'Refund'",
    "when: tool in ['pay', 'Refund']",
    'when: ("Support" == agent)',
]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("known_by", ["a call", "its definition"])
def test_a_policy_that_misspells_a_known_name_is_not_published(so, url, denying, scope, known_by):
    if known_by == "a call":
        so.calls.request("refund", {}, run="earlier", agent="support")
    else:
        so.agent("support", model=print, tools=[define(so, "refund")])

    with pytest.raises(Invalid, match=r"line 5: there is no .*Did you mean `(refund|support)`"):
        Signoff(url, policy=denying(scope))
    with pytest.raises(Invalid, match="line 5"):
        so.policy.apply(denying(scope), by="ana")
    assert so.policy.get() is None


@pytest.mark.parametrize("scope", SCOPES)
def test_a_first_call_is_a_definition(so, denying, scope):
    so.policy.apply(denying(scope), by="ana")

    for _ in range(2):
        with pytest.raises(Invalid, match="Did you mean"):
            so.calls.request("refund", {}, run="r", agent="support")


def test_an_agent_or_a_workflow_that_the_policy_misspells_cannot_be_defined(so, denying):
    so.policy.apply(denying("agents: [suport]"), by="ana")

    with pytest.raises(Invalid, match="Did you mean `support`"):
        so.agent("support", model=print)
    with pytest.raises(Invalid, match="Did you mean `support`"):
        so.workflow(lambda: None, name="support")


def test_a_process_with_a_token_is_told_too(over_http, sqlite_url, denying):
    Signoff(sqlite_url, policy=denying("tools: [refunds]")).close()
    so = over_http("support")

    with pytest.raises(Invalid, match="Did you mean `refund`"):
        define(so, "refund")
    with pytest.raises(Invalid, match="Did you mean `refund`"):
        so.calls.request("refund", {}, run="r")


def test_two_tools_of_one_file_may_have_like_names(so, denying):
    so.policy.apply(denying("tools: [drop_tables]"), by="ana")

    @so.tool
    def drop_table():
        return "ran"

    with pytest.raises(Invalid, match="no tool `drop_tables`"):
        so.calls.request(drop_table, {}, run="early")

    @so.tool
    def drop_tables():
        return "ran"

    with so.run():
        assert drop_table() == "ran"
        with pytest.raises(Denied):
            drop_tables()


def test_two_agents_that_have_run_may_have_like_names(so, denying):
    so.calls.request("refund", {}, run="earlier", agent="writers")
    so.policy.apply(denying("agents: [writers]"), by="ana")

    assert so.calls.request("refund", {}, run="r", agent="writer").status == "ready"


@pytest.mark.parametrize(
    ("scope", "top", "status"),
    [
        ("tools: [refunds]", "known_names: [refunds]", "ready"),
        ("tools: refund*", "", "refused"),
        ("tools: [refund, refunds]", "", "refused"),
    ],
)
def test_a_policy_can_say_that_a_name_is_right(sqlite_url, denying, scope, top, status):
    with Signoff(sqlite_url) as so:
        define(so, "refund")
        so.policy.apply(denying(scope, top), by="ana")

        assert so.calls.request("refund", {}, run="r").status == status


def test_check_fails_on_a_misspelling_and_lists_what_else_matches_nothing(so, url, denying):
    so.calls.declare("support", ["refund"], {"wire": {"review": True}})

    wrong = signoff("policy", "check", denying("tools: [Refund]"), "--url", url)
    assert (wrong.code, "Did you mean `refund`?" in wrong.err) == (1, True)
    idle = signoff("policy", "check", denying("tools: [refund, 'mail_*']"), "--url", url)
    assert idle.code == 0
    assert "line 5: warning: no tool `mail_*` has been defined or called" in idle.err
    assert "the agent support has options for `wire`, but no such tool" in idle.err

    so.calls.declare("support", ["refund", "mail_user"], {})
    assert signoff("policy", "check", denying("tools: ['mail_*']"), "--url", url).err == ""


@pytest.mark.parametrize("options", [{"refund": {"reveiw": True}}, {"refund": True}, ["refund"]])
def test_wrong_options_are_refused_before_any_call(lite, options):
    with pytest.raises(Invalid, match="option"):
        lite.so.calls.declare("support", None, options)


def test_agents_may_share_their_options(lite):
    options = {"refund": {"review": True}}

    lite.so.calls.declare("support", ["refund_status"], options)
    with pytest.raises(Invalid, match=r"no tool `wire`.*Did you mean `wire_money`"):
        lite.so.calls.declare("support", ["wire_money"], {"wire": {"review": True}})


@pytest.mark.parametrize("action", ["hold", "release", "cancel"])
def test_steering_a_misspelt_agent_is_refused(so, action):
    so.calls.request("refund", {}, run="job", agent="support")

    with pytest.raises(Invalid, match=r"no agent `Support`.*`support`"):
        getattr(so.runs, action)(agent="Support", by="ana")
    assert getattr(so.runs, action)(agent="billing", by="ana") == []
