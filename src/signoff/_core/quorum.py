"""Which approval counts in which stage. One person counts once."""

from collections.abc import Callable, Iterable, Sequence

from signoff._core.records import Decision, Progress, Stage

Members = Callable[[str], frozenset[str]]


class Count:
    def __init__(
        self,
        stages: Sequence[Stage],
        consents: Iterable[Decision],
        members: Members,
        requester: str | None,
    ) -> None:
        self._stages, self._members = stages, members
        self._given: list[list[Decision]] = [[] for _ in stages]
        self.spent = {requester} if requester else set()
        """Those who can add nothing. A stand-in uses up the absent person's voice too."""
        for consent in consents:
            voices = {consent.by, consent.stands_for or consent.by}
            if self.spent.isdisjoint(voices) and (place := self._place(consent)) is not None:
                self._given[place].append(consent)
                self.spent |= voices

    def progress(self) -> list[Progress]:
        return [
            Progress(approved_by=[consent.by for consent in given], lacking=self._lacks(index))
            for index, given in enumerate(self._given)
        ]

    def unmet_stage(self) -> int | None:
        """The place, from 1, of the first stage that lacks its quorum."""
        return next((index + 1 for index in range(len(self._stages)) if self._lacks(index)), None)

    def short_stage(self, extra: Callable[[int], frozenset[str]] | None = None) -> int | None:
        """The place of the first stage for which too few people are left, whoever takes which.

        `extra` gives the people who may decide at a place beside its own group.
        """
        seated: dict[str, int] = {}

        def seat(index: int, tried: set[str]) -> bool:
            """Find one more person for a stage, moving others to another of theirs if need be."""
            able = self._left(index) | (extra(index + 1) - self.spent if extra else frozenset())
            for person in sorted(able, key=seated.__contains__):
                if person not in tried:
                    tried.add(person)
                    if person not in seated or (
                        seated[person] != index and seat(seated[person], tried)
                    ):
                        seated[person] = index
                        return True
            return False

        for index, stage in enumerate(self._stages):
            if stage.reviewers and self._members(stage.reviewers):
                # Those who approve elsewhere are no longer among `all`, so that takes one at least.
                needed = (
                    int(not self._given[index]) if stage.quorum == "all" else self._lacks(index)
                )
                if not all(seat(index, set()) for _ in range(needed)):
                    return index + 1
        return None

    def _left(self, index: int) -> frozenset[str]:
        group = self._stages[index].reviewers
        return self._members(group) - self.spent if group else frozenset()

    def _lacks(self, index: int) -> int:
        quorum, given = self._stages[index].quorum, self._given[index]
        if quorum != "all":
            return quorum - len(given)
        # Each approval that an escalation brought in makes up for one member who is silent.
        group = self._stages[index].reviewers
        made_up = sum(consent.escalated and consent.group == group for consent in given)
        return max(len(self._left(index)) - made_up, int(not given))

    def _place(self, consent: Decision) -> int | None:
        # A consent belongs to the stage it was given in. An edit or a new policy may have
        # removed that stage, and then it goes to the first that the person is a member of.
        ours = [
            (i, each.reviewers) for i, each in enumerate(self._stages) if each.via == consent.via
        ]
        own = [i for i, group in ours if group == consent.group]
        others = [i for i, group in ours if group is None or consent.by in self._members(group)]
        return next((index for index in own + others if self._lacks(index)), None)
