"""Counts approvals towards the stages of a review. One person counts only once."""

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
        """Who can no longer count. A stand-in's approval also counts as the absent person's."""
        for consent in consents:
            names = {consent.by, consent.stands_for or consent.by}
            counts = consent.requester or self.spent.isdisjoint(names)
            if counts and (place := self._stage_for(consent)) is not None:
                self._given[place].append(consent)
                self.spent |= names

    def progress(self) -> list[Progress]:
        return [
            Progress(approved_by=[consent.by for consent in given], lacking=self._lacks(index))
            for index, given in enumerate(self._given)
        ]

    def unmet_stage(self) -> int | None:
        """The number, from 1, of the first stage that lacks its quorum."""
        return next((index + 1 for index in range(len(self._stages)) if self._lacks(index)), None)

    def short_stage(self, extra: Callable[[int], frozenset[str]] | None = None) -> int | None:
        """The number of the first stage that too few people are left for, however they are spread.

        `extra` gives the people who may decide a stage in addition to its own group.
        """
        seated: dict[str, int] = {}

        def seat(index: int, tried: set[str]) -> bool:
            """Find one more person for a stage, moving others to their other stages if needed."""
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
            if stage.reviewers and not stage.requester and self._members(stage.reviewers):
                # `all` leaves out those who approve other stages, so it needs only one person here.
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
        # Each approval that came through escalation replaces one member who has not answered.
        group = self._stages[index].reviewers
        made_up = sum(consent.escalated and consent.group == group for consent in given)
        return max(len(self._left(index)) - made_up, int(not given))

    def _stage_for(self, consent: Decision) -> int | None:
        # A consent belongs to the stage it was given in. An edit or a new policy may have
        # removed that stage, and then it goes to the first that the person is a member of.
        ours = [
            (i, each.reviewers)
            for i, each in enumerate(self._stages)
            if (each.via, each.requester) == (consent.via, consent.requester)
        ]
        own = [i for i, group in ours if consent.requester or group == consent.group]
        others = [i for i, group in ours if group is None or consent.by in self._members(group)]
        return next((index for index in own + others if self._lacks(index)), None)
