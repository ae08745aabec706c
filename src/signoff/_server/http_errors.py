"""The errors that only a server has, and the HTTP status of every error."""

from signoff._core import errors


class NotSignedIn(errors.Forbidden):
    """The request has no credential, or one that is not valid."""


class StaleForm(errors.Forbidden):
    """A form came without the CSRF token of this session."""


class TooLarge(errors.Invalid):
    """The request is over the size limit."""


class RetryLater(errors.Unavailable):
    """The same request may succeed after `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class TooMany(RetryLater):
    """The caller is over a rate limit."""


class ProviderFailed(errors.SignoffError):
    """The identity provider cannot be reached, or its answer is not to be trusted."""


_STATUS: dict[type, int] = {
    NotSignedIn: 401,
    errors.Forbidden: 403,
    errors.Denied: 403,
    errors.NotFound: 404,
    TooLarge: 413,
    errors.Invalid: 422,
    TooMany: 429,
    ProviderFailed: 502,
    errors.Unavailable: 503,
}


def status_of(error: BaseException) -> int:
    return next((_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), 409)
