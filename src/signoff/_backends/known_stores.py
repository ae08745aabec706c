"""Finding the SQLite file that a program used before, whichever folder it is started in.

A new store has no policy and no record of calls, so it would allow and repeat everything. We look
in the working folder, in the program's project, and at the path in a pointer file: a small file
that records where this program's store was last time.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from signoff._backends.programs import Program
from signoff._core.errors import Invalid

_NAME_HINT = "by its absolute path, in SIGNOFF_URL, `--url` or `Signoff(url)`"


def find(program: Program, name: Path) -> Path:
    """The store file that the relative path `name` refers to, or the one to create."""
    here = _normalized(Path.cwd() / name)
    in_project = [_normalized(folder / name) for folder in program.project_folders()]
    pointers = _pointer_files(program, name)
    recorded = next(filter(None, map(_read, pointers)), None)
    chosen = _choose(program, here, recorded, [file for file in in_project if _exists(file)])
    is_new = not _exists(chosen)
    if program.is_scratch_folder(chosen.parent) or (is_new and not chosen.parent.is_dir()):
        return chosen
    # A store in the project needs no pointer: another account, or one with no home, finds it too.
    needs_pointer = chosen not in in_project
    for number, pointer in enumerate(pointers):
        if (number == 0 or needs_pointer or _exists(pointer)) and _read(pointer) != chosen:
            _write(pointer, chosen, replace=recorded is not None)
    kept = next(filter(None, map(_read, pointers)), None)
    if recorded is None and kept not in (None, chosen):
        return find(program, name)  # A process in another folder wrote its pointer first.
    if kept is None and needs_pointer and is_new:
        raise Invalid(
            f"{program.name} has no store yet, and would not find {chosen} again from another "
            f"folder, as {pointers[0].parent} cannot be written. Name the store {_NAME_HINT}."
        )
    return chosen


def _choose(program: Program, here: Path, recorded: Path | None, in_project: list[Path]) -> Path:
    if recorded and _exists(recorded):
        known = [recorded]
    elif recorded == here:
        return here  # It was deleted, to start over.
    else:
        known = in_project[:1] if in_project[:1] == [here] else in_project
    found = list({file.resolve(): file for file in (*known, here) if _exists(file)}.values())
    if len(found) > 1:
        raise Invalid(
            f"{program.name} could mean the store at {found[0]} or the one at {found[1]}. Each "
            f"has its own policy and its own record of what has run. Name one {_NAME_HINT}."
        )
    if recorded and not found:
        raise Invalid(
            f"{program.name} used the store at {recorded}, which is gone or out of reach. A new "
            f"one would have no policy and no record of what has run. Name the store {_NAME_HINT}. "
            f"To start over, run it once in {recorded.parent}, which must exist."
        )
    return found[0] if found else here


def _pointer_files(program: Program, name: Path) -> list[Path]:
    """Where the pointer files are. The first is always written.

    The others are found even under cron or systemd, where the environment is different.
    """
    usual = os.path.expanduser("~/.local/state")
    states = [os.environ.get("XDG_STATE_HOME") or usual, *(() if program.file else [usual])]
    # The name keeps its symbolic links, since `current/job.py` is one program in every release.
    key = _hash(f"{program.name}\0{name}")
    pointers = [Path(state, "signoff", "stores", key) for state in states]
    if program.file:
        pointers.append(
            program.file.with_name(f".{program.file.name}.{_hash(str(name))[:6]}.signoff")
        )
    return pointers


def _read(pointer: Path) -> Path | None:
    with suppress(OSError):
        file = Path(os.fsdecode(pointer.read_bytes()).removesuffix("\n"))
        return file if file.is_absolute() else None
    return None


def _write(pointer: Path, store: Path, *, replace: bool) -> None:
    """Write a pointer atomically. Without `replace`, one that another process wrote is kept."""
    if not pointer.is_absolute():  # The account has no home folder.
        return
    with suppress(OSError):
        pointer.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=pointer.parent) as folder:
            temporary = Path(folder, "pointer")
            temporary.write_bytes(os.fsencode(store) + b"\n")
            if not replace:
                with suppress(OSError):  # It exists, or the file system has no hard links.
                    os.link(temporary, pointer)
            if replace or _read(pointer) is None:
                temporary.replace(pointer)


def _exists(file: Path) -> bool:
    return os.path.exists(file)  # `Path.exists` raises for a folder that we may not read.


def _normalized(file: Path) -> Path:
    return Path(os.path.normpath(file))


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
