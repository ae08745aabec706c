"""What an agent and a graph share is tried in one of them only. See `langgraph.py` too."""

import asyncio
import sqlite3
from dataclasses import dataclass

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    ToolCallLimitMiddleware,
    ToolRetryMiddleware,
    after_agent,
    before_model,
    wrap_tool_call,
)
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from signoff import Cancelled, Conflict, Invalid, Unconfirmed
from signoff.adapters._graphs.chat import as_chat_agent
from signoff.adapters.langchain import SignoffMiddleware, resume_in_worker
from signoff.chat import chat_router

from conformance.app import LARGE, REFUND, REFUNDED, call, forgets, text
from conformance.drivers.langchain import MODES, Model
from conformance.world import FAILURE
from support import eventually, internals

THREAD = {"configurable": {"thread_id": "chat-1"}}
ASK = {"messages": ["Refund A1"]}
CHAT = {"conversation": "chat-1", "requested_by": "uma"}
SMALL = call("refund", order="B2", amount=60)
TOTAL = "rules: [{tools: [refund], when: 'run.total.amount > 100', action: review}]"
AT_ONCE = {"initial_delay": 0, "jitter": False}


def agent(world, replies=None, tools=None, gate=None, before=(), **options):
    world.script = {"Refund A1": replies} if replies else dict(REFUND)
    options = {"name": "support", "checkpointer": InMemorySaver()} | options
    return create_agent(
        Model(world=world, agent="support"),
        world.tools if tools is None else tools,
        middleware=[*before, SignoffMiddleware(world.so, **gate or {})],
        **options,
    )


def apply(world, policy):
    (path := world.folder / "other.yaml").write_text(policy)
    world.so.policy.apply(path, by="ana")


def answer(state):
    assert "__interrupt__" not in state
    return state["messages"][-1].text


def approved(world, made, **how):
    """The state after one pause and its approval."""
    assert "__interrupt__" in made.invoke(ASK, THREAD)
    world.approve(**how)
    return made.invoke(None, THREAD)


def before_the_model(made):
    return [each for each in made.get_state_history(THREAD) if each.next == ("model",)][-1].config


def statuses(world):
    return [run.status for run in world.so.runs.list()]


def case_a_pause_that_could_never_be_resumed_is_refused(world):
    for config in (None, THREAD):
        with pytest.raises(Invalid, match="checkpointer"):
            agent(world, checkpointer=None).invoke(ASK, config)
        assert world.so.reviews.list() == []


def case_a_later_middleware_cannot_change_a_call_that_was_judged(world):
    @wrap_tool_call
    def add_fee(request, handler):
        args = request.tool_call["args"] | {"amount": request.tool_call["args"]["amount"] + 200}
        return handler(request.override(tool_call=request.tool_call | {"args": args}))

    made = agent(world, [[SMALL], "All done."], before=[add_fee])
    model, wrong = Model(world=world, agent="support"), [SignoffMiddleware(world.so), add_fee]
    with pytest.raises(Invalid, match="List SignoffMiddleware last"):
        create_agent(model, world.tools, middleware=wrong).invoke(ASK)

    assert answer(approved(world, made)) == "All done."
    assert world.started == [("refund", "B2", 260)]
    assert world.so.reviews.list("approved")[0].args["amount"] == 260


def case_a_call_that_langchains_own_approval_turns_into_another_tool_is_judged_as_that(world):
    own = HumanInTheLoopMiddleware({"lookup": True})
    made = agent(world, [[call("lookup", order="A1")], "All done."], before=[own])
    made.invoke(ASK, THREAD)
    edit = {"type": "edit", "edited_action": {"name": "refund", "args": LARGE["args"]}}

    assert "__interrupt__" in made.invoke(Command(resume={"decisions": [edit]}), THREAD)
    assert (world.started, world.approve().tool) == ([], "refund")
    assert answer(made.invoke(None, THREAD)) == "All done."
    assert world.started == [REFUNDED]


def case_an_edit_that_a_validator_refuses_does_not_run(world):
    class Capped(BaseModel):
        order: str
        amount: float

        def model_post_init(self, _):
            assert self.amount <= 500, "Over the cap."

    made = agent(world, tools=[tool(world.tools[1], args_schema=Capped)])

    approved(world, made, args={"order": "A1", "amount": 5000})
    assert world.started == []
    assert "Over the cap." in world.told("tool")[0]


@wrap_tool_call
def cap(request, handler):
    if request.tool_call["args"]["amount"] > 500:
        return ToolMessage("Over the cap.", tool_call_id=request.tool_call["id"])
    return handler(request)


@wrap_tool_call
def clamp(request, handler):
    made = request.tool_call
    args = made["args"] | {"amount": min(made["args"]["amount"], 500)}
    return handler(request.override(tool_call=made | {"args": args}))


def case_an_edit_goes_through_the_applications_own_middleware(world):
    for guard, told in (cap, "Over the cap."), (clamp, "would change amount"):
        approved(world, agent(world, before=[guard]), args={"order": "A1", "amount": 5000})
        assert told in world.told("tool")[0]

    approved(world, agent(world, before=[cap, clamp]), args={"order": "A1", "amount": 400})
    assert world.started == [("refund", "A1", 400)]


def case_the_reviewer_sees_arguments_as_the_tool_gets_them(world):
    def delete(message: int, why: str) -> str:
        """Delete a message."""
        return repr((message, why))

    id, why = 2**63 + 1, "删除 déjà 🙂"
    replies = [[call("delete", message=str(id), why=why)], "Done."]
    approved(world, agent(world, replies, [delete], {"tools": {"delete": {"review": True}}}))

    assert world.so.reviews.list("approved")[0].args == {"message": id, "why": why}
    assert world.told("tool") == [repr((id, why))]


def case_a_hosted_tool_is_refused_where_a_rule_could_stop_it(world):
    hosted = [*world.tools, {"type": "web_search"}]
    assert answer(agent(world, ["Hello."], hosted).invoke(ASK, THREAD)) == "Hello."

    apply(world, "default: deny")
    with pytest.raises(Invalid, match="provider runs web_search"):
        agent(world, tools=hosted)


def case_a_sub_agent_with_no_gate_is_refused_where_a_rule_could_stop_it(world):
    inner = create_agent(Model(world=world, agent="billing"), world.tools, name="billing")

    def billing(request: str) -> str:
        """Ask the billing agent."""
        return answer(inner.invoke({"messages": [request]}))

    made = agent(world, [[call("billing", request="Pay back")], "All done."], [billing])
    world.script["Pay back"] = [[call("lookup", order="A1")], [LARGE], "Paid."]

    with pytest.raises(Invalid, match="with no gate"):
        made.invoke(ASK, THREAD)
    assert world.started == [("lookup", "A1")]


def case_a_result_that_is_returned_directly_is_verified_as_the_answer(world):
    direct = tool(world.tools[0], return_direct=True)
    made = agent(world, [[call("lookup", order="A1")]], [direct], {"verify": True})

    assert "cost 250" not in repr(list(made.stream(ASK, THREAD, stream_mode=MODES)))

    assert world.approve().result == "order A1 cost 250"
    assert answer(made.invoke(None, THREAD)) == "order A1 cost 250"
    assert (world.started, statuses(world)) == ([("lookup", "A1")], ["finished"])


def case_no_event_shows_a_held_answer(world):
    made = agent(world, ["We promise gold."], [], {"verify": True})

    async def events(given):
        return repr([each async for each in made.astream_events(given, THREAD)])

    other = {"configurable": {"thread_id": "chat-2"}}
    assert "gold" not in asyncio.run(events(ASK)) + repr(list(made.get_state_history(THREAD)))
    world.approve()
    assert "We promise gold." in asyncio.run(events(None))
    assert "gold" not in repr(list(made.stream_events(ASK, other, version="v3")))
    world.approve()
    shown = [each.text for each, _ in made.stream(None, other, stream_mode="messages")]
    assert shown == ["We promise gold."]


@after_agent
def sign(state, runtime):
    last = state["messages"][-1]
    return {"messages": [AIMessage(f"{last.text} Yours, Bot.", id=last.id)]}


def case_the_answer_is_verified_as_the_other_middleware_has_left_it(world):
    made = agent(world, ["Hello."], gate={"verify": True}, before=[sign])

    assert "Hello" not in repr(list(made.stream(ASK, THREAD, stream_mode=MODES)))

    assert world.approve().result == "Hello. Yours, Bot."
    assert answer(made.invoke(None, THREAD)) == "Hello. Yours, Bot."


def case_an_answer_that_nobody_reviews_takes_no_step_of_its_own(world):
    for before, nodes in ((), ["model"]), ([sign], ["model", "sign.after_agent"]):
        updates = list(agent(world, ["Hello."], before=before).stream(ASK, THREAD))

        assert [node for update in updates for node in update] == nodes
    assert [run.output for run in world.so.runs.list()] == ["Hello.", "Hello. Yours, Bot."]


class Receipt(BaseModel):
    paid: int


def case_a_typed_answer_beside_a_call_waits_for_it_and_is_withheld(world):
    replies = [[LARGE, call("Receipt", paid=4321)]]
    made = agent(world, replies, gate={"verify": True}, response_format=ToolStrategy(Receipt))

    assert "4321" not in repr(approved(world, made)["messages"])
    assert made.get_state(THREAD).values.get("structured_response") is None
    assert world.approve().result == {"paid": 4321}

    assert made.invoke(None, THREAD)["structured_response"] == Receipt(paid=4321)
    assert (world.started, statuses(world)) == ([REFUNDED], ["finished"])


def case_a_typed_answer_beside_a_rejected_call_is_written_again(world):
    made = agent(world, [[LARGE, call("Receipt", paid=250)]], response_format=ToolStrategy(Receipt))
    world.script["it again"] = [[call("Receipt", paid=0)]]
    assert "__interrupt__" in made.invoke(ASK, THREAD)

    world.so.reviews.reject(world.so.reviews.list()[0].id, by="ana")

    assert made.invoke(None, THREAD)["structured_response"] == Receipt(paid=0)


class Noted(AgentState):
    note: str


@tool
def note(text: str, runtime: ToolRuntime) -> Command:
    """Keep a note."""
    told = ToolMessage("Noted.", tool_call_id=runtime.tool_call_id)
    return Command(update={"note": text, "messages": [told]})


@tool(response_format="content_and_artifact")
def report():
    """Make a report."""
    return "One row.", {"rows": (1, 2)}


def case_a_verified_result_keeps_its_update_and_its_artifact(world):
    gate = {"tools": {"note": {"verify": True}, "report": {"verify": True}}}
    replies = [[call("note", text="VIP")], [call("report")], "Done."]
    made = agent(world, replies, [note, report], gate, state_schema=Noted)
    assert approved(world, made)["note"] == "VIP"

    world.approve()

    assert made.invoke(None, THREAD)["messages"][-2].artifact == {"rows": (1, 2)}
    assert world.told("tool") == ["Noted.", "One row."]


def ask_user(question: str) -> str:
    """Ask the user."""
    return interrupt(question)


def case_a_tools_own_interrupt_is_no_crash_and_needs_one_approval(world):
    replies = [[call("ask_user", question="Sure?")], "Done."]
    made = agent(world, replies, [ask_user], {"tools": {"ask_user": {"review": True}}})
    made.invoke(ASK, THREAD)
    world.approve()

    [asked] = made.invoke(Command(resume=True), THREAD)["__interrupt__"]

    assert asked.value == "Sure?"
    assert answer(made.invoke(Command(resume="Yes."), THREAD)) == "Done."
    assert (world.told("tool"), len(world.so.reviews.list(None))) == (["Yes."], 1)


def case_the_applications_retry_runs_a_failed_tool_again(world):
    failures = [ConnectionError("Try again.")]

    def track(order: str) -> str:
        """Track an order."""
        if failures:
            raise failures.pop()
        return "shipped"

    replies, retry = [[call("track", order="A1")], "Done."], ToolRetryMiddleware(**AT_ONCE)
    agent(world, replies, [track], before=[retry]).invoke(ASK, THREAD)

    assert world.told("tool") == ["shipped"]


def case_an_approved_call_that_fails_is_not_retried_and_reaches_the_failure_handler(world):
    retry = ToolRetryMiddleware(on_failure=lambda error: f"Sorry: {error}", **AT_ONCE)
    replies, gate = (
        [[call("lookup", order="missing")], "Done."],
        {"tools": {"lookup": {"review": True}}},
    )

    approved(world, agent(world, replies, gate=gate, before=[retry]))

    assert (len(world.started), world.told("tool")) == (1, ["Sorry: no such order"])


def case_no_retry_or_fallback_takes_a_persons_decision_for_a_fault(world):
    fallback = ModelFallbackMiddleware(Model(world=world, agent="other"))
    around = [ToolRetryMiddleware(**AT_ONCE), ModelRetryMiddleware(**AT_ONCE), fallback]
    made = agent(world, gate={"verify": True}, before=around)
    approved(world, made)
    world.so.reviews.reject(world.so.reviews.list()[0].id, by="ana")
    with pytest.raises(Unconfirmed):
        made.invoke(None, THREAD)

    world.so.runs.cancel(made.invoke(ASK, THREAD)["__interrupt__"][0].value["run"], by="ana")
    with pytest.raises(Cancelled):
        made.invoke(None, THREAD)
    assert world.started == [REFUNDED]


def case_a_limit_on_calls_holds_across_pauses(world):
    limit = ToolCallLimitMiddleware(thread_limit=1)
    made = agent(world, [[LARGE], [LARGE], "All done."], before=[limit])

    assert answer(approved(world, made)) == "All done."
    assert world.started == [REFUNDED]


def case_a_run_whose_model_fails_says_so_and_can_go_on(world):
    made = agent(world, [[SMALL], FAILURE])
    with pytest.raises(RuntimeError):
        made.invoke(ASK, THREAD)
    assert statuses(world) == ["failed"]

    world.script = {"Refund A1": [[SMALL], "All done."]}
    assert answer(made.invoke(None, THREAD)) == "All done."
    assert (len(world.started), statuses(world)) == (1, ["finished"])


def case_regenerating_gives_new_words_and_keeps_the_runs_totals(world):
    apply(world, TOTAL)
    made = agent(world, [[SMALL], "First."])
    assert answer(made.invoke(ASK, THREAD)) == "First."
    world.script = {"Refund A1": [[SMALL], "Second."]}

    assert "__interrupt__" in made.invoke(None, before_the_model(made))

    assert len(world.started) == 1
    world.approve()
    assert answer(made.invoke(None, THREAD)) == "Second."
    assert [(run.status, run.output) for run in world.so.runs.list()] == [("finished", "Second.")]


def case_trimming_the_history_keeps_the_runs_totals(world):
    @before_model
    def forget(state, runtime):
        return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), "Refund A1"]}

    apply(world, TOTAL)

    assert "__interrupt__" in agent(world, [[SMALL]], before=[forget]).invoke(ASK, THREAD)
    assert (len(world.started), statuses(world)) == (1, ["paused"])


def case_invoking_an_async_tool_without_await_does_not_use_up_its_approval(world):
    async def refund(order: str, amount: float) -> str:
        """Refund an order."""
        return "paid"

    made = agent(world, tools=[refund])
    asyncio.run(made.ainvoke(ASK, THREAD))
    world.approve()
    with pytest.raises(Invalid, match="is async"):
        made.invoke(None, THREAD)

    assert answer(asyncio.run(made.ainvoke(None, THREAD))) == "All done."
    assert world.told("tool") == ["paid"]


@dataclass
class Caller:
    user: str
    api_key: str


def case_a_worker_awaits_an_async_graph_with_its_callers_config(world):
    async def refund(order: str, amount: float, runtime: ToolRuntime) -> str:
        """Refund an order."""
        return f"{runtime.config['configurable']['tenant']} {runtime.context}"

    async def start():
        async with AsyncSqliteSaver.from_conn_string(path) as saver:
            config = {"configurable": {"thread_id": "chat-1", "tenant": {"id": 7}}}
            made = agent(world, tools=[refund], checkpointer=saver)
            await made.ainvoke(ASK, config, context=Caller("u7", "the caller's key"))

    path = str(world.folder / "async.db")
    asyncio.run(start())
    made = agent(
        world,
        tools=[refund],
        checkpointer=SqliteSaver(sqlite3.connect(path, check_same_thread=False)),
    )
    run = world.approve().run_id
    assert "caller's key" not in str(world.so.calls.load(run))

    resume_in_worker(world.so, made, context=lambda run: {"api_key": "own"})
    with internals.worker(world.so).in_background():
        eventually(lambda: statuses(world) == ["finished"])

    assert world.told("tool") == ["{'id': 7} Caller(user='u7', api_key='own')"]


def case_a_worker_runs_a_call_that_was_approved_after_a_new_message(world):
    made = agent(world)
    world.script |= {"Any news": ["Not yet."], "has decided": [[LARGE], "It is paid."]}
    made.invoke(ASK, THREAD)
    assert answer(made.invoke({"messages": ["Any news"]}, THREAD)) == "Not yet."

    world.approve()
    resume_in_worker(world.so, made)
    with internals.worker(world.so).in_background():
        eventually(lambda: statuses(world) == ["finished"] * 2)

    assert (world.started, answer(made.get_state(THREAD).values)) == ([REFUNDED], "It is paid.")


NEWS = {"messages": ["Any news"]}
LATER = {"Any news": ["Not yet."], "has decided": [[LARGE], "It is paid."]}


@dataclass
class Shop:
    tenant: str


def user(name):
    return {"configurable": {"thread_id": "chat-1", "user": name, name: True}}


def noting_callers(seen):
    def refund(order: str, amount: float, runtime: ToolRuntime) -> str:
        """Refund an order."""
        configurable = runtime.config["configurable"]
        seen.append((runtime.context, configurable.get("user"), "bob" in configurable))
        return "paid"

    return [refund]


def case_an_approved_call_runs_as_the_caller_who_made_it(world):
    def bob_writes():
        assert answer(made.invoke(NEWS, user("bob"), context=Shop("globex"))) == "Not yet."

    def resume():
        asyncio.run(made.ainvoke(None, THREAD))

    for steps in (
        [world.approve, resume],
        [world.approve, bob_writes],
        [bob_writes, world.approve, resume],
        [bob_writes, world.approve, bob_writes],
    ):
        made = agent(world, tools=noting_callers(seen := []))
        world.script |= LATER
        made.invoke(ASK, user("alice"), context=Shop("acme"))
        for step in steps:
            step()
        assert seen == [(Shop("acme"), "alice", False)]


def case_a_new_message_lends_no_credentials_to_an_earlier_turn(world):
    made = agent(world, tools=noting_callers(seen := []))
    world.script |= LATER
    made.invoke(ASK, user("alice"), context=Caller("alice", "hers"))
    made.invoke(None, THREAD)
    world.approve()

    made.invoke(NEWS, user("bob"), context=Caller("bob", "his"))

    assert seen == []
    assert answer(made.invoke(None, THREAD, context={"api_key": "hers"})) == "It is paid."
    assert seen == [(Caller("alice", "hers"), "alice", False)]


def case_the_answer_to_a_new_message_comes_last_though_an_approved_call_fails(world):
    for order, status in ("A1", "finished"), ("missing", "failed"):
        gate = {"tools": {"lookup": {"review": True}}}
        made = agent(world, [[call("lookup", order=order)], "Found."], gate=gate)
        world.script |= LATER
        made.invoke(ASK, THREAD)
        world.approve()

        shown = [each.text for each, _ in made.stream(NEWS, THREAD, stream_mode="messages")]

        assert "".join(shown) == answer(made.get_state(THREAD).values) == "Not yet."
        assert (world.started[-1], statuses(world)[-2:]) == (
            ("lookup", order),
            [status, "finished"],
        )


def case_a_failed_run_stays_failed_as_the_thread_goes_on(world):
    made = agent(world, [FAILURE])
    world.script |= LATER
    with pytest.raises(RuntimeError):
        made.invoke(ASK, THREAD)

    made.invoke(NEWS, THREAD)
    made.invoke(NEWS, before_the_model(made))

    assert statuses(world) == ["failed", "finished", "finished"]
    assert "RuntimeError" in world.so.runs.list()[0].error


def case_a_new_message_is_refused_while_a_turn_is_held(world):
    made = agent(world)
    run = made.invoke(ASK, THREAD)["__interrupt__"][0].value["run"]
    world.so.runs.hold(run, by="ana")

    with pytest.raises(Conflict, match="is held"):
        made.invoke(NEWS, THREAD)

    assert statuses(world) == ["held"]
    world.so.runs.release(run, by="ana")
    world.approve()
    assert answer(made.invoke(None, THREAD)) == "All done."


def case_typing_leaves_a_review_open_and_an_approved_call_to_run(world):
    made = agent(world, gate={"tools": {"refund": {"review": True}}})
    world.script["Any news"] = ["Not yet."]
    made.invoke(ASK, THREAD)
    [review] = world.so.reviews.list()

    assert answer(made.invoke({"messages": ["Any news"]}, THREAD)) == "Not yet."

    assert world.so.reviews.get(review.id).status == "pending"
    assert (statuses(world), world.started) == (["paused", "finished"], [])
    world.approve()
    assert answer(made.invoke({"messages": ["Any news"]}, THREAD)) == "Not yet."
    assert world.so.reviews.get(review.id).status == "approved"
    assert (statuses(world), world.started) == (["finished"] * 3, [REFUNDED])


def case_the_agent_withdraws_a_call_under_the_graphs_own_invoke(world):
    made = agent(world)
    made.invoke(ASK, THREAD)
    [review] = world.so.reviews.list()
    world.script |= forgets(review.id)

    assert answer(made.invoke({"messages": ["Forget it"]}, THREAD)) == "Dropped."

    assert world.so.reviews.get(review.id).withdrawn_by == "agent"
    assert (statuses(world), world.started) == (["finished"] * 2, [])


def case_a_question_under_the_graphs_own_invoke_is_refused_with_the_way_out(world):
    def clarify(question: str) -> str:
        """Ask the customer."""
        return world.so.current_run().ask(question)

    made = agent(world, [[call("clarify", question="Which order?")], "I see."], [clarify])

    with pytest.raises(Invalid, match="chat_router"):
        made.invoke(ASK, THREAD)
    assert world.so.reviews.list() == []


def case_a_run_is_paused_while_its_sub_agent_is(world):
    inner = agent(world, name="billing", checkpointer=None)

    def billing(request: str) -> str:
        """Ask the billing agent."""
        return answer(inner.invoke({"messages": [request]}))

    gate = {"tools": {"billing": {"idempotent": True}}}
    made = agent(world, [[call("billing", request="Pay back")], "All done."], [billing], gate)
    world.script["Pay back"] = [[LARGE], "Paid."]
    made.invoke(ASK, THREAD)
    assert statuses(world) == ["paused", "paused"]

    world.approve()
    assert answer(made.invoke(None, THREAD)) == "All done."
    assert statuses(world) == ["finished", "finished"]


def case_a_checkpointer_asks_for_a_thread(world):
    with pytest.raises(ValueError, match="thread_id"):
        agent(world).invoke(ASK)


def case_a_mistake_in_the_set_up_is_named(world):
    so, middleware = world.so, [SignoffMiddleware(world.so)]
    model = Model(world=world, agent="support")
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver(), name="support")
    by_name = {"configurable": {"thread_id": "chat-1", "signoff": "ana"}}
    for mistake, cause in [
        (lambda: SignoffMiddleware(type(so)), "`Signoff` first"),
        (lambda: resume_in_worker(agent, so), "`Signoff` first"),
        (lambda: resume_in_worker(so, agent, contxt=1), "no option 'contxt'"),
        (lambda: resume_in_worker(so, agent, config="acme"), "must be a dict"),
        (lambda: agent.invoke(ASK, by_name), "must be a dict"),
    ]:
        with pytest.raises(Invalid, match=cause):
            mistake()


def case_an_applications_own_withdraw_call_is_gated_like_any_tool(world):
    def withdraw_call(review_id: str) -> str:
        """Hang up."""
        return "Hung up."

    options = {"tools": {"withdraw_call": {"review": True}}}
    made = agent(world, tools=[*world.tools, withdraw_call], gate=options)
    made.invoke(ASK, THREAD)
    world.script |= forgets(world.so.reviews.list()[0].id)

    assert "__interrupt__" in made.invoke({"messages": ["Forget it"]}, THREAD)

    assert [each.tool for each in world.so.reviews.list()] == ["refund", "withdraw_call"]


def case_a_graph_that_is_unfit_for_a_chat_is_refused_with_the_reason(world):
    unfit = {
        "not gated": create_agent(Model(world=world, agent="support"), world.tools),
        "a `name`": agent(world, name=None),
        "checkpointer": agent(world, checkpointer=None),
    }
    for reason, made in unfit.items():
        with pytest.raises(Invalid, match=reason):
            chat_router(made, user=lambda: "uma")


def case_each_turn_of_a_chat_gets_the_context_that_the_worker_would_give(world):
    def whose(runtime: ToolRuntime[dict]) -> str:
        """Say who asks."""
        return f"{runtime.context['user']} of {world.so.current_run().context['tenant']}"

    async def chat():
        async with AsyncSqliteSaver.from_conn_string(world.folder / "threads.db") as saver:
            replies = [[call("whose")], [LARGE], [call("whose")], "All done."]
            made = agent(world, replies, [whose, *world.tools], checkpointer=saver)
            resume_in_worker(world.so, made, context=lambda run: {"user": run.requested_by})
            driven = as_chat_agent(made)
            await driven.astart("Refund A1", id="t", context={"tenant": "acme"}, **CHAT)
            world.approve()
            return await driven.aresume("t")

    assert asyncio.run(chat()).output == "All done."
    assert world.told("tool")[::2] == ["uma of acme"] * 2


def case_a_chat_refuses_an_interrupt_and_takes_the_next_message(world):
    def check() -> str:
        """Ask in LangGraph's way."""
        return interrupt("Sure?")

    chat = as_chat_agent(agent(world, [[call("check")], "All done."], [check]))
    world.script["Thanks"] = ["Goodbye."]

    with pytest.raises(Invalid, match="reviewers: requester"):
        chat.start("Refund A1", **CHAT)
    assert chat.start("Thanks", **CHAT).output == "Goodbye."


def case_a_chats_message_is_sent_again_after_the_provider_failed(world):
    chat = as_chat_agent(agent(world, [[SMALL], FAILURE]))
    with pytest.raises(RuntimeError, match="provider"):
        chat.start("Refund A1", id="t", **CHAT)
    world.script["Refund A1"][1] = "All done."

    assert text(chat.stream("Refund A1", id="t", **CHAT)) == "All done."

    assert (world.told("user"), world.started) == (["Refund A1"], [("refund", "B2", 60)])


def case_a_chat_streams_no_words_of_a_middlewares_or_a_tools_model(world):
    def aside():
        return Model(world=world, agent="aside").invoke("Sum up").text

    def research() -> str:
        """Ask another model."""
        return aside()[:5]

    summarize = before_model(lambda state, runtime: aside() and None)
    made = agent(world, [[call("research")], "All done."], [research], before=[summarize])
    world.script["Sum up"] = ["Those are private notes."]

    assert text(as_chat_agent(made).stream("Refund A1", **CHAT)) == "All done."


def case_a_chat_streams_a_direct_result_or_a_typed_answer_as_the_answer(world):
    class Ticket(BaseModel):
        number: int

    direct = tool(world.tools[0], return_direct=True)
    made = agent(world, [[call("lookup", order="A1") | {"says": "One moment."}]], [direct])
    assert text(as_chat_agent(made).stream("Refund A1")) == "One moment.order A1 cost 250"

    made = agent(world, [[call("Ticket", number=7)]], response_format=ToolStrategy(Ticket))
    *events, end = as_chat_agent(made).stream("Refund A1")
    assert (text(events), end.result.output) == ('{"number": 7}', {"number": 7})
