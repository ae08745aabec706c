"""How a channel says that something did not work."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from signoff._core.translatable import say


class Failure(Exception):
    """A call to a vendor failed. Its text says why, and what to check.

    One that is `passing` is tried again. `wait` is the seconds for which the vendor wants no call.
    """

    def __init__(
        self, text: str, *, retryable: bool = False, wait: float = 0, code: object = None
    ) -> None:
        super().__init__(text)
        self.retryable, self.wait, self.code = retryable or wait > 0, wait, code


def answered(who: str, code: object, said: object, advice: str) -> str:
    """What the other side said, which stays in its own words, and what to do about it."""
    answer = f"{code} ({said})" if said else code
    if not advice:
        return say("{who} answered {answer}.", who=who, answer=answer)
    return say("{who} answered {answer}. {advice}", who=who, answer=answer, advice=advice)


class Forged(Exception):
    """A callback is not the vendor's, or is too old."""


@dataclass(frozen=True)
class Codes:
    """What one vendor's error codes mean. A code that is not listed as passing is permanent."""

    vendor: str
    retryable: Mapping[object, float]
    """With the seconds to leave the vendor alone."""
    advice: Mapping[tuple[object, ...], str]
    expired: Collection[object] = field(default=())
    """Those that ask for a new access token."""

    def failure(self, code: object, said: object, status: int = 200, wait: float = 0) -> Failure:
        advice = next((text for codes, text in self.advice.items() if code in codes), "")
        return Failure(
            answered(self.vendor, code, said if said != code else "", advice),
            retryable=code in self.retryable
            or code in self.expired
            or status == 429
            or status >= 500,
            wait=wait or self.retryable.get(code, 0),
            code=code,
        )
