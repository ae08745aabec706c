"""`so.policy`: reading and publishing the store's policy."""

import filecmp
import logging
import os
import socket
from pathlib import Path

from signoff._backends.programs import calling_program
from signoff._backends.protocol import Backend, require_local
from signoff._backends.sqlite_urls import file_of
from signoff._client import risk
from signoff._core import text_files, values
from signoff._core.errors import Invalid
from signoff._core.insight import RiskModel, Suggestion
from signoff._core.policy import Publication
from signoff._core.reviewing import Actor

File = str | os.PathLike[str]

log = logging.getLogger("signoff")


class Policies:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def get(self) -> Publication | None:
        """The current policy, with the text of its file. None if there has never been one."""
        return self._backend.get_policy()

    def apply(self, file: File, *, by: str) -> Publication:
        """Publish a policy file. Every process follows it from its next call."""
        return self._backend.apply_policy(_read(file), Actor(by), os.fspath(file))

    def sample(self) -> int:
        """Open the periodic samples that are due, as a worker does. Returns how many."""
        return require_local(self._backend).take_due_samples()

    def learn(self, *, by: str) -> RiskModel:
        """Fit `advice.risk` from the stored decisions. This needs the `insight` extra."""
        return risk.learn(self._backend, Actor(values.name(by, "The person (`by`)")))

    def suggest(self) -> list[Suggestion]:
        """Policy changes that past decisions support, each with its evidence. None is applied."""
        return self._backend.suggest_policy_changes()

    def _start_with(self, file: File) -> None:
        """Publish the file given as `Signoff(policy=…)`, or check that the server has it."""
        file = _resolve(file, file_of(self._backend.url))
        backend, source, name = self._backend, _read(file), os.fspath(file)
        if local := backend.local:
            location = socket.gethostname(), os.path.abspath(name), os.path.exists
            policy, own = local.read_policy(source, name)
            published = local.publish_policy_file(policy, own, name, *location)
            local.store.use_policy(published)
        else:
            published = backend.confirm_policy(source, name)
        for warning in published.warnings:
            log.warning("%s", warning)


def _resolve(file: File, store: Path | None) -> File:
    """Resolve a relative path in the program's project, and only then in the working folder.

    A program uses the same store from any folder, so it must not publish another folder's policy.
    """
    if not isinstance(file, str | os.PathLike) or os.path.isabs(file):
        return file
    program = calling_program()
    candidates = [folder / file for folder in program.project_folders(store)] if program else []
    own = [each for each in candidates if os.path.isfile(each)]
    if not own or not os.path.isfile(file):
        return own[0] if own else file
    if not any(filecmp.cmp(file, each, shallow=False) for each in own):
        raise Invalid(
            f"The policy {os.fspath(file)} could be {own[0]}, in the program's project, or "
            f"{os.path.abspath(file)}, in the working folder. Name one by its absolute path."
        )
    return file


def _read(file: File) -> str:
    if not isinstance(file, str | os.PathLike) or "\n" in str(file):
        raise Invalid('A policy is given as the path of its file, as in `policy="policy.yaml"`.')
    return text_files.read_text(file)
