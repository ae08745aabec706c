"""One `Signoff` that sends each request with the token of whoever would make it."""

from unittest.mock import patch

from signoff import Signoff
from signoff._accounts import credentials, users
from signoff._backends.http import Remote
from signoff._backends.table import BY_OPERATION
from signoff._core import values
from signoff._core.reviewing import Actor

from support.server import OPERATOR


class _Team(Remote):
    """The agents share a token, and each person has an account from their first request."""

    def __init__(self, server, agents, limits):
        self._server, self._people = server, {}
        super().__init__(server.url, self._token_for(agents=agents), limits)

    def write(self, operation, /, *args, **kwargs):
        by = next((each for each in (*args, *kwargs.values()) if isinstance(each, Actor)), None)
        if by is None and "agent" in BY_OPERATION[operation][0].roles:
            return super().write(operation, *args, **kwargs)
        name = values.name(by.name, "`by`") if by else "root"
        if name not in self._people:
            self._server.site.service.write(users.add, name, OPERATOR, role="admin")
            self._people[name] = Remote(self.url, self._token_for(user=name), self.limits)
        return self._people[name].write(operation, *args, **kwargs)

    read = peek = write

    def close(self):
        super().close()
        for person in self._people.values():
            person.close()

    def _token_for(self, **holder):
        return self._server.site.service.write(credentials.create_token, OPERATOR, **holder).secret


def over_http(server, agents, **options):
    """For a test that is written for the embedded `Signoff`. `server` is a `Server`."""
    with patch("signoff._backends.location.connect", lambda _, __, lim: _Team(server, agents, lim)):
        return Signoff(server.url, **options)
