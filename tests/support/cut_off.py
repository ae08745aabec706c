"""Calls whose outcome a person must give."""

from signoff import Signoff

from support.processes import stop_at

RECEIPT = {
    "type": "object",
    "properties": {"id": {"type": "string"}, "cents": {"type": "integer", "minimum": 1}},
    "required": ["id", "cents"],
}


def request(so, returns=None, run="renewal"):
    options = {"returns": returns, "title": "Charge a card"}
    args = {"customer": "C-3391", "amount": 49}
    return so.calls.request("charge_card", args, run=run, agent="billing", options=options)


def interrupted(so, returns=None, run="renewal"):
    return so.calls.fail(
        so.calls.claim(request(so, returns, run)), "a timeout", unknown=True
    ).review


def silent(url, spawn, clock):
    """A process that has started a call, and lives on past its claim."""
    process = spawn(_start, url)
    process.wait_at("the call")
    clock.advance("1m")
    return process


def _start(url):
    with Signoff(url) as so:
        so.calls.claim(request(so))
        stop_at("the call")
