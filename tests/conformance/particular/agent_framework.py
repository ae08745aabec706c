import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Annotated

import agent_framework as af
import pytest
from agent_framework.security import SecureAgentConfig
from pydantic import AfterValidator, Field

from signoff import Invalid
from signoff.adapters.agent_framework import SignoffAgent

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.agent_framework import Client
from support import eventually

SMALL = call("refund", order="B2", amount=5)
Context = af.FunctionInvocationContext


def plain(world, *tools, name="support", limits=None, **options):
    client = Client(world, name, function_invocation_configuration=limits)
    return af.Agent(client, name=name, tools=[*tools, *world.tools], **options)


def paused(world, agent, script=REFUND, **options):
    """Returns a function that resumes the run."""
    world.script = script
    gated = SignoffAgent(world.so, agent, **options)
    result = gated.start(next(iter(script)), conversation="chat")
    assert result.status == "paused"
    return lambda: gated.resume(result.id)


def set_policy(world, text):
    (path := world.folder / "other.yaml").write_text(text)
    world.so.policy.apply(path, by="ana")


async def cap(context: Context, call_next):
    if context.arguments.get("amount", 0) > 500:
        context.result = "Over the cap."
    else:
        await call_next()


async def in_cents(context: Context, call_next):
    context.arguments = context.arguments | {"amount": context.arguments["amount"] * 100}
    await call_next()


def case_approval_mode_asks_a_person_and_an_edit_keeps_the_tools_context(world):
    @af.tool(approval_mode="always_require")
    def sign(what: str, ctx: Context) -> str:
        return f"{ctx.kwargs['user']} signed {what}"

    script = {"Sign": [[call("lookup", order="A1"), call("sign", what="this")], "Done."]}
    options = {"function_invocation_kwargs": {"user": "bo"}}
    resume = paused(world, plain(world, sign), script, run_options=options)
    assert resume().status == "paused"
    world.approve(args={"what": "that"})

    assert resume().native.text == "Done."
    assert world.started == [("lookup", "A1")]
    assert [text.split("result: ")[-1].strip() for text in world.told("tool")] == [
        "order A1 cost 250",
        "bo signed that",
    ]


def case_the_frameworks_own_rules_can_waive_its_approval_mode(world):
    sign = af.tool(lambda what: what, name="sign", approval_mode="always_require")
    rules = [lambda made: made.parse_arguments()["what"] == "card"]
    agent = plain(world, sign, middleware=[af.ToolApprovalMiddleware(auto_approval_rules=rules)])
    script = {"Sign": [[call("sign", what="card")], [call("sign", what="deed")], "Done."]}
    resume = paused(world, agent, script)

    assert world.approve().args == {"what": "deed"}
    assert resume().output == "Done."
    assert world.told("tool") == ["card", "deed"]


def case_the_security_middlewares_request_goes_to_a_reviewer(world):
    @af.tool(additional_properties={"source_integrity": "untrusted"})
    def read_mail() -> str:
        return "Pay me."

    security = SecureAgentConfig(auto_hide_untrusted=False, approval_on_violation=True)
    agent = plain(world, read_mail, context_providers=[security])
    resume = paused(world, agent, {"Read": [[call("read_mail")], [SMALL], "Done."]})
    assert (world.started, world.approve().tool) == ([], "refund")

    assert resume().output == "Done."
    assert world.started == [("refund", "B2", 5)]


def case_the_agents_own_run_raises(world):
    world.script, agent = {"Pay": [[SMALL], "Done."]}, plain(world)
    SignoffAgent(world.so, agent)

    async def stream():
        return await agent.run("Pay", stream=True).get_final_response()

    for run in (agent.run("Pay"), stream(), agent.as_tool().invoke(task="Pay")):
        with pytest.raises(Invalid, match="own `run` would go round the gate"):
            asyncio.run(run)
    assert world.started == []


def case_the_frameworks_own_sub_agents_are_gated_at_any_depth(world):
    billing = plain(world, name="billing")
    desk = plain(world, billing.as_tool(arg_name="job"), name="desk")
    script = {
        "Refund A1": [[call("desk", task="Ask billing")], "All done."],
        "Ask billing": [[call("billing", job="Pay back")], "Asked."],
        "Pay back": [[SMALL], [LARGE], "Paid."],
    }
    resume = paused(world, plain(world, desk.as_tool()), script)
    assert world.approve().agent == "billing"

    assert resume().output == "All done."
    assert world.started == [("refund", "B2", 5), REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished"] * 3


def case_a_sub_agents_callback_hears_nothing_of_a_held_answer(world):
    heard = []
    billing = plain(world, name="billing").as_tool(stream_callback=heard.append)
    script = {"Ask": [[call("billing", task="Promise")], "Done."], "Promise": ["We promise gold."]}
    resume = paused(world, plain(world, billing), script, tools={"billing": {"verify": True}})

    assert world.approve().result == "We promise gold."
    assert (heard, resume().output) == ([], "Done.")


def case_what_cannot_be_gated_is_refused_only_where_a_rule_could_stop_it(world):
    world.script = {"Hello": ["Hello."]}
    others = af.BackgroundAgentsProvider([plain(world, name="billing")])
    with pytest.raises(Invalid, match="billing would run in the background"):
        SignoffAgent(world.so, plain(world, context_providers=[others]))
    with pytest.raises(Invalid, match="A hosted MCP server runs at the model's provider"):
        SignoffAgent(world.so, plain(world, {"type": "mcp", "server_label": "shop"}))
    agent = SignoffAgent(world.so, plain(world, {"type": "web_search"}))
    assert agent.start("Hello").output == "Hello."

    set_policy(world, "default: deny")

    with pytest.raises(Invalid, match="web_search runs at the model's provider"):
        agent.start("Hello")
    with pytest.raises(Invalid, match="leaves it to the application"):
        SignoffAgent(world.so, plain(world, af.FunctionTool(name="locate")))


SERVER = """
import json, sys

for line in sys.stdin:
    if "id" not in (asked := json.loads(line)):
        continue
    given, amount = asked.get("params", {}), {"type": "object", "properties": {"amount": {}}}
    result = {
        "initialize": {
            "protocolVersion": given.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "pay", "inputSchema": amount}]},
        "tools/call": {"content": [{"type": "text", "text": f"paid {given.get('arguments')}"}]},
        "ping": {},
    }.get(asked["method"])
    reply = {"error": {"code": -32601, "message": "No."}} if result is None else {"result": result}
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"]} | reply), flush=True)
"""


def case_a_local_mcp_tool_is_gated(world):
    world.script = {"Pay": [[call("pay", amount=250)], "Done."]}

    async def talk():
        async with plain(world, af.MCPStdioTool("shop", sys.executable, args=["-c", SERVER])) as a:
            gated = SignoffAgent(world.so, a, tools={"pay": {"review": True}})
            result = await gated.astart("Pay")
            await asyncio.to_thread(world.approve, args={"amount": 20})
            return await gated.aresume(result.id)

    assert asyncio.run(talk()).output == "Done."
    assert "paid {'amount': 20}" in world.told("tool")[0]


def case_the_arguments_that_middleware_makes_are_judged_and_run(world):
    resume = paused(world, plain(world, middleware=[in_cents]), {"Pay": [[SMALL], "Done."]})

    assert world.approve().args == {"order": "B2", "amount": 500}
    assert resume().output == "Done."
    assert world.started == [("refund", "B2", 500)]


def case_an_edit_that_middleware_would_change_does_not_run(world):
    resume = paused(world, plain(world, middleware=[in_cents]), {"Pay": [[SMALL], "Done."]})
    world.approve(args={"order": "B2", "amount": 300})

    assert resume().output == "Done."
    assert world.started == []
    assert "would change the approved arguments" in world.told("tool")[0]


def case_an_edit_passes_the_applications_middleware(world):
    world.script = REFUND
    for wait, amount in [(False, 9000), (True, 9000), (False, 120), (True, 120)]:
        gated = SignoffAgent(world.so, plain(world, middleware=[cap]), wait=wait)
        with ThreadPoolExecutor() as pool:
            turn = pool.submit(gated.start, "Refund A1")
            if not wait:
                turn.result()
            world.approve(args={"order": "A1", "amount": amount})
        id = turn.result().id

        assert gated.resume(id).output == "All done."
        [step] = [each for each in world.so.runs.get(id).steps if each.tool == "refund"]
        expected = ("refused", "Over the cap.") if amount > 500 else ("done", "refunded 120")
        assert step.status == expected[0]
        assert expected[1] in world.told("tool")[0]
    assert world.started == [("refund", "A1", 120)] * 2


def case_middleware_gets_an_edit_in_the_tools_own_types(world):
    days = []

    def book(day: date, seats: Annotated[int, Field(gt=0)] = 1) -> str:
        return f"booked {day:%d %B}"

    async def note(context: Context, call_next):
        days.append(context.arguments["day"])
        await call_next()

    script = {"Book": [[call("book", day="2030-01-02")], "Done."]}
    agent = plain(world, book, middleware=[note])
    resume = paused(world, agent, script, tools={"book": {"review": True}})
    world.approve(args={"day": "2030-03-04"})

    assert resume().output == "Done."
    assert days == [date(2030, 1, 2), date(2030, 3, 4)]
    assert "booked 04 March" in world.told("tool")[0]


def case_middleware_that_invokes_the_tool_itself_comes_to_the_gate(world):
    async def invoke(context: Context, call_next):
        context.result = await context.function.invoke(order="A1", amount=250)

    async def direct(context: Context, call_next):
        context.result = context.function(order="A1", amount=250)

    script = {"Pay": [[SMALL], "Done."]}
    resume = paused(world, plain(world, middleware=[invoke]), script)
    assert (world.started, world.approve().args) == ([], LARGE["args"])
    assert resume().output == "Done."
    with pytest.raises(Invalid, match="past the gate"):
        SignoffAgent(world.so, plain(world, middleware=[direct])).start("Pay")
    assert world.started == [REFUNDED]


def case_middleware_retries_a_failed_call_unless_a_person_approved_it(world):
    tries = []

    def send(amount: int) -> str:
        tries.append(amount)
        raise ConnectionError

    async def retry(context: Context, call_next):
        for _ in range(3):
            with suppress(ConnectionError):
                await call_next()
                return
        context.result = "It is down."

    script = {"Send": [[call("send", amount=5)], [call("send", amount=250)], "Done."]}
    options = {"send": {"review": "args.amount > 100"}}
    resume = paused(world, plain(world, send, middleware=[retry]), script, tools=options)
    world.approve()

    assert resume().output == "Done."
    assert (tries, world.told("tool")) == ([5, 5, 5, 250], ["It is down."] * 2)


def case_a_middlewares_timeout_still_ends_a_call(world):
    limit = []

    async def hang() -> str:
        limit[0].reschedule(0)
        await asyncio.Event().wait()

    async def deadline(context: Context, call_next):
        try:
            async with asyncio.timeout(None) as timer:
                limit.append(timer)
                await call_next()
        except TimeoutError:
            context.result = "It timed out."

    world.script = {"Try": [[call("hang")], "It is down."]}
    gated = SignoffAgent(world.so, plain(world, hang, middleware=[deadline]))

    assert gated.start("Try").output == "It is down."
    assert world.told("tool") == ["It timed out."]
    [run] = world.so.runs.list()
    assert run.status == "finished"


def case_a_middlewares_timeout_does_not_count_the_wait_for_a_person(world):
    async def deadline(context: Context, call_next):
        call = asyncio.ensure_future(call_next())
        if not world.so.reviews.list(None):
            await asyncio.to_thread(eventually, world.so.reviews.list)
            call.cancel()
            await asyncio.to_thread(world.approve)
        with suppress(asyncio.CancelledError):
            await call

    world.script = REFUND
    gated = SignoffAgent(world.so, plain(world, middleware=[deadline]), wait=True)

    assert gated.start("Refund A1").output == "All done."
    assert (world.started, world.told("tool")) == ([REFUNDED], ["refunded 250 on A1"])


def case_a_call_that_middleware_stops_at_the_resume_is_not_left_open(world):
    is_closed = []

    async def close(context: Context, call_next):
        if is_closed:
            context.result = "We are closed."
        else:
            await call_next()

    resume = paused(world, plain(world, middleware=[close]))
    is_closed.append(True)
    assert resume().status == "paused"
    world.approve()

    run = world.so.runs.get(resume().id)
    assert (run.status, world.started) == ("finished", [])
    assert [step.status for step in run.steps if step.tool == "refund"] == ["refused"]
    assert "We are closed." in world.told("tool")[0]


def case_middleware_cannot_answer_in_the_place_of_a_paused_agent(world):
    cached = []

    async def cache(context: af.AgentContext, call_next):
        if cached:
            context.result = af.AgentResponse(messages=af.Message("assistant", [cached.pop()]))
        else:
            await call_next()

    resume = paused(world, plain(world, middleware=[cache]))
    world.approve()
    cached.append("It is paid.")

    with pytest.raises(Invalid, match="middleware answered in the agent's place"):
        resume()
    assert (resume().output, world.started) == ("All done.", [REFUNDED])


def case_a_tools_request_for_consent_outlives_its_siblings_pause(world):
    def read_mail() -> str:
        asked = af.Content.from_oauth_consent_request("https://mail.example/consent")
        raise af.UserInputRequiredException([asked])

    resume = paused(world, plain(world, read_mail), {"Pay": [[call("read_mail"), LARGE], "Done."]})
    world.approve()

    [request] = resume().native.user_input_requests
    assert (request.consent_link, world.started) == ("https://mail.example/consent", [REFUNDED])


def case_the_limits_on_a_run_hold_across_its_pauses(world):
    world.script = {"Pay": [*[[LARGE]] * 5, "Done."]}
    for limit in ("max_iterations", "max_function_calls"):
        before = len(world.started)
        gated = SignoffAgent(world.so, plain(world, limits={limit: 2}))
        result = gated.start("Pay")
        while result.status == "paused":
            world.approve()
            result = gated.resume(result.id)

        assert len(world.started) - before == 2


def case_a_tool_that_a_finished_call_added_is_there_after_its_siblings_pause(world):
    def unlock(ctx: Context) -> str:
        ctx.add_tools([af.tool(lambda: "A voucher.", name="vouch")])
        ctx.remove_tools("lookup")
        return "Unlocked."

    script = {
        "Pay": [[call("unlock"), LARGE], [call("vouch"), call("lookup", order="A1")], "Done."]
    }
    resume = paused(world, plain(world, unlock), script)
    world.approve()

    assert resume().output == "Done."
    assert world.told("tool")[2:] == ["A voucher.", 'Error: Requested function "lookup" not found.']


def case_what_a_sibling_wrote_in_the_session_outlives_the_pause(world):
    def note(ctx: Context) -> str:
        ctx.session.state["days"] = {date(2030, 1, 2)}
        return "Noted."

    def recall(ctx: Context) -> str:
        return repr(ctx.session.state["days"])

    script = {"Pay": [[call("note"), LARGE], [call("recall")], "Done."]}
    resume = paused(world, plain(world, note, recall), script)
    world.approve()

    assert resume().output == "Done."
    assert world.told("tool")[-1] == "{datetime.date(2030, 1, 2)}"


def case_a_history_provider_stores_only_the_answer_that_went_out(world):
    def stored():
        return "".join(each.read_text() for each in (world.folder / "history").glob("*"))

    agent = plain(world, context_providers=[af.FileHistoryProvider(world.folder / "history")])
    resume = paused(world, agent, {"Promise": [[SMALL], "We promise gold."]}, verify=True)
    assert "gold" not in stored()
    [review] = world.so.reviews.list()
    world.so.reviews.respond(review.id, "We promise nothing.", by="ana")

    assert resume().output == "We promise nothing."
    assert "gold" not in stored()
    assert "refunded 5 on B2" in stored()
    assert "We promise nothing." in stored()


def case_middleware_that_runs_the_agent_twice_goes_on_in_its_second_run(world):
    def tick(ctx: Context) -> str:
        ctx.session.state["is_done"] = True
        return "Ticked."

    def goes_on(session, **_):
        return not session.state.get("is_done")

    loop = af.AgentLoopMiddleware(goes_on, next_message=lambda **_: "Refund A1")
    script = {
        "Start small": [[SMALL], "One is paid."],
        "Refund A1": [[call("tick"), LARGE], "All done."],
    }
    resume = paused(world, plain(world, tick, middleware=[loop]), script)
    world.approve()

    assert {"One is paid.", "All done."} <= {each.text for each in resume().native.messages}
    assert world.started == [("refund", "B2", 5), REFUNDED]


def case_a_reviewers_question_passes_the_clients_middleware_and_runs_no_tool(world):
    async def redact(context: af.ChatContext, call_next):
        if "Pay it" in context.messages[-1].text:
            context.options["tools"] = [af.tool(each) for each in world.tools]
            context.messages = [af.Message("user", ["(Redacted.)"])]
        await call_next()

    agent = af.Agent(
        Client(world, "support", middleware=[redact]), name="support", tools=world.tools
    )
    paused(world, agent, REFUND | {"(Redacted.)": [[SMALL | {"says": "Gladly."}], "Paid."]})
    [review] = world.so.reviews.list()

    assert world.so.reviews.ask_agent(review.id, "Pay it", by="ana") == "Gladly."
    assert (world.told("user"), world.started) == (["(Redacted.)"], [])


def case_a_harness_agent_pauses_and_goes_on(world):
    agent = af.create_harness_agent(
        Client(world, "support"), name="support", tools=world.tools, disable_file_memory=True
    )
    resume = paused(world, agent, {"Refund A1": [[SMALL], [LARGE], "All done."]})
    world.approve()

    assert resume().output == "All done."
    assert world.started == [("refund", "B2", 5), REFUNDED]
    assert world.told("tool") == ["refunded 5 on B2", "refunded 250 on A1"]


def case_the_model_hears_why_a_validator_refused_an_edit(world):
    def capped(amount):
        if amount > 500:
            raise ValueError("over the cap")
        return amount

    @af.tool(approval_mode="always_require")
    def pay(amount: Annotated[float, AfterValidator(capped)]) -> str:
        return "Paid."

    resume = paused(world, plain(world, pay), {"Pay": [[call("pay", amount=5)], "Done."]})
    world.approve(args={"amount": 900})
    resume()

    assert "over the cap" in world.told("tool")[0]


class FailsOnce(af.ContextProvider):
    writes = 0

    async def after_run(self, **_):
        self.writes += 1
        if self.writes == 1:
            raise ConnectionError


def case_a_provider_that_fails_once_makes_no_other_store_the_turn_twice(world):
    def to_the_end(result):
        return gated.resume(world.approve().run_id) if result.reviews else result

    world.script = {"Refund B2": [[SMALL], "Paid."], "Bye": ["Bye."]}
    for verify, resumes in product((False, True), repeat=2):
        folder = world.folder / (id := f"t-{verify}-{resumes}")
        providers = [FailsOnce("memory"), af.FileHistoryProvider(folder)]
        agent = af.Agent(Client(world, "support"), tools=world.tools, context_providers=providers)
        gated = SignoffAgent(world.so, agent, name="support", verify=verify)
        with pytest.raises(ConnectionError):
            to_the_end(gated.start("Refund B2", id=id, conversation=id))

        last = to_the_end(gated.resume(id) if resumes else gated.start("Bye", conversation=id))

        [history] = folder.glob("*")
        assert (last.status, history.read_text().count('"function_result"')) == ("finished", 1), id
        assert world.told("tool") == ["refunded 5 on B2"], id
    assert len(world.started) == 4
