"""`Backend`: every operation that a client can ask of the store, and the HTTP route of each.

The server builds its API and its OpenAPI document from these declarations, and `HttpBackend` builds
its requests from them. To add an operation, declare a method in the module for its subject, and
bind it to its function in `LocalBackend`. The types in its signature must come from `_core`.
"""

from typing import TYPE_CHECKING, Protocol

from signoff._backends.protocol.accounts import AccountOperations
from signoff._backends.protocol.agents import AgentOperations
from signoff._backends.protocol.audit import AuditOperations
from signoff._backends.protocol.calls import CallOperations
from signoff._backends.protocol.policy import PolicyOperations
from signoff._backends.protocol.reviews import ReviewOperations
from signoff._backends.protocol.runs import RunOperations
from signoff._backends.protocol.workers import WorkerOperations
from signoff._backends.route import routes_of
from signoff._core.calls import Watch
from signoff._core.errors import Forbidden
from signoff._core.values import Limits
from signoff._core.waiters import Waiter

if TYPE_CHECKING:
    from signoff._backends.local import LocalBackend


class Backend(
    ReviewOperations,
    RunOperations,
    CallOperations,
    AgentOperations,
    WorkerOperations,
    PolicyOperations,
    AuditOperations,
    AccountOperations,
    Protocol,
):
    """The store as a client sees it, whether it opens the database or talks to a server."""

    url: str
    limits: Limits

    @property
    def local(self) -> "LocalBackend | None":
        """The back end itself if this process opens the database, and otherwise None."""

    def watch(self, *watches: Watch) -> Waiter:
        """Begin to wait until any of `watches` is met. This itself does not block.

        With no watches, the waiter is woken by the next commit that the process hears of: any on
        SQLite, one that concerns a waiting run on PostgreSQL, and none over HTTP.
        """

    def close(self) -> None:
        """Close idle connections. Further use opens new ones."""


ROUTES = routes_of(method for base in Backend.__bases__ for method in vars(base).values())


def require_local(backend: Backend) -> "LocalBackend":
    """For a task that needs the database itself."""
    if backend.local is None:
        raise Forbidden(
            "A server does not offer this. Do it where the server's database can be reached, with "
            f"the database's URL in place of {backend.url}."
        )
    return backend.local
