"""Pause runs with a release, and keep all that it stored, for `test_released.py` to resume.

In a checkout of the release, with a Python that has that release and the framework installed:

    PYTHONPATH=$PWD/tests python THIS_FILE FORMAT FRAMEWORK
"""

import gzip
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from signoff import Signoff

from conformance.app import LARGE, App, call
from conformance.frameworks import FRAMEWORKS
from conformance.host import Host
from conformance.world import lines

FOLDER, FOLDER_AS_NAME = "{folder}", "{folder-as-name}"
POLICY = """
rules:
  - {tools: [refund], when: args.amount > 100, action: review, timeout: 3650d}
  - {tools: [final_answer], when: "result == 'We promise gold.'", action: verify, timeout: 3650d}
"""
SCRIPT = {
    "Hello": ["Welcome."],
    "Refund A1": [[call("refund", order="B2", amount=5), LARGE], "All done."],
    "Promise": [[call("lookup", order="A1")], "We promise gold."],
    "Ask billing": [[call("billing", request="Pay back")], "Billing has paid."],
    "Pay back": [[call("refund", order="C3", amount=7)], [LARGE], "Paid back."],
    "Thanks": ["Goodbye."],
}
TURNS = {"approval": ["Hello", "Refund A1"], "answer": ["Promise"], "sub-agent": ["Ask billing"]}


def stored(folder, home):
    """The text of each file that a resume may need, with databases as SQL."""
    files = {}
    for path in sorted(folder.glob("*.db")):
        with closing(sqlite3.connect(path)) as database:
            files[path.name] = "\n".join(database.iterdump())
    for path in sorted(home.glob(".claude/projects/*/*.jsonl")):
        files[f"~/{path.relative_to(home).as_posix()}"] = talk(lines(path))
    return files


def talk(session):
    """A session of Claude's, without the entries that describe the machine and the CLI."""
    kept, parents = [], {}
    for entry in session:
        if parent := entry.get("parentUuid"):
            entry["parentUuid"] = parents.get(parent, parent)
        kind = entry.get("attachment", entry)["type"]
        if kind in ("user", "assistant", "call-started") or kind.startswith("hook_"):
            kept.append(json.dumps(entry, separators=(",", ":")) + "\n")
        else:
            parents[entry.get("uuid")] = entry.get("parentUuid")
    return "".join(kept)


def as_name(folder):
    """As the Claude Agent SDK names the folder of a working directory's sessions."""
    return "".join(each if each.isalnum() else "-" for each in str(folder))


def main(release, name):
    [framework] = [each for each in FRAMEWORKS if each.name == name]
    host, folder = Host(name), Path(tempfile.mkdtemp())
    os.chdir(folder)  # The audit chain has the policy's path.
    (policy := Path("policy.yaml")).write_text(POLICY)
    with Signoff(url := f"sqlite:///{folder / 'signoff.db'}", policy=policy) as so:
        app = App(framework, host, so, url, folder)
        app.open(SCRIPT)
        for conversation, prompts in TURNS.items():
            assert [app.start(prompt, conversation) for prompt in prompts][-1] is None
        assert len(so.reviews.list()) == len(TURNS)
    home = Path(host._home.name)
    text = json.dumps(stored(folder, home)).replace(str(folder), FOLDER).replace(str(home), "~")
    host.close()
    assert f"VALUES('{release}')" in text, "The agent's process ran another release."
    kept = gzip.compress(text.replace(as_name(folder), FOLDER_AS_NAME).encode(), mtime=0)
    Path(__file__).with_name(f"{release}-{name}.json.gz").write_bytes(kept)


if __name__ == "__main__":
    main(*sys.argv[1:])
