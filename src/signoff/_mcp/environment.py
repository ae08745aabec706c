"""The environment of a server that the proxy starts."""

import os
import re

from signoff._core import values

# What a shell, a terminal, a desktop or a service manager sets anew at each start.
_CHANGING = re.compile(
    r"_|(OLD)?PWD|SHLVL|PATH|TMPDIR|DISPLAY|WINDOWID|LINES|COLUMNS|INVOCATION_ID|JOURNAL_STREAM|"
    r"(TERM|TMUX|SSH_|XDG_|VSCODE_|GPG_|XAUTH).*|.*SESSION.*|.*_PID|.*_SSE_PORT"
)


def for_server() -> dict[str, str]:
    """Leaves out Signoff's variables, since access to the store would let a tool approve itself."""
    return {name: value for name, value in os.environ.items() if not name.startswith("SIGNOFF_")}


def fingerprint() -> str:
    """The same command with another key or address counts as another server."""
    stable = sorted(item for item in for_server().items() if not _CHANGING.fullmatch(item[0]))
    return values.fingerprint(ascii(stable))
