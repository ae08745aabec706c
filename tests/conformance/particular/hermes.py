import importlib
import os
from concurrent.futures import ThreadPoolExecutor

from hermes_cli.plugins import get_plugin_manager

from signoff.adapters import hermes

from conformance.app import LARGE, REFUND, REFUNDED, call
from conformance.drivers.hermes import Driver
from support import eventually


def as_a_plugin(world, url):
    """With nothing but the line in Hermes's settings that `hermes plugins enable` writes."""
    driver, os.environ["SIGNOFF_URL"] = Driver(world), url
    os.environ["HERMES_HOME"] = str(world.folder)
    settings = "model: {context_length: 100000}\nplugins: {enabled: [signoff]}\n"
    (world.folder / "config.yaml").write_text(settings)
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
