"""Converting between an exception and the RFC 9457 body of an error response."""

from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, ConfigDict

from signoff._core import errors

_PUBLIC_ERRORS = {
    name: kind
    for name, kind in vars(errors).items()
    if isinstance(kind, type) and issubclass(kind, BaseException) and name[0] != "_"
}


class HttpProblem(BaseModel):
    """An error, as RFC 9457 describes it."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """What is wrong, and what to do next."""
    error: str | None = None
    """The name of the Python client's error, such as `Conflict`, `Denied` or `Paused`."""
    fields: dict[str, str] | None = None
    """What is wrong with each field, by its path."""
    by: str | None = None
    comment: str | None = None
    reason: errors.PauseReason | None = None
    run_id: str | None = None

    @classmethod
    def of(cls, error: BaseException, status: int, detail: str) -> "HttpProblem":
        kind = next((k.__name__ for k in type(error).__mro__ if k in _PUBLIC_ERRORS.values()), None)
        more = ("fields", "by", "comment", "reason", "run_id") if kind else ()
        about: dict[str, Any] = {name: getattr(error, name, None) or None for name in more}
        title = HTTPStatus(status).phrase
        return cls(title=title, status=status, detail=detail, error=kind, **about)

    def as_error(self) -> BaseException | None:
        """The exception to raise. None for a plain HTTP error, such as an unknown path."""
        kind = _PUBLIC_ERRORS.get(self.error or "")
        if kind is errors.Paused:
            return errors.Paused(self.reason or "busy", self.run_id or "")
        if kind is errors.Invalid:
            return errors.Invalid(self.detail, fields=self.fields)
        if kind and issubclass(kind, errors.Rejected | errors.Unconfirmed):
            return kind(self.detail, comment=self.comment, by=self.by)
        return kind(self.detail) if kind else None
