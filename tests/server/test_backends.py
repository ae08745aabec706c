"""The back ends implement one protocol. mypy checks the types, and these tests what it cannot."""

import inspect

import pytest

from signoff._backends.http import HttpBackend
from signoff._backends.local import LocalBackend
from signoff._backends.protocol import ROUTES, Backend
from signoff._server.api.caller_backend import CallerBackend


def test_a_local_operation_has_the_parameter_names_and_defaults_of_its_route():
    def parameters(function):
        _, *rest = inspect.signature(function).parameters.values()
        return [(each.name, each.default) for each in rest]

    declared = {route.name: parameters(route.function) for route in ROUTES}

    # An operation may have further optional parameters, which only local callers can pass.
    implemented = {
        name: parameters(getattr(LocalBackend, name))[: len(wanted)]
        for name, wanted in declared.items()
    }
    assert implemented == declared


@pytest.mark.parametrize("backend", [HttpBackend, CallerBackend])
def test_a_method_with_no_route_is_written_out_in_each_routed_back_end(backend):
    unrouted = {name for name in dir(Backend) if name[0] != "_"} - {each.name for each in ROUTES}

    assert unrouted <= set(dir(backend))
