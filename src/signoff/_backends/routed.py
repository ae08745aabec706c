"""The base of a back end that handles all operations alike, by their routes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from signoff._backends.protocol import Backend
from signoff._backends.route import Route, routes_of
from signoff._core.errors import Invalid


class RoutedBackend(ABC):
    """Has every method of `Backend` that declares a route. Each one calls `send`."""

    local = None

    @abstractmethod
    def send(self, route: Route, arguments: dict[str, Any]) -> Any:
        """Perform the route's operation with these arguments, and return its result."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if routes := routes_of([getattr(Backend, name, None)]):
            return partial(self._dispatch, routes)
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")

    def _dispatch(self, routes: list[Route], /, *args: Any, **kwargs: Any) -> Any:
        arguments = routes[0].signature.bind(*args, **kwargs).arguments
        for route in routes:
            if all(arguments.get(name) == value for name, value in route.fixed.items()):
                return self.send(route, arguments)
        lines = ", ".join(route.line for route in routes)
        raise Invalid(f"These arguments fit none of the routes {lines}. See /openapi.json.")
