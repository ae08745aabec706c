"""Tracks the working directory of the CLI's shell, which a new process forgets.

A command that was approved after a `cd` must not run somewhere else.
"""

import shlex
from pathlib import Path
from typing import Any

from signoff.adapters._claude.state import State
from signoff.adapters._values import Args


class Shell:
    def __init__(self, state: State) -> None:
        self._state, self._is_in_place = state, state.folder is None

    def see(self, given: Any) -> None:
        """Learn the directory from the input of a hook, before or after a call."""
        if "agent_id" in given:
            return
        has_run = given["tool_name"] == "Bash" and "tool_response" in given
        has_moved = has_run and not given["tool_input"].get("run_in_background")
        self._is_in_place |= has_moved or given["cwd"] == self._state.folder
        if self._is_in_place:
            self._state.folder = given["cwd"]

    def in_same_folder(self, given: Any, args: Args) -> Args:
        """The arguments, with a `cd` added if the command would run in another directory."""
        folder = self._state.folder or ""
        is_ours = given["tool_name"] == "Bash" and "agent_id" not in given
        if not is_ours or self._is_in_place or not Path(folder).is_dir():
            return args
        return args | {"command": f"cd {shlex.quote(folder)}\n{args['command']}"}
