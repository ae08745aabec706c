"""Which program is asking for a store, so that it can be given the same one from any folder."""

import inspect
import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_PROJECT_MARKERS = (".git", "pyproject.toml")

_initial_folder: str | None = None
with suppress(OSError):  # The folder has been deleted.
    _initial_folder = os.getcwd()


@dataclass(frozen=True)
class Program:
    name: str
    """Identifies the program on this machine, and names it in messages."""
    file: Path | None = None
    """Its file, if that is in a project of the user's and not among installed packages."""

    @classmethod
    def at(cls, file: str | os.PathLike[str]) -> "Program":
        path = Path(os.path.abspath(file))
        return cls(str(path), None if _is_installed(path) else path.resolve())

    def project_folders(self, store: Path | None = None) -> list[Path]:
        """The folders from the program's own up to its project's root.

        The root is the nearest folder with a project marker. Without one, a parent may belong to
        another program. So for a program that is started in its own folder, a parent counts only
        if it has the program's Python package, or `store`, the file that it is known to use.
        If it is started elsewhere, as by cron, all count, since a new store would allow everything.
        """
        folders = list(self._own_and_parent_folders())
        for depth, folder in enumerate(folders):
            if any(os.path.exists(folder / marker) for marker in _PROJECT_MARKERS):
                return folders[: depth + 1]
        if folders and not Path.cwd().is_relative_to(folders[0]):
            return folders
        depth = len(list(takewhile(lambda each: os.path.exists(each / "__init__.py"), folders)))
        if store and (store_folder := store.resolve().parent) in folders:
            depth = max(depth, folders.index(store_folder))
        return folders[: depth + 1]

    def _own_and_parent_folders(self) -> Iterator[Path]:
        """The home and temporary folders are shared by all programs, so this stops below them."""
        if self.file is None:
            return
        shared = {Path(each).resolve() for each in (os.path.expanduser("~"), tempfile.gettempdir())}
        for folder in self.file.parents:
            if folder != self.file.parent and (folder in shared or folder == folder.parent):
                return
            yield folder
            if folder in shared:
                return

    def is_scratch_folder(self, folder: Path) -> bool:
        """Whether this is a temporary folder that the program itself does not live in."""
        root = _temporary_root(folder)
        return root is not None and (self.file is None or _temporary_root(self.file) != root)


def calling_program() -> Program | None:
    """The nearest caller on the stack that the user wrote, or else the nearest installed one.

    None if only the working folder counts: at a prompt, in a notebook, and in a test that has
    moved to a folder of its own, which must not be given the project's real store.
    """
    found, frame = None, inspect.currentframe()
    while frame := frame and frame.f_back:
        file = frame.f_globals.get("__file__")
        if not isinstance(file, str) or not os.path.isfile(file):
            if frame.f_globals.get("__name__") == "__main__":
                break
        elif not Path(file).is_relative_to(_PACKAGE):
            caller = Program.at(file)
            if caller.file:
                found = caller
                break
            found = found or caller
    moved = os.getcwd() != _initial_folder
    if found and moved and ("_pytest" in sys.modules or found.is_scratch_folder(Path.cwd())):
        return None
    return found


def _is_installed(file: Path) -> bool:
    shared = (sysconfig.get_path(name) for name in ("stdlib", "scripts"))
    return bool({"site-packages", "dist-packages"} & set(file.parts)) or any(
        file.is_relative_to(folder) for folder in shared
    )


def _temporary_root(path: Path) -> Path | None:
    temporary = Path(tempfile.gettempdir()).resolve()
    return next((each for each in (path, *path.parents) if each.parent == temporary), None)
