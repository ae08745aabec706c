"""An agent that reports what its run began with, in whichever process."""

import json

from signoff import Signoff
from signoff.testing import ScriptedModel

from support import internals


def teller(so):
    """Its answer is what its tool saw, and then all that its model was sent."""

    @so.tool(review=True)
    def balance() -> str:
        run = so.current_run()
        run.context["account"] = "changed"
        return f"{run.requested_by.upper()} has {run.context['account'].upper()}"

    def model(messages, tools):
        if messages[-1]["role"] != "tool":
            return ScriptedModel(("balance", {}))([], tools)
        return {"content": json.dumps([messages[-1]["content"], messages, tools])}

    def instructions(run):
        return f"Speak {run.context['language']}."

    return so.agent("teller", model=model, tools=[balance], instructions=instructions)


def resume(url):
    with Signoff(url) as so:
        return teller(so).resume("t").output


def work(url):
    with Signoff(url) as so:
        teller(so)
        internals.worker(so).run()
