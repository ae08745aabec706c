import asyncio
from typing import TypedDict

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, RetryPolicy

from signoff import Conflict, Invalid
from signoff.adapters.langgraph import SignoffGraph

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.langchain import MODES, Model
from conformance.particular.langchain import (
    ASK,
    LATER,
    NEWS,
    SMALL,
    THREAD,
    Noted,
    Shop,
    answer,
    approved,
    ask_user,
    before_the_model,
    note,
    noting_callers,
    report,
    statuses,
    user,
)


class Post(TypedDict, total=False):
    draft: str
    verdict: dict
    published: str


def blog(world, **options):
    def write(state):
        return {"draft": f"Hello, {state['verdict']['comment']}" if "verdict" in state else "Hi"}

    check = SignoffGraph(world.so, "blog").review_node(
        "publish", ["draft"], approved="publish", rejected="write", decision="verdict", **options
    )
    builder = StateGraph(Post).add_node(write).add_node("check", check)
    builder.add_node("publish", lambda state: {"published": state["draft"]})
    return builder.add_edge(START, "write").add_edge("write", "check").compile(InMemorySaver())


def case_a_review_node_routes_on_the_decision_and_writes_an_edit_back(world):
    graph, so = blog(world), world.so
    assert {e.target for e in graph.get_graph().edges if e.source == "check"} == {
        "publish",
        "write",
    }
    assert "__interrupt__" in graph.invoke({}, THREAD)
    so.reviews.reject(so.reviews.list()[0].id, by="bo", comment="world")

    assert "published" not in graph.invoke(None, THREAD)
    assert world.approve(args={"draft": "Hello, world!"}).args == {"draft": "Hello, world"}

    state = asyncio.run(graph.ainvoke(None, THREAD))
    assert (state["published"], state["verdict"]["by"]) == ("Hello, world!", "ana")
    assert [run.status for run in so.runs.list()] == ["finished", "finished"]


def case_a_review_node_can_leave_it_to_a_condition(world):
    assert blog(world, review="size(args.draft) > 9").invoke({}, THREAD)["published"] == "Hi"


def builder(world, replies=None, tools=None, state=MessagesState, **options):
    """With `verify`, the graph ends in an answer node."""
    world.script = {"Refund A1": replies} if replies else dict(REFUND)
    model, gate = Model(world=world, agent="support"), SignoffGraph(world.so, "support", **options)
    made, end = StateGraph(state), END
    made.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    made.add_node("tools", tools(gate) if tools else gate.tool_node(world.tools))
    if "verify" in options:
        made.add_node(end := "answer", gate.answer_node(rewrite="model"))
    made.add_conditional_edges("model", tools_condition, {"tools": "tools", END: end})
    return made.add_edge(START, "model").add_edge("tools", "model")


def graph(world, *given, **options):
    return builder(world, *given, **options).compile(InMemorySaver())


def around(inner):
    return (
        StateGraph(MessagesState)
        .add_node("inner", inner)
        .add_edge(START, "inner")
        .compile(InMemorySaver())
    )


def case_either_wrapper_gates_both_invoke_and_ainvoke(world):
    async def refund(order: str, amount: float) -> str:
        """Refund an order."""
        return "paid"

    made = graph(world, tools=lambda gate: ToolNode([refund], wrap_tool_call=gate.wrap_tool_call))
    assert "__interrupt__" in asyncio.run(made.ainvoke(ASK, THREAD))
    world.approve()
    asyncio.run(made.ainvoke(None, THREAD))
    assert world.told("tool") == ["paid"]

    made = graph(world, tools=lambda e: ToolNode(world.tools, awrap_tool_call=e.awrap_tool_call))
    assert answer(approved(world, made)) == "All done."


def case_an_edit_goes_through_the_tool_nodes_own_wrapper(world):
    async def cap(request, handler):
        assert request.tool_call["args"]["amount"] <= 500, "Over the cap."
        return await handler(request)

    made = graph(world, tools=lambda gate: gate.tool_node(world.tools, awrap_tool_call=cap))
    asyncio.run(made.ainvoke(ASK, THREAD))
    world.approve(args={"order": "A1", "amount": 5000})

    assert answer(asyncio.run(made.ainvoke(None, THREAD))) == "All done."
    assert world.started == []
    assert "Over the cap." in world.told("tool")[0]


def case_a_pause_passes_through_error_handling_and_retries(world):
    made = builder(world, tools=lambda gate: gate.tool_node(world.tools, handle_tool_errors=True))
    made.nodes["tools"].retry_policy = RetryPolicy(retry_on=Exception, initial_interval=0)

    assert answer(approved(world, made.compile(InMemorySaver()))) == "All done."
    assert world.started == [REFUNDED]


def case_results_beside_a_paused_call_keep_their_native_form(world):
    replies = [[call("note", text="VIP"), call("report"), SMALL, LARGE], "Done."]
    made = graph(world, replies, lambda gate: gate.tool_node([note, report, *world.tools]), Noted)

    state = approved(world, made)

    assert state["note"] == "VIP"
    assert [each.artifact for each in state["messages"] if each.name == "report"] == [
        {"rows": (1, 2)}
    ]
    assert world.started == [("refund", "B2", 60), REFUNDED]


def case_a_tools_own_interrupt_does_not_repeat_the_call_beside_it(world):
    replies = [[call("ask_user", question="Sure?"), SMALL], "Done."]
    made = graph(world, replies, lambda gate: gate.tool_node([ask_user, *world.tools]))
    made.invoke(ASK, THREAD)

    assert answer(made.invoke(Command(resume="Yes."), THREAD)) == "Done."
    assert world.told("tool") == ["Yes.", "refunded 60 on B2"]
    assert (len(world.started), statuses(world)) == (1, ["finished"])


def case_a_resume_value_is_no_approval(world):
    made = graph(world)
    made.invoke(ASK, THREAD)

    assert "__interrupt__" in made.invoke(Command(resume=True), THREAD)
    assert (world.started, len(world.so.reviews.list())) == ([], 1)


def case_a_tool_node_with_no_gate_is_refused_where_a_rule_could_stop_it(world):
    made = builder(world, tools=lambda _: ToolNode(world.tools), verify=False).compile()

    with pytest.raises(Invalid, match="with no gate"):
        made.invoke(ASK)
    assert world.started == []


def case_verifying_answers_needs_an_answer_node(world):
    gate = SignoffGraph(world.so, "support", verify=True)

    with pytest.raises(Invalid, match="answer_node"):
        graph(world, tools=lambda _: gate.tool_node(world.tools)).invoke(ASK, THREAD)


def case_a_fork_while_paused_leaves_only_the_new_review(world):
    made = graph(world)
    made.invoke(ASK, THREAD)
    world.script = {"Refund A1": [[call("refund", order="B2", amount=300)], "All done."]}

    made.invoke(None, before_the_model(made))

    assert world.approve().args["order"] == "B2"
    assert answer(made.invoke(None, THREAD)) == "All done."
    assert (world.started, statuses(world)) == ([("refund", "B2", 300)], ["finished"])


def case_editing_an_earlier_message_withdraws_the_review_that_it_led_to(world):
    made = graph(world)
    world.script["Hello"] = ["Hi."]
    first = made.invoke(ASK, THREAD)["messages"][0]

    edit = {"messages": [HumanMessage("Hello", id=first.id)]}
    fork = made.update_state(before_the_model(made), edit, as_node=START)

    assert answer(made.invoke(None, fork)) == "Hi."
    assert (world.so.reviews.list(), statuses(world)) == ([], ["finished"])


def case_an_update_of_the_state_keeps_an_approval(world):
    made = graph(world, state=Noted)
    made.invoke(ASK, THREAD)
    world.approve()

    made.update_state(THREAD, {"note": "VIP"})

    assert answer(made.invoke(None, THREAD)) == "All done."
    assert world.started == [REFUNDED]


def case_a_call_changed_in_the_state_needs_its_own_approval(world):
    made = graph(world)
    reply = made.invoke(ASK, THREAD)["messages"][-1]
    world.approve()

    reply.tool_calls[0]["args"]["amount"] = 900
    made.update_state(THREAD, {"messages": [reply]})

    assert "__interrupt__" in made.invoke(None, THREAD)
    assert (world.started, world.approve().args["amount"]) == ([], 900)


def case_a_held_answer_outlasts_a_new_message_unseen(world):
    made = graph(world, ["We promise gold."], verify="result.contains('gold')")
    world.script["Any news"] = ["Not yet."]
    made.invoke(ASK, THREAD)

    assert "gold" not in repr(made.invoke({"messages": ["Any news"]}, THREAD))

    world.approve()
    assert answer(made.invoke(None, THREAD)) == "We promise gold."
    assert statuses(world) == ["finished"] * 2


def case_a_subgraph_pauses_and_withholds_its_answer(world):
    made = around(builder(world, [[SMALL], [LARGE], "We promise gold."], verify=True).compile())
    made.invoke(ASK, THREAD)
    world.approve()

    assert "gold" not in repr(list(made.stream(None, THREAD, stream_mode=MODES, subgraphs=True)))

    world.approve()
    assert answer(made.invoke(None, THREAD)) == "We promise gold."
    assert (world.started, statuses(world)) == ([("refund", "B2", 60), REFUNDED], ["finished"])


def case_a_subgraphs_review_outlasts_a_new_message(world):
    made = around(builder(world).compile())
    world.script |= {"Any news": ["Not yet."], "has decided": [[LARGE], "It is paid."]}
    made.invoke(ASK, THREAD)
    assert answer(made.invoke({"messages": ["Any news"]}, THREAD))
    assert "pending" in str(world.told())

    world.approve()

    assert answer(made.invoke(None, THREAD)) == "It is paid."
    assert (world.started, statuses(world)) == ([REFUNDED], ["finished"] * 2)


def case_the_turn_after_a_cancelled_subgraph_knows_what_was_paid(world):
    made = around(builder(world, [[SMALL], [LARGE]]).compile())
    world.script["Only B2"] = ["It is paid."]
    world.so.runs.cancel(made.invoke(ASK, THREAD)["__interrupt__"][0].value["run"], by="ana")

    made.invoke({"messages": ["Only B2"]}, THREAD)

    assert "refunded 60 on B2" in str(world.told())


def case_a_graph_inside_the_functional_api_pauses_and_resumes(world):
    inner = builder(world).compile()

    @entrypoint(checkpointer=InMemorySaver())
    def workflow(given):
        return inner.invoke(given)

    assert answer(approved(world, workflow)) == "All done."
    assert (world.started, statuses(world)) == ([REFUNDED], ["finished"])


def case_a_subgraphs_approved_call_runs_as_its_own_caller_ahead_of_a_new_message(world):
    tools = noting_callers(seen := [])
    made = around(builder(world, tools=lambda gate: gate.tool_node(tools)).compile())
    world.script |= LATER
    made.invoke(ASK, user("alice"), context=Shop("acme"))
    world.approve()

    assert answer(made.invoke(NEWS, user("bob"), context=Shop("globex"))) == "Not yet."
    assert (seen, statuses(world)) == ([(Shop("acme"), "alice", False)], ["finished"] * 2)


def case_a_hold_refuses_a_new_turn_inside_the_functional_api(world):
    inner = builder(world).compile()
    workflow = entrypoint(checkpointer=InMemorySaver())(lambda given: inner.invoke(given))
    world.so.runs.hold(workflow.invoke(ASK, THREAD)["__interrupt__"][0].value["run"], by="ana")

    with pytest.raises(Conflict, match="is held"):
        workflow.invoke(NEWS, THREAD)
    assert statuses(world) == ["held"]
