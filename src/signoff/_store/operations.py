"""An operation is a function whose first argument is a transaction."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from signoff._store.transaction import Tx

P = ParamSpec("P")
T = TypeVar("T")
Operation = Callable[Concatenate[Tx, P], T]


class Transactions(Protocol):
    """Runs each operation in a transaction of its own. For work that is too long for one."""

    def write(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...

    def peek(self, operation: Operation[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...
