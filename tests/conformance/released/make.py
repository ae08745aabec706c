"""Pause runs with a release, and keep all that it stored, for `test_released.py` to resume.

In a checkout of the release, with a Python that has that release and the framework installed:

    PYTHONPATH=$PWD/tests python THIS_FILE FORMAT FRAMEWORK sqlite|postgres
"""

import gzip
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from signoff import Signoff

from conformance.app import LARGE, App, call
from conformance.frameworks import FRAMEWORKS
from conformance.host import Host
from conformance.world import lines
from support import eventually
from support.postgres import Postgres, find_programs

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
    "Refund later": [[LARGE], "It is pending."],
    "Try again": [[LARGE], "All done."],
    "Thanks": ["Goodbye."],
}
TURNS = {"approval": ["Hello", "Refund A1"], "answer": ["Promise"], "sub-agent": ["Ask billing"]}
WAITING = ("autogen", "crewai", "hermes")
"""The release could not pause these. Their calls waited in place, or were left pending."""
DUMP = "signoff.sql"
"""The name under which a PostgreSQL store is kept."""


def path_of(release, name, backend):
    suffix = "" if backend == "sqlite" else f"-{backend}"
    return Path(__file__).with_name(f"{release}-{name}{suffix}.json.gz")


def stored(folder, home):
    """The text of each file that a resume may need, with databases as SQL."""
    files = {}
    for path in sorted(folder.glob("*.db")):
        with closing(sqlite3.connect(path)) as database:
            files[path.name] = "\n".join(database.iterdump())
    if (folder / DUMP).exists():
        files[DUMP] = (folder / DUMP).read_text()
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


@contextmanager
def new_store(backend, folder):
    if backend == "sqlite":
        yield f"sqlite:///{folder / 'signoff.db'}"
        return
    with Postgres(programs := find_programs()) as server:
        yield (url := server.create("released"))
        command = [programs / "pg_dump", "--inserts", "--no-owner", url]
        dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (folder / DUMP).write_text(re.sub(r"^(--.*|\\.*|SET .*|)\n", "", dump, flags=re.MULTILINE))


def pause_each(app):
    app.open(SCRIPT)
    for conversation, prompts in TURNS.items():
        assert [app.start(prompt, conversation) for prompt in prompts][-1] is None


def kill_each_as_it_waits(app):
    """Not a sub-agent's call, since a new process gives a waiting sub-agent a new run."""

    def statuses():
        return sorted(step.status for step in app.run.steps if step.tool)

    for prompt in ("Refund A1", "Promise"):
        app.open(SCRIPT, new_process=True)
        app.process.send("start", prompt, prompt)
        eventually(lambda prompt=prompt: prompt in str(app.so.runs.list()))
        eventually(lambda: statuses() == ["done", "waiting"] and app.run.status == "paused")
        app.process.kill()
    app.open(SCRIPT, new_process=True, wait=False)
    assert app.process.ask("start", "Refund later", "pending") == "It is pending."
    app.process.kill()


def main(release, name, backend):
    [framework] = [each for each in FRAMEWORKS if each.name == name]
    host, folder = Host(name), Path(tempfile.mkdtemp())
    os.chdir(folder)  # The audit chain has the policy's path.
    (policy := Path("policy.yaml")).write_text(POLICY)
    with new_store(backend, folder) as url, Signoff(url, policy=policy) as so:
        app = App(framework, host, so, url, folder)
        (kill_each_as_it_waits if name in WAITING else pause_each)(app)
        assert len(so.reviews.list()) == 3
    home = Path(host._home.name)
    text = json.dumps(stored(folder, home)).replace(str(folder), FOLDER).replace(str(home), "~")
    host.close()
    assert re.search(rf"VALUES ?\('{release}'\)", text), "The agent's process ran another release."
    kept = gzip.compress(text.replace(as_name(folder), FOLDER_AS_NAME).encode(), mtime=0)
    with path_of(release, name, backend).open("xb") as file:
        file.write(kept)


if __name__ == "__main__":
    main(*sys.argv[1:])
