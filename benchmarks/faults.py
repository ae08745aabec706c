"""A test of the guarantees while things fail.

Two servers and three workers share one store, on loopback. Four reviewers race through both
servers to approve, edit or reject every call. They ask to retry an interrupted call that shows no
effect. A quarter of the calls come from chats whose turns overlap (`faults_chats.py`). Meanwhile:

- processes are killed and frozen, and one gets a clock that is a minute wrong;
- one program forks while a thread uses the store, and another stalls while it stores a result;
- PostgreSQL crashes and loses its connections, or SQLite's disk fills up.

At the end, the store is compared with a ledger that the tool wrote and with the reviewers' own
notes. The seed fixes the order of the faults and each reviewer's answers, but not the timing.
"""

import itertools
import os
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random

import common
import httpx2
from faults_chats import Customers
from faults_cluster import Cluster
from sqlalchemy import bindparam, text

from signoff import Unavailable

REVIEWERS = ("r1", "r2", "r3", "r4")
OPEN_AT_ONCE = 50


class Trial:
    def __init__(self, cluster, app, options):
        self.cluster, self.app, self.so, self.seed = cluster, app, app.so, options.seed
        self.calls, self.names, self.customers = options.calls, [], Customers(self)
        self.faults = [each for each in cluster.faults if options.only in each.__name__]
        self.until = time.monotonic() + 60 * (options.minutes or max(30, options.calls / 200))
        self.sent, self.injected = [], Counter()
        self.all_started, self.over = threading.Event(), threading.Event()

    def run(self):
        tokens = {name: self.cluster.token(name) for name in REVIEWERS}
        self.cluster.start(self.app.LEASE)
        with ThreadPoolExecutor(8) as pool:
            try:
                tasks = [pool.submit(self.review, *each) for each in tokens.items()]
                tasks.append(faults := pool.submit(self.inject_faults))
                self.start_runs()
                self.all_started.set()
                faults.result()  # A fault may still be starting runs of its own.
                self.wait_for(lambda: not self.unfinished())
            finally:
                self.all_started.set()
                self.over.set()
        for task in tasks:
            task.result()

    def wait_for(self, condition):
        while time.monotonic() < self.until:
            with suppress(Unavailable):
                if answer := condition():
                    return answer
            time.sleep(0.2)
        return None

    def runs_that_are(self, *statuses):
        """Their ids. `runs.list` would load every step too, which would slow the whole test."""
        query = text("SELECT id FROM signoff_runs WHERE status IN :statuses").bindparams(
            bindparam("statuses", statuses, expanding=True)
        )
        return self.so._backend.peek(lambda tx: set(tx.reader.scalars(query)))

    def unfinished(self):
        return self.runs_that_are("running", "paused", "held", "failed")

    def start_runs(self):
        """Start enough runs for the calls, and more until every fault has been injected."""
        for number in itertools.count():
            asked = number * self.app.CALLS_IN_A_RUN
            enough = asked >= self.calls and len(self.injected) == len(self.faults)
            if enough or time.monotonic() > self.until:
                return
            if number and number % 1000 == 0:
                print(f"{asked:,} calls so far", file=sys.stderr)
            if number % 5 == 0:
                self.wait_for(lambda: len(self.unfinished()) < OPEN_AT_ONCE)
            if (kind := number % (len(self.app.KINDS) + 1)) == len(self.app.KINDS):
                self.names += self.customers.chat(f"chat-{number}")
                continue
            name, start = f"run-{number}", self.app.KINDS[kind].start
            if self.wait_for(lambda start=start, name=name: start(name, id=name)):
                self.names.append(name)

    def inject_faults(self):
        random, faults = Random(self.seed), self.faults
        self.wait_for(self.cluster.lines)
        while faults:
            for fault in random.sample(faults, len(faults)):
                if self.all_started.wait(random.uniform(0.5, 3)):
                    return
                fault(random)
                self.cluster.supervise()
                self.injected[fault.__name__.replace("_", " ")] += 1

    def review(self, name, token):
        random = Random(f"{self.seed}{name}")
        with httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=3) as http:
            while not self.over.wait(0.05):
                api = f"{random.choice(self.cluster.servers)}/api/v1/reviews"
                with suppress(httpx2.HTTPError):
                    queue = http.get(api, params={"limit": 12}).raise_for_status().json()["items"]
                    for review in random.sample(queue, min(len(queue), 6)):
                        self.decide(http, f"{api}/{review['id']}", name, review)

    def decide(self, http, address, name, review):
        args, body = review["args"], {"digest": review["digest"]}
        choice = Random(f"{self.seed}{name}{args['invoice']}").random()
        if review["kind"] == "outcome":
            paid = any(line["invoice"] == args["invoice"] for line in self.cluster.lines())
            action, body = ("respond", body | {"result": "Paid."}) if paid else ("retry", body)
        elif choice < 0.15 and review["tool"] == "pay":  # A customer has confirmed the others.
            action, args = "approve", args | {"amount": REVIEWERS.index(name) + 1}
            body["args"] = args
        else:
            action = "reject" if choice > 0.9 else "approve"
        note = args | {"id": review["id"], "kind": review["kind"], "by": name, "action": action}
        self.sent.append(note := note | {"at": time.monotonic(), "status": None})
        note["status"] = http.post(f"{address}/{action}", json=body).status_code

    def violations(self):
        """Each kind of violation, with the cases of it that were found."""
        starts, sent = defaultdict(list), defaultdict(list)
        for line in self.cluster.lines():
            starts[line["invoice"]].append(line)
        for note in self.sent:
            sent[note["invoice"]].append(note)
        acknowledged = [note for note in self.sent if note["status"] == 200]
        winners = Counter(id for id, _ in {(note["id"], note["by"]) for note in acknowledged})
        in_doubt = {note["invoice"] for note in self.sent if note["kind"] == "outcome"}
        approved = {note["invoice"] for note in acknowledged if note["action"] == "approve"}
        finished = self.runs_that_are("finished")
        return self.customers.violations(starts, sent, in_doubt) | {
            "calls started twice": [id for id, lines in starts.items() if len(lines) > 1],
            "calls started without approval, or with other arguments": [
                (lines[0], sent[id])
                for id, lines in starts.items()
                if not is_approved(lines[0], sent[id])
            ],
            "approved calls that neither started nor went to a person": sorted(
                approved - starts.keys() - in_doubt - self.customers.withdrawn()
            ),
            "acknowledged decisions lost": [
                note for note in acknowledged if not self.is_stored(note)
            ],
            "reviews with two winners": [id for id, count in winners.items() if count > 1],
            "runs not finished": [
                self.describe(run)
                for name in self.names + self.cluster.guest_runs
                if name not in finished and (run := self.so.runs.get(name)).status != "finished"
            ],
            "reads that waited for a stalled sender": self.cluster.blocked_reads,
            "problems in the audit trail": self.so.audit.verify().problems,
            "processes that crashed": self.cluster.supervise(),
        }

    def describe(self, run):
        events = self.so.audit.events(run=run.id, limit=1000)[-12:]
        return run.id, run.status, run.error, [f"{each.at:%X.%f} {each.type}" for each in events]

    def is_stored(self, note):
        decisions = self.so.reviews.get(note["id"]).decisions
        return any((each.by, each.action) == (note["by"], note["action"]) for each in decisions)

    def takeover(self):
        """How many leases pass between a worker's death and another worker resuming its run."""

        def lingering():
            return [line for line in self.cluster.lines() if "lingers" in line]

        self.until = time.monotonic() + 60
        [review] = self.so.reviews.list(run=self.app.lingering.start().id)
        self.so.reviews.approve(review.id, by="r1")
        [first] = self.wait_for(lingering)
        died = time.monotonic()
        self.cluster.kill(first["pid"])
        later = self.wait_for(lambda: lingering()[1:])
        return (later[0]["at"] - died) / self.app.LEASE if later else float("inf")


def is_approved(start, notes):
    """Whether a reviewer sent an approval of these arguments before the call started.

    It must be the winning reviewer's, if a winner is known, and must not have been refused. A
    request that got no response counts, because it may have taken effect.
    """
    notes = [note for note in notes if note["kind"] == "approval"]
    winners = {note["by"] for note in notes if note["status"] == 200}
    return any(
        (note["action"], note["amount"]) == ("approve", start["amount"])
        and note["at"] < start["at"]
        and not 400 <= (note["status"] or 500) < 500
        for note in notes
        if note["by"] in winners or not winners
    )


def main():
    parser = common.parser(__doc__, stores=())
    parser.add_argument("store", choices=common.STORES)
    parser.add_argument("--calls", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, help="When to give up. It depends on --calls.")
    parser.add_argument(
        "--only", default="", help="Only faults whose names contain this, as in: kill"
    )
    parser.add_argument("--no-claim", action="store_true", help="Show that the check can fail.")
    parser.add_argument("--keep", type=Path, help="A new folder for the ledger and the logs.")
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="signoff-faults-") as temporary:
        (folder := (options.keep or Path(temporary)).absolute()).mkdir(exist_ok=not options.keep)
        with Cluster(options.store, folder, options.calls) as cluster:
            os.environ.update(SIGNOFF_URL=cluster.url, FAULTS_LEDGER=str(cluster.ledger))
            os.environ["FAULTS_NO_CLAIM"] = "1" * options.no_claim
            import faults_app

            with faults_app.so:
                (trial := Trial(cluster, faults_app, options)).run()
                report(trial, time.monotonic() - began)
    common.finish()


def report(trial, seconds):
    print("Faults:", ", ".join(f"{name} {count}" for name, count in sorted(trial.injected.items())))
    asked = Counter(kind for _, kind in {(note["id"], note["kind"]) for note in trial.sent})
    customers = [note for notes in trial.customers.sent.values() for note in notes]
    gated = {note["id"] for note in trial.sent if note["kind"] == "approval"}
    common.report("gated calls", len(gated | {n["id"] for n in customers}), at_least=trial.calls)
    common.report("turns begun while an earlier one waited", trial.customers.overlaps, at_least=1)
    verbs = {"approve": "confirmed", "reject": "declined", "withdraw": "withdrew"}
    for action, what in verbs.items():
        done = sum(note["action"] == action and bool(note["done"]) for note in customers)
        common.report(f"calls that a customer {what}", done)
    common.report("calls started", len(trial.cluster.lines()))
    common.report("calls cut off, and put to a person", asked["outcome"])
    retries = Counter(note["status"] for note in trial.sent if note["action"] == "retry")
    common.report("requests to retry that were accepted", retries[200])
    common.report("requests to retry that were refused", retries[409])
    common.report("senders that stalled", trial.cluster.stalls)
    common.report("decisions that lost a race", sum(n["status"] == 409 for n in trial.sent))
    common.report("took", seconds, "s")
    for what, found in trial.violations().items():
        common.report(what, len(found), at_most=0)
        if found:
            print("  such as", found[:3], file=sys.stderr)
    common.report("a dead worker's run is taken over in", trial.takeover(), "leases", at_most=2)


if __name__ == "__main__":
    main()
