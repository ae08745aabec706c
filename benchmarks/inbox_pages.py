"""How long the queue, a review's page with its advice, and the dashboard take on a large store.

`signoff serve` answers one client on loopback. The store is filled by copying a few real runs, with
their steps and events, under new ids. Each page is timed first with the pending reviews alone, and
again once finished ones have brought the total to `--reviews`: the ratio is what history costs.
A reviewer asks, since their pages must also work out what they may see.
"""

import random
import tempfile
import time
from pathlib import Path

from common import finish, parser, percentile, report, server, store
from filling import copy

from signoff import Signoff
from signoff._accounts import sessions, users

from support.scene import POLICY, Shop
from support.server import OPERATOR


def long_talk(shop):
    def work(run):
        for turn in range(12):
            run.say("user", "My order has not come, and I have asked twice already. " * 4)
            shop.find_order(f"A-10{turn:02}")
            run.say("assistant", "I have looked it up, and here is what I can offer you. " * 8)
        shop.refund("A-1011", 389.0)

    return shop.enter("long", work)


def sign_in(so, client, name, role):
    so._backend.write(users.add, name, OPERATOR, role=role, groups=(), email=None)
    client.get("/enter", params={"secret": so._backend.write(sessions.make_sign_in_link, name)})


def timed(client, paths, rounds):
    samples = []
    for path in random.Random(1).choices(paths, k=rounds + 5):
        began = time.perf_counter()
        client.get(path).raise_for_status()
        samples.append((time.perf_counter() - began) * 1000)
    return samples[5:]


def measure(kind, url, policy, options):
    with Signoff(url, policy=policy) as so, server(url) as (_, client):
        shop = Shop(so)
        sign_in(so, client, "bo", "reviewer")
        waiting = [shop.approval(), shop.approval("large", 1840.0), shop.email(), shop.purchase()]
        copy(url, [each.run_id for each in waiting], options.pending // len(waiting) - 1)
        done = shop.approval("done")
        so.reviews.approve(done.id, by="bo")
        shop.approval("done")
        pending = so.reviews.list(limit=1000)
        pages = {
            "the queue": ["/", "/?scope=groups", "/?scope=all"],
            "a review": [f"/reviews/{review.id}" for review in pending],
            "a review after 36 steps": [f"/reviews/{long_talk(shop).id}"],
            "the closed reviews": ["/?scope=closed"],
        }
        before = {name: timed(client, paths, options.rounds) for name, paths in pages.items()}
        copy(url, ["done"], options.reviews - options.pending)
        for place in range(5):  # So that there is something to learn from, and advice to show.
            so.reviews.reject(shop.approval(f"wrong-{place}", 900.0).id, by="bo")
        so.policy.learn(by="bo")
        print(f"{kind}: {options.reviews:,} reviews, of which {options.pending:,} are pending")
        for name, paths in pages.items():
            samples = timed(client, paths, options.rounds)
            report(f"{kind}, {name}, p95", percentile(samples, 0.95), "ms", at_most=100)
            ratio = percentile(samples, 0.5) / percentile(before[name], 0.5)
            report(f"{kind}, {name}, median against no history", ratio, "times")
        sign_in(so, client, "eve", "auditor")
        for by in ("tool", "rule", "reviewer", "context.region"):
            samples = timed(client, [f"/dashboard?by={by}"], 5)
            report(f"{kind}, the dashboard by {by}, slowest of 5", max(samples), "ms", at_most=1000)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--reviews", type=int, default=100_000)
    arguments.add_argument("--pending", type=int, default=2000)
    arguments.add_argument("--rounds", type=int, default=100)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        policy = Path(folder, "policy.yaml")
        policy.write_text(POLICY)
        for kind in options.stores:
            with store(kind) as url:
                measure(kind, url, policy, options)
    finish()


if __name__ == "__main__":
    main()
