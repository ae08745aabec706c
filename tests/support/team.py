"""One `Signoff` that sends each request with the token of whoever would make it."""

from unittest.mock import patch

from signoff import Signoff
from signoff._backends.http import HttpBackend
from signoff._core import values
from signoff._core.reviewing import Actor

from support.server import OPERATOR


class _Team(HttpBackend):
    """The agents share a token, and each person has an account from their first request."""

    def __init__(self, server, agents, limits):
        self._server, self._people = server, {}
        super().__init__(server.url, self._token_for(agents=agents), limits)

    def send(self, route, arguments):
        by = next((each for each in arguments.values() if isinstance(each, Actor)), None)
        if by is None and "agent" in route.roles:
            return super().send(route, arguments)
        name = values.name(by.name, "`by`") if by else "root"
        if name not in self._people:
            self._server.site.service.add_user(name, OPERATOR, role="admin")
            self._people[name] = HttpBackend(self.url, self._token_for(user=name), self.limits)
        return self._people[name].send(route, arguments)

    def close(self):
        super().close()
        for person in self._people.values():
            person.close()

    def _token_for(self, **holder):
        return self._server.site.service.create_token(OPERATOR, **holder).secret


def over_http(server, agents, **options):
    """For a test that is written for the embedded `Signoff`. `server` is a `Server`."""
    with patch("signoff._backends.location.connect", lambda _, __, lim: _Team(server, agents, lim)):
        return Signoff(server.url, **options)
