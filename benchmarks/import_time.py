"""How long `import signoff` takes, against importing LangChain's `create_agent`.

Each import is timed inside a new interpreter, so that Python's own start is left out. The two take
turns, after one round that warms the caches, and the figure is the ratio of their medians. What a
program pays for next is timed too: opening a store, which loads SQLAlchemy and the operations, or
making a client of a server, which loads neither and sends no request.
"""

import subprocess
import sys
from statistics import median

import common

TIMED = "import time; began = time.perf_counter(); {}; print(time.perf_counter() - began)"
OURS, PEER = "import signoff", "from langchain.agents import create_agent"
CLIENT = f"{OURS}; signoff.Signoff('https://signoff.example.com', token='unused')"


def milliseconds(statement):
    return 1000 * float(subprocess.check_output([sys.executable, "-c", TIMED.format(statement)]))


def main():
    parser = common.parser(__doc__, stores=None)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = parser.parse_args().rounds
    with common.store("sqlite") as url:
        statements = [OURS, PEER, f"{OURS}; signoff.Signoff({url!r})", CLIENT]
        _, *timings = ([milliseconds(each) for each in statements] for _ in range(rounds + 1))
    ours, peer, opened, client = map(median, zip(*timings, strict=True))
    common.report(OURS, ours, "ms")
    common.report(f"{OURS} and open a store", opened, "ms")
    common.report(f"{OURS} and make a client of a server", client, "ms")
    common.report(PEER, peer, "ms")
    common.report("Signoff's import as a share of LangChain's", ours / peer, at_most=1 / 3)
    common.finish()


if __name__ == "__main__":
    main()
