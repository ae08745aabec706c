"""The errors that channels raise."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from signoff._core.translatable import say


class Failure(Exception):
    """A call to a vendor failed. Its text says why, and what to check.

    A `retryable` call is tried again. `wait` is the seconds for which the vendor wants no calls.
    """

    def __init__(
        self, text: str, *, retryable: bool = False, wait: float = 0, code: object = None
    ) -> None:
        super().__init__(text)
        self.retryable, self.wait, self.code = retryable or wait > 0, wait, code


def answer_text(who: str, code: object, said: object, advice: str) -> str:
    """An error message that quotes the other side's answer untranslated, and adds advice."""
    answer = f"{code} ({said})" if said else code
    if not advice:
        return say("{who} answered {answer}.", who=who, answer=answer)
    return say("{who} answered {answer}. {advice}", who=who, answer=answer, advice=advice)


class Forged(Exception):
    """A callback is not the vendor's, or is too old."""


@dataclass(frozen=True)
class ErrorCodes:
    """What one vendor's error codes mean. A code that is not `retryable` is permanent."""

    vendor: str
    retryable: Mapping[object, float]
    """Each code with the seconds to wait before the next call."""
    advice: Mapping[tuple[object, ...], str]
    expired: Collection[object] = field(default=())
    """The codes which mean that the access token has expired."""

    def failure(self, code: object, said: object, status: int = 200, wait: float = 0) -> Failure:
        advice = next((text for codes, text in self.advice.items() if code in codes), "")
        return Failure(
            answer_text(self.vendor, code, said if said != code else "", advice),
            retryable=code in self.retryable
            or code in self.expired
            or status == 429
            or status >= 500,
            wait=wait or self.retryable.get(code, 0),
            code=code,
        )
