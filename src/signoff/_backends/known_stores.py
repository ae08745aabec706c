"""Finding the SQLite file that a program used before, whichever folder it is started in.

A new store has no policy and knows of no call, so it would allow and repeat everything. A store is
looked for in the working folder, in the program's project, and where a note says that it was.
"""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from signoff._backends.programs import Program
from signoff._core.errors import Invalid

_NAME_IT = "by its absolute path, in SIGNOFF_URL, `--url` or `Signoff(url)`"


def find(program: Program, name: Path) -> Path:
    """The file that the relative `name` stands for. If there is none yet, the one to make."""
    here = _normal(Path.cwd() / name)
    in_project = [_normal(folder / name) for folder in program.project_folders()]
    notes = _notes(program, name)
    noted = next(filter(None, map(_read, notes)), None)
    chosen = _choose(program, here, noted, [file for file in in_project if _is_there(file)])
    is_new = not _is_there(chosen)
    if program.is_trying_out(chosen.parent) or (is_new and not chosen.parent.is_dir()):
        return chosen
    # Another account, or a service with no home, finds a store in the project without a note.
    needs_note = chosen not in in_project
    for number, note in enumerate(notes):
        if (number == 0 or needs_note or _is_there(note)) and _read(note) != chosen:
            _write(note, chosen, replace=noted is not None)
    kept = next(filter(None, map(_read, notes)), None)
    if noted is None and kept not in (None, chosen):
        return find(program, name)  # Another process was first, from another folder.
    if kept is None and needs_note and is_new:
        raise Invalid(
            f"{program.name} has no store yet, and would not find {chosen} again from another "
            f"folder, as {notes[0].parent} cannot be written. Name the store {_NAME_IT}."
        )
    return chosen


def _choose(program: Program, here: Path, noted: Path | None, in_project: list[Path]) -> Path:
    if noted and _is_there(noted):
        known = [noted]
    elif noted == here:
        return here  # It was deleted, to start over.
    else:
        known = in_project[:1] if in_project[:1] == [here] else in_project
    found = list({file.resolve(): file for file in (*known, here) if _is_there(file)}.values())
    if len(found) > 1:
        raise Invalid(
            f"{program.name} could mean the store at {found[0]} or the one at {found[1]}. Each "
            f"has its own policy and its own record of what has run. Name one {_NAME_IT}."
        )
    if noted and not found:
        raise Invalid(
            f"{program.name} used the store at {noted}, which is gone or out of reach. A new one "
            f"would have no policy and no record of what has run. Name the store {_NAME_IT}. To "
            f"start over, run it once in {noted.parent}, which must exist."
        )
    return found[0] if found else here


def _notes(program: Program, name: Path) -> list[Path]:
    """The first is always kept. The others serve where cron or systemd sets other variables."""
    usual = os.path.expanduser("~/.local/state")
    states = [os.environ.get("XDG_STATE_HOME") or usual, *(() if program.file else [usual])]
    # The name keeps its symbolic links, since `current/job.py` is one program in every release.
    key = _hash(f"{program.name}\0{name}")
    notes = [Path(state, "signoff", "stores", key) for state in states]
    if program.file:
        notes.append(program.file.with_name(f".{program.file.name}.{_hash(str(name))[:6]}.signoff"))
    return notes


def _read(note: Path) -> Path | None:
    with suppress(OSError):
        file = Path(os.fsdecode(note.read_bytes()).removesuffix("\n"))
        return file if file.is_absolute() else None
    return None


def _write(note: Path, store: Path, *, replace: bool) -> None:
    """A note appears whole, and of two first ones the earlier stands."""
    if not note.is_absolute():  # The account has no home.
        return
    with suppress(OSError):
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=note.parent) as folder:
            draft = Path(folder, "note")
            draft.write_bytes(os.fsencode(store) + b"\n")
            if not replace:
                with suppress(OSError):  # It is there, or this file system has no links.
                    os.link(draft, note)
            if replace or _read(note) is None:
                draft.replace(note)


def _is_there(file: Path) -> bool:
    return os.path.exists(file)  # `Path.exists` raises for a folder that is closed to us.


def _normal(file: Path) -> Path:
    return Path(os.path.normpath(file))


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
