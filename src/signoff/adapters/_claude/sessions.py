"""Reads and rewrites the SDK's sessions, so that a turn can resume at the calls of any reply.

The CLI can resume only one call of a reply, and has no other way to be given the results of the
rest. So the session is cut after the reply, and gets the known results and a marker on the next
call. If a later CLI ignored that marker, the call would not run.
"""

import asyncio
import json
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, project_key_for_directory
from pydantic import TypeAdapter

from signoff import Invalid
from signoff._executor.modes import in_thread
from signoff.adapters._claude.options import config_folder
from signoff.adapters._claude.state import State, ToolUse
from signoff.adapters._values import Args

Entry = dict[str, Any]

_STATE = TypeAdapter(State)
_COMMON = ("cwd", "version", "timestamp", "isSidechain", "userType")
_OF_ONE_PROCESS = ("last-prompt", "call-started", "queue-operation", "cost-state", "api-request")
_STOPS = ("hook_deferred_tool", "hook_stopped_continuation")
_FLUSH = 60


class Sessions:
    def __init__(self, options: ClaudeAgentOptions) -> None:
        self._options, self._folder = options, Path()
        self.entries: list[Entry] = []
        """The entries of the session that was last read or written."""
        self._flushed: dict[str, int] = {}
        self._written: set[str | None] = set()

    async def load(self, saved: Any) -> State:
        """Load a saved state, and read its session."""
        state = _STATE.validate_python(saved or {})
        await self.read(state.session)
        if saved and "open" in saved:
            self._find_calls(state, saved["open"], saved["deferred"])
        known = {each.get("uuid") for each in self.entries}
        if not known.issuperset(filter(None, [*state.reply, state.at])):
            raise Invalid(
                f"The Claude Agent SDK's session {state.session} is missing or incomplete. Resume "
                "where its file is, or give the options a `session_store`."
            )
        for call in state.calls:  # After a crash, a result may not have been written.
            call.done = call.done and bool(self.result(state, call))
        return state

    async def read(self, session: str | None) -> None:
        store, self.entries = self._options.session_store, []
        if session and store:
            stored: Any = await store.load(self._key(session))
            self.entries = list(stored or ())
        if session and not self.entries:
            await in_thread(self._read_file, session)

    @property
    def last(self) -> str | None:
        return next((e["uuid"] for e in reversed(self.entries) if "parentUuid" in e), None)

    @property
    def cost(self) -> float:
        """The session's total cost so far, which the CLI adds to."""
        return float(next((each["totalCostUSD"] for each in self._costs()), 0))

    def result(self, state: State, call: ToolUse) -> Entry | None:
        found = (block for e in self._results(state, call) for block in _blocks(e, "tool_result"))
        return call.told or next(found, None)

    async def leave_out_later(self, state: State) -> None:
        """If the session has grown since the save, continue in a copy without the new part."""
        if state.at and state.at != self.last:
            end = [each.get("uuid") for each in self.entries].index(state.at)
            await self._write(state, self.entries[: end + 1], in_place=False)

    async def rebuild(
        self, state: State, in_place: bool, marked: tuple[ToolUse, str, Args] | None = None
    ) -> None:
        """End the session with the reply and its results. The CLI makes the `marked` call next.

        It uses the tool and the arguments in `marked`. The next rebuild restores the model's own.
        """
        made = {each.id: {"name": each.tool, "input": each.args} for each in state.calls}
        reply = [each for each in self.entries if each.get("uuid") in state.reply]
        call, tail = marked and marked[0], []
        for each in state.calls:
            if each is not call:
                tail += self._results(state, each) if not each.told else [_result(each)]
        if marked:
            made[marked[0].id] = {"name": marked[1], "input": marked[2]}
            tail.append(_mark(*marked, state.mode))
        entries = self.entries[: self.entries.index(reply[0])]
        parent, common = reply[0]["parentUuid"], {n: reply[0][n] for n in _COMMON if n in reply[0]}
        for entry in [*(_with_calls(each, made) for each in reply), *tail]:
            entries.append(common | {"uuid": str(uuid.uuid4())} | entry | {"parentUuid": parent})
            parent = entries[-1]["uuid"]
        await self._write(state, entries, in_place)

    async def wait_for(self, path: str, entry: str) -> None:
        """Wait for the CLI to write an entry, so that a call's reply would survive a crash."""
        until = time.monotonic() + _FLUSH
        while not await in_thread(self._has, path, entry):
            if time.monotonic() > until:
                raise Invalid(f"The CLI does not write its session to {path}, so no call can run.")
            await asyncio.sleep(0.02)

    def _has(self, path: str, entry: str) -> bool:
        with suppress(FileNotFoundError), Path(path).open("rb") as file:
            start = file.seek(self._flushed.get(path, 0))
            text = file.read().rpartition(b"\n")[0]
            self._flushed[path] = start + len(text)
            self._written.update(each.get("uuid") for each in _parsed(text))
        return entry in self._written

    def _results(self, state: State, call: ToolUse) -> list[Entry]:
        """The call's result, and what hooks and the tool added to it."""
        start = next((n for n, e in enumerate(self.entries) if e.get("uuid") in state.reply), 0)
        found = []
        for each in self.entries[start:]:
            if each["type"] == "assistant" and each["uuid"] not in state.reply:
                break
            extra = each.get("attachment", {})
            ids = [block["tool_use_id"] for block in _blocks(each, "tool_result")]
            ids += [each.get("sourceToolUseID"), extra.get("toolUseID")]
            if call.id in ids and "parentUuid" in each and extra.get("type") not in _STOPS:
                found.append(each)
        return found

    def _find_calls(self, state: State, waiting: dict[str, Any], deferred: str | None) -> None:
        """Rebuild the calls of a state from the first release, which has only the open ones."""
        replies = [each for each in self.entries if _blocks(each, "tool_use")]
        if not replies:
            return
        id = replies[-1]["message"]["id"]
        reply = [each for each in self.entries if each.get("message", {}).get("id") == id]
        state.reply, left = [each["uuid"] for each in reply], dict(waiting)
        uses = [block for each in reply for block in _blocks(each, "tool_use")]
        state.calls = [ToolUse(each["id"], each["name"], each["input"], "", True) for each in uses]
        # Of two equal calls, the one that was deferred is the first without a result.
        start = next((n for n, each in enumerate(uses) if each["id"] == deferred), 0)
        for is_exact in (True, False):  # The CLI fills some arguments in before a hook sees them.
            for call in [*state.calls[start:], *state.calls[:start]]:
                for place, (tool, args) in left.items():
                    if call.done and call.tool == tool and (call.args == args or not is_exact):
                        call.args, call.place, call.done = args, place, False
                        call.has_placeholder = True
                        del left[place]
                        break
        for number, call in enumerate(state.calls):
            call.place = call.place or f"{id}.{number}"

    def _read_file(self, session: str) -> None:
        """Like the CLI, this prefers the working directory's sessions."""
        own = self._key(session)["project_key"]
        paths = config_folder(self._options).glob(f"projects/*/{session}.jsonl")
        if path := max(paths, key=lambda each: each.parent.name == own, default=None):
            self._folder, self.entries = path.parent, _parsed(path.read_bytes())

    async def _write(self, state: State, entries: list[Entry], in_place: bool) -> None:
        # A session store is append-only, so a rewrite needs a new session.
        store = self._options.session_store
        session = state.session if in_place and state.session and not store else str(uuid.uuid4())
        kept = [each for each in entries if not each["type"].startswith(_OF_ONE_PROCESS)]
        self.entries = [each | {"sessionId": session} for each in [*kept, *self._costs()[:1]]]
        if store:
            written: Any = self.entries
            await store.append(self._key(session), written)
        else:
            await in_thread(self._write_file, session)
        state.session, self._flushed, self._written = session, {}, set()

    def _write_file(self, session: str) -> None:
        draft = self._folder / f"{uuid.uuid4()}.tmp"
        draft.touch(0o600)
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(e, separators=(',', ':'))}\n" for e in self.entries)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._folder / f"{session}.jsonl")

    def _costs(self) -> list[Entry]:
        return [each for each in reversed(self.entries) if each["type"] == "cost-state"]

    def _key(self, session: str) -> Any:
        return {"project_key": project_key_for_directory(self._options.cwd), "session_id": session}


def _parsed(text: bytes) -> list[Entry]:
    entries = []
    for line in text.split(b"\n"):
        with suppress(ValueError):  # A crash may have left half a line.
            entries.append(json.loads(line))
    return entries


def _blocks(entry: Entry, kind: str) -> list[Entry]:
    content = entry["message"]["content"] if entry["type"] in ("user", "assistant") else ""
    return [] if isinstance(content, str) else [each for each in content if each["type"] == kind]


def _with_calls(entry: Entry, made: dict[str, Entry]) -> Entry:
    content = [each | made.get(each.get("id"), {}) for each in entry["message"]["content"]]
    return entry | {"message": entry["message"] | {"content": content}}


def _result(call: ToolUse) -> Entry:
    block = {"type": "tool_result", "tool_use_id": call.id, **(call.told or {})}
    return {"type": "user", "message": {"role": "user", "content": [block]}}


def _mark(call: ToolUse, tool: str, args: Args, mode: str | None) -> Entry:
    about = {"toolUseID": call.id, "toolName": tool, "toolInput": args}
    hook = {"hookName": "signoff", "hookEvent": "PreToolUse", "permissionMode": mode or "default"}
    return {"type": "attachment", "attachment": {"type": "hook_deferred_tool", **about, **hook}}
