"""The stock clients in `browser.mjs`, as a test uses them."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from support import eventually

FOLDER = Path(__file__).parent


@contextmanager
def node(program):
    """Gives a function that sends a command, and returns its answer."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([program, FOLDER / "browser.mjs"], **pipes) as process:

        def send(command, **given):
            print(json.dumps({"command": command, **given}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        try:
            yield send
        finally:
            process.kill()


class Tab:
    """One open chat. An action returns what the tab shows once the reply has ended."""

    def __init__(self, send, protocol, url, conversation, user):
        self._send = send
        about = {"url": url, "conversation": conversation, "headers": {"x-user": user}}
        self._tab = send("open", protocol=protocol, **about)

    def begin(self, command, **given):
        self._send(command, tab=self._tab, **given)

    def do(self, command, **given):
        self.begin(command, **given)
        return self.settled()

    def say(self, text):
        return self.do("say", text=text)

    def answer(self, approved, **more):
        """Answer the one confirmation that is open."""
        [id] = self.view().asks
        return self.do("answer", answers=[{"id": id, "approved": approved, **more}])

    def view(self):
        view = SimpleNamespace(**self._send("view", tab=self._tab))
        view.calls = [SimpleNamespace(**call) for call in view.calls]
        view.asks = [call.asks for call in view.calls if call.asks]
        view.texts = [text for _, text in view.said]
        return view

    def until(self, check):
        def shown():
            view = self.view()
            assert not view.errors
            return check(view) and view

        return eventually(shown, 40)

    def settled(self):
        return self.until(lambda view: not view.busy)
