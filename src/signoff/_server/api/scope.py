"""The service as one caller may use it."""

from __future__ import annotations

from functools import wraps
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from signoff._accounts import access
from signoff._backends.local import Operation, P, Service, T
from signoff._backends.route import Route
from signoff._backends.table import BY_OPERATION
from signoff._core.calls import RunOptions
from signoff._core.people import Caller
from signoff._server.api import vetting

if TYPE_CHECKING:
    from signoff._store.transaction import Tx


class Scoped(Service):
    """Each operation is checked as its route says, in the transaction that it runs in."""

    def __init__(self, whole: Service, caller: Caller) -> None:
        self._whole, self._caller = whole, caller
        self.url, self.limits = whole.url, whole.limits

    def write(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        route = BY_OPERATION[operation][0]
        result: T = self.perform(route, route.signature.bind(*args, **kwargs).arguments)
        return result

    read = peek = write

    def perform(self, route: Route, given: dict[str, Any]) -> Any:
        access.require(self._caller, *route.roles)
        given = vetting.arguments(given, self.limits)
        mode = route.mode or ("read" if route.method == "GET" else "write")
        checked = wraps(route.operation)(lambda tx: self._checked(tx, route, given))
        return getattr(self._whole, mode)(checked)

    def _checked(self, tx: Tx, route: Route, given: dict[str, Any]) -> Any:
        caller = self._caller
        tx.act_for(caller)
        for named, check in ((route.run, access.see_run), (route.review, access.see_review)):
            if named:
                check(tx, caller, attrgetter(named)(SimpleNamespace(**given)))
        owned = {
            name: access.own_origin(tx, caller, value)
            for name, value in given.items()
            if isinstance(value, RunOptions)
        }
        return route.operation(tx, **(given | owned))
