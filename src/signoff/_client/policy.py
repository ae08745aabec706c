"""`so.policy`: the rules that the store holds."""

import filecmp
import logging
import os
import socket

from signoff._advice import risk_scores
from signoff._backends.local import Service
from signoff._backends.programs import calling_program
from signoff._core import values
from signoff._core.errors import Invalid
from signoff._core.forks import guarded
from signoff._core.insight import RiskModel, Suggestion
from signoff._core.policy import Publication
from signoff._core.reviewing import Actor
from signoff._insight import suggestions
from signoff._publishing import policy_files, publishing
from signoff._reviews import samples

File = str | os.PathLike[str]

log = logging.getLogger("signoff")


class Policies:
    def __init__(self, service: Service) -> None:
        self._service = service

    def get(self) -> Publication | None:
        """The current policy, with the text of its file. None if there has never been one."""
        return self._service.peek(publishing.current)

    def apply(self, file: File, *, by: str) -> Publication:
        """Publish a policy file. Every process follows it from its next call."""
        return self._service.write(publishing.apply, _read(file), Actor(by), os.fspath(file))

    def sample(self) -> int:
        """Take the periodic samples that are due, as a worker does. Returns how many it opened."""
        return samples.take_due(self._service)

    def learn(self, *, by: str) -> RiskModel:
        """Fit `advice.risk` from the stored decisions. This needs the `insight` extra."""
        return risk_scores.learn(self._service, Actor(values.name(by, "The person (`by`)")))

    def suggest(self) -> list[Suggestion]:
        """Changes that the decisions speak for, each with its evidence. Nothing is changed."""
        return self._service.peek(suggestions.of)

    def _start_with(self, file: File) -> None:
        file = _programs_own(file)
        service, source, name = self._service, _read(file), os.fspath(file)
        if service.is_local:
            place = socket.gethostname(), os.path.abspath(name), os.path.exists
            published = service.write(policy_files.start_with, source, name, *place)
            service.started_with(published)
        else:
            published = service.write(publishing.confirm, source, name)
        for warning in published.warnings:
            log.warning("%s", warning)


def _programs_own(file: File) -> File:
    """A program keeps its store in any folder, so it must not take that folder's policy to it."""
    if not isinstance(file, str | os.PathLike) or os.path.isabs(file):
        return file
    program = calling_program()
    near = [folder / file for folder in program.project_folders()] if program else []
    own = [each for each in near if os.path.isfile(each)]
    if not own or not os.path.isfile(file):
        return own[0] if own else file
    if not any(filecmp.cmp(file, each, shallow=False) for each in own):
        raise Invalid(
            f"The policy {os.fspath(file)} could be {own[0]}, in the program's project, or "
            f"{os.path.abspath(file)}, in the working folder. Name one by its absolute path."
        )
    return file


@guarded
def _read(file: File) -> str:
    from signoff._policy import document  # It imports YAML.

    if not isinstance(file, str | os.PathLike) or "\n" in str(file):
        raise Invalid('A policy is given as the path of its file, as in `policy="policy.yaml"`.')
    return document.read_text(file)
