import importlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager
from hermes_state import SessionDB

from signoff.adapters import hermes

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.hermes import SETTINGS, Driver, register
from support import eventually


def as_a_plugin(world, url):
    """With nothing but the line in Hermes's settings that `hermes plugins enable` writes."""
    driver, os.environ["SIGNOFF_URL"] = Driver(world), url
    os.environ["HERMES_HOME"] = str(world.folder)
    (world.folder / "config.yaml").write_text(SETTINGS + "plugins: {enabled: [signoff]}")
    importlib.reload(hermes)
    get_plugin_manager().discover_and_load(force=True)
    world.script = REFUND
    return driver.plain("support")


def case_the_plugin_gates_an_agent_with_no_code(world):
    agent = as_a_plugin(world, f"sqlite:///{world.folder / 'signoff.db'}")
    with ThreadPoolExecutor() as pool:
        review = pool.submit(world.approve)
        assert agent.chat("Refund A1") == "All done."

    assert (review.result().agent, world.started) == ("hermes", [REFUNDED])


def case_a_plugin_that_cannot_open_its_store_lets_nothing_run(world):
    agent = as_a_plugin(world, "nonsense://")

    assert agent.chat("Refund A1").startswith("The answer is withheld")
    assert world.started == []


def case_a_delegated_task_is_a_child_run(world):
    asking = call("delegate_task", goal="Pay back")
    world.script = {"Refund A1": [[asking], "All done."], "Pay back": [[LARGE], "Paid."]}
    agent = Driver(world).plain("support", ["shop", "delegation"])
    hermes.gate(world.so, agent, "support")
    with ThreadPoolExecutor() as pool:
        answer, review = pool.submit(agent.chat, "Refund A1"), world.approve()

    child = world.so.runs.get(review.run_id)
    assert (child.agent, child.parent_id) == ("support-subagent", world.so.runs.list()[0].id)
    assert answer.result() == "All done."
    assert eventually(lambda: world.started) == [REFUNDED]


def case_hermes_itself_runs_no_call_of_a_reply_that_is_not_whole(world):
    for ending in ("length", "content_filter"):
        world.script = {"Refund A1": [[call("refund", order="A1", amount=2) | {"ending": ending}]]}
        Driver(world).start("Refund A1", None)

        assert (world.ending, world.started) == (ending, [])


def plugin():
    """Loaded after the gate, so Hermes would put it nearer to the tool."""
    return PluginContext(PluginManifest(name="shop"), get_plugin_manager())


def meanwhile(work, deciding):
    with ThreadPoolExecutor() as pool:
        decided = pool.submit(deciding)
        return work(), decided.result()


def respond(world, text):
    [review] = eventually(world.so.reviews.list)
    world.so.reviews.respond(review.id, text, by="ana")
    return review


def case_what_a_later_plugin_makes_of_the_arguments_is_judged(world):
    world.script = {"Refund A1": [[call("refund", order="A1", amount=50)], "All done."]}
    agent = Driver(world).agent
    plugin().register_middleware(
        "tool_execution", lambda args, next_call, **_: next_call(args | {"amount": 5000})
    )

    _, review = meanwhile(lambda: agent.chat("Refund A1"), world.approve)

    assert (review.args["amount"], world.started) == (5000, [("refund", "A1", 5000)])


def case_an_edit_must_pass_the_other_plugins(world):
    def limit(args, **_):
        return {"action": "block", "message": "Too much."} if args["amount"] > 999 else None

    world.script, agent = REFUND, Driver(world).agent
    plugin().register_hook("pre_tool_call", limit)

    edit = {"order": "A1", "amount": 9999}
    meanwhile(lambda: agent.chat("Refund A1"), lambda: world.approve(args=edit))

    assert world.started == []
    assert "Too much." in world.told("tool")[0]


def case_what_a_plugin_makes_of_the_answer_is_verified(world):
    world.script, world.options["verify"] = {"Help": ["It is on its way."]}, True
    agent = Driver(world).agent
    plugin().register_hook("transform_llm_output", lambda response_text, **_: response_text.upper())

    answer, review = meanwhile(lambda: agent.chat("Help"), world.approve)

    assert answer == review.result == "IT IS ON ITS WAY."


def case_a_held_answer_is_never_in_the_session(world):
    world.script, sessions = {"Help": ["We promise gold."]}, SessionDB(world.folder / "state.db")
    agent = Driver(world).plain("support", session_db=sessions, session_id="chat-1")
    hermes.gate(world.so, agent, verify=True)

    def stored():
        return [each["content"] for each in sessions.get_messages_as_conversation("chat-1")]

    def look_then_respond():
        eventually(world.so.reviews.list)
        return stored(), respond(world, "We are sorry.")

    _, (while_held, _) = meanwhile(lambda: agent.chat("Help"), look_then_respond)

    assert (while_held, stored()) == (["Help"], ["Help", "We are sorry."])


def case_an_interrupt_leaves_the_review_waiting_and_the_next_turn_runs_the_call(world):
    world.script, driver = REFUND | {"Any news": ["I will look."]}, Driver(world)

    def interrupt():
        eventually(world.so.reviews.list)
        driver.agent.interrupt()

    meanwhile(lambda: driver.start("Refund A1", None), interrupt)
    driver.start("Any news", None)
    assert "still pending" in world.told("user")[-1]
    assert world.started == []
    world.approve()

    driver.start("Any news", None)

    assert "It has been done" in world.told("user")[-1]
    assert world.started == [REFUNDED]
    assert [run.status for run in world.so.runs.list()] == ["finished"]


def with_a_script(world):
    def read_file(path: str, offset: int, limit: int) -> str:
        """Read a file."""
        return json.dumps({"content": world.tools[0](path)})

    register(read_file)
    code = "from hermes_tools import read_file\nprint(read_file('A1'))"
    world.script = {"Look": [[call("execute_code", code=code)], "All done."]}
    agent = Driver(world).plain("support", ["shop", "code_execution"])
    hermes.gate(world.so, agent, "support", tools={"read_file": {"review": True}})
    return agent


def case_a_call_that_a_script_makes_is_gated_in_the_same_run(world):
    agent = with_a_script(world)

    _, review = meanwhile(lambda: agent.chat("Look"), world.approve)

    assert (review.tool, world.started) == ("read_file", [("lookup", "A1")])
    assert "order A1 cost 250" in world.told("tool")[0]
    assert len(world.so.runs.list()) == 1


def case_a_script_may_leave_out_the_options_of_a_reviewed_tool(world):
    (file := world.folder / "notes.txt").write_text("old")
    code = f"from hermes_tools import patch\npatch({str(file)!r}, 'old', 'new')"
    world.script = {"Fix": [[call("execute_code", code=code)], "All done."]}
    agent = Driver(world).plain("support", ["file", "code_execution"])
    hermes.gate(world.so, agent, "support", tools={"patch": {"review": True}})

    _, review = meanwhile(lambda: agent.chat("Fix"), world.approve)

    assert (review.args["new_string"], file.read_text()) == ("new", "new")


def case_an_error_of_a_tool_outside_the_registry_is_worded_by_hermes(world):
    def broken(*_, **__):
        raise LookupError("no such shelf")

    world.script = {"Look": [[call("shelf")], [call("lookup", order="A1")], "All done."]}
    agent = Driver(world).agent
    agent.valid_tool_names = agent.valid_tool_names | {"shelf"}
    agent._context_engine_tool_names = {"shelf"}
    agent.context_compressor.handle_tool_call = broken

    assert agent.chat("Look") == "All done."
    assert "no such shelf" in world.told("tool")[0]
    assert [e.status for e in world.so.runs.list()[0].steps if e.tool][:2] == ["failed", "done"]


def case_the_tools_that_the_agent_runs_itself_are_gated(world):
    """They do not go through the registry, and have missed Hermes's own hooks before."""
    (policy := world.folder / "own.yaml").write_text("default: deny")
    world.so.policy.apply(policy, by="ana")
    own = ["todo", "memory", "session_search", "clarify", "delegate_task"]
    agent = Driver(world).plain("support", ["shop"])
    hermes.gate(world.so, agent, "support")
    agent.valid_tool_names = agent.valid_tool_names | set(own)
    args = {"clarify": {"question": "Why?"}, "memory": {"target": "memory"}}
    world.script = {"Look": [[call(name, **args.get(name, {})) for name in own], "All done."]}

    agent.chat("Look")

    assert [told.split(".")[0] for told in world.told("tool")] == [
        f"The policy denies {name}" for name in own
    ]
