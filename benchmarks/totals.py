"""Whether a call costs more as its run or conversation grows, under a rule on the earlier calls.

Two stores get one conversation each, of 200 calls and of 2,000. They then take turns to make more
calls, and a figure is the median time of the long one's calls against the short one's. A
conversation is one run, or turns of ten calls, or a run for every call as in the MCP proxy.
"""

import itertools
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import common

from signoff import Signoff

TOTAL = "conversation.total.amount > 1000000"
SUM = "sum(conversation.calls.filter(c, c.tool == 'pay').map(c, c.args.amount)) > 1000000"
REPEAT = "conversation.calls.exists(c, c.tool == tool && c.args.order == args.order)"
CASES = [
    ("a total, one run", TOTAL, None),
    ("a sum over the calls, one run", SUM, None),
    ("a search of the calls, one run", REPEAT, None),
    ("a total, turns of ten calls", TOTAL, 10),
    ("a total, a run for every call", TOTAL, 1),
]


def pay(order: int, amount: float) -> str:
    return "Paid."


def call_times(so, conversation, calls_in_a_run):
    """Makes a call whenever it is advanced, and yields the milliseconds that it took."""
    tool = so.tool(pay)
    for order in itertools.count():
        run = f"{conversation}-{order // calls_in_a_run if calls_in_a_run else 0}"
        began = time.perf_counter()
        args = {"order": order, "amount": 2.5}
        call = so.calls.request(tool, args, run=run, conversation=conversation)
        so.calls.complete(so.calls.claim(call), "Paid.").outcome()
        yield (time.perf_counter() - began) * 1000


def measure(kind, when, calls_in_a_run, short):
    with ExitStack() as stack:
        policy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "policy.yaml")
        policy.write_text(f'rules: [{{action: review, when: "{when}"}}]')
        conversations = []
        for length in (short, 10 * short):
            url = stack.enter_context(common.store(kind))
            so = stack.enter_context(Signoff(url, policy=policy))
            conversations.append(call_times(so, f"c{length}", calls_in_a_run))
            list(itertools.islice(conversations[-1], length))
        turns = list(itertools.islice(zip(*conversations, strict=True), 60))
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--calls", type=int, default=200, help="in the short conversation")
    options = parser.parse_args()
    for kind, (name, when, calls_in_a_run) in itertools.product(options.stores, CASES):
        early, late = measure(kind, when, calls_in_a_run, options.calls)
        common.report(f"{kind}, {name}: call {options.calls:,}", early, "ms")
        what = f"{kind}, {name}: call {10 * options.calls:,} against call {options.calls:,}"
        common.report(what, late / early, "times", at_most=1.5)
    common.finish()


if __name__ == "__main__":
    main()
