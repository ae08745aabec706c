"""The back end as one API caller may use it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from signoff._accounts import access
from signoff._backends.local import LocalBackend
from signoff._backends.route import Route
from signoff._backends.routed import RoutedBackend
from signoff._backends.service import Service
from signoff._core.calls import RunOptions, Watch
from signoff._core.people import Caller
from signoff._core.waiters import Waiter
from signoff._server.api import validation
from signoff._store.operations import Operation

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


class CallerBackend(RoutedBackend):
    """Checks each operation against the caller's rights, as its route declares them."""

    def __init__(self, service: LocalBackend, caller: Caller) -> None:
        self._service, self._caller = service, caller
        self.url, self.limits = service.url, service.limits

    def send(self, route: Route, arguments: dict[str, Any]) -> Any:
        access.require(self._caller, *route.roles)
        validation.arguments(arguments, self.limits)
        checked = _CheckedService(self._service, self._caller, route, arguments)
        bound = route.signature.bind(**arguments)
        return getattr(LocalBackend, route.name)(checked, *bound.args, **bound.kwargs)

    def watch(self, *watches: Watch) -> Waiter:
        return self._service.watch(*watches)

    def close(self) -> None:
        """The server owns the connections."""


class _CheckedService:
    """Stands in for the service during one method of `LocalBackend`.

    The access checks run in the operation's own transaction, so they see the same data as it does.
    """

    def __init__(
        self, service: Service, caller: Caller, route: Route, arguments: dict[str, Any]
    ) -> None:
        self._caller, self._route = caller, route
        self._arguments = SimpleNamespace(**arguments)
        self.write = self._with_checks(service.write)
        self.read = self._with_checks(service.read)
        self.peek = self._with_checks(service.peek)

    def _with_checks(self, run: Callable[..., Any]) -> Callable[..., Any]:
        def run_checked(operation: Operation[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            @wraps(operation)  # The operation's name is the name of its trace span.
            def checked(tx: Tx) -> Any:
                self._check_access(tx)
                named = {name: self._owned(tx, value) for name, value in kwargs.items()}
                return operation(tx, *(self._owned(tx, value) for value in args), **named)

            return run(checked)

        return run_checked

    def _check_access(self, tx: Tx) -> None:
        tx.act_for(self._caller)
        if self._route.run:
            access.see_run(tx, self._caller, attrgetter(self._route.run)(self._arguments))
        if self._route.review:
            access.see_review(tx, self._caller, attrgetter(self._route.review)(self._arguments))

    def _owned(self, tx: Tx, value: Any) -> Any:
        """A run that an agent starts or enters must belong to one of its token's agents."""
        is_run = isinstance(value, RunOptions)
        return access.checked_run_options(tx, self._caller, value) if is_run else value
