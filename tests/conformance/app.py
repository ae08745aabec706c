"""An application with a gated agent, as a test sees it from outside."""

from conformance.world import lines, told
from support import eventually

POLICY = """
rules:
  - name: large-refund
    tools: [refund]
    when: args.amount > 100
    action: review
"""


def call(tool, id=None, **args):
    return {"tool": tool, "args": args} | ({"id": id} if id else {})


LARGE = call("refund", order="A1", amount=250)
REFUND = {"Refund A1": [[LARGE], "All done."]}
REFUNDED = ("refund", "A1", 250)
LOOKUP = call("lookup", order="A1")
NEWS = REFUND | {"Any news": ["Not yet."], "Thanks": ["Goodbye."]}


def forgets(review_id):
    return {"Forget it": [[call("withdraw_call", review_id=review_id)], "Dropped."]}


def text(events):
    return "".join(each.text for each in events if each.type == "text")


def ending(events):
    return events[-1].result


def shows(feature):
    """Name the row of the table in docs/frameworks.md that a test stands for."""

    def mark(test):
        test.feature = feature
        return test

    return mark


def paused(app, script=REFUND, **options):
    app.open(script, **options)
    assert app.start("Refund A1") is None
    [review] = app.pending()
    assert app.started == []
    return review


class App:
    """`start` and `resume` return the final answer, or None once the agent waits for a person.

    In a framework that has no pause, the agent's process blocks, and `resume` looks in on it.
    """

    def __init__(self, framework, host, so, url, folder):
        self.framework, self.so, self.folder = framework, so, folder
        self._host, self._settings, self._forks = host, {"url": url, "folder": str(folder)}, []
        self.process = None

    def open(self, script, *, new_process=False, store=None, asks=False, **options):
        """`store` overrides how the agent opens the store. `options` are the adapter's.

        With `asks`, the agent has a tool `clarify(question)`.
        """
        may_pause = {name: {"idempotent": True} for name in ["billing", *["clarify"] * asks]}
        options = {"tools": may_pause} | options
        self._settings |= {"script": script, "options": options, "asks": asks} | (store or {})
        if new_process:
            self.process = self.another_process()
        else:
            self.process = self._host.shared()
            self.process.ask("open", self._settings)

    def another_process(self):
        self._forks.append(process := self._host.fork())
        process.ask("open", self._settings)
        return process

    def start(self, text, conversation="chat-1", how="start"):
        self.process.send(how, text, conversation)
        return self.settle()

    def say(self, text, reads=None, **about):
        """The events of a turn that the customer, Uma, begins in a chat."""
        about = {"conversation": "chat-1", "requested_by": "uma"} | about
        return self.process.ask("chat", text, about, reads)

    def follow(self, run_id):
        """The events of a turn that is resumed."""
        return self.process.ask("chat", None, {"id": run_id})

    def resume(self):
        if not self.process.busy:
            self.process.send("resume", self.run.id)
        return self.settle()

    def settle(self):
        if self.framework.waits:
            eventually(lambda: self.process.has_replied() or self.so.reviews.list())
            if not self.process.has_replied():
                return None
        return self.process.receive()

    @property
    def run(self):
        """The latest turn."""
        return [run for run in self.so.runs.list() if run.parent_id is None][-1]

    def pending(self, count=1):
        eventually(lambda: len(self.so.reviews.list()) >= count or not self.process.busy)
        reviews = self.so.reviews.list()
        assert len(reviews) == count
        return reviews

    @property
    def started(self):
        """Each start of a tool, as the tool itself noted it."""
        return [tuple(each) for each in lines(self.folder / "started.jsonl")]

    @property
    def shown(self):
        """All that a stream gave its reader."""
        return lines(self.folder / "shown.jsonl")

    @property
    def pieces(self):
        return [piece for _, piece in self.shown if piece]

    def told(self, role=None, agent="support"):
        return told(self.folder, role, agent)

    @property
    def offered(self):
        """The names of the tools that the model had when it was last asked."""
        return lines(self.folder / "seen.jsonl")[-1]["tools"]

    def close(self):
        for process in self._forks:
            process.kill()
