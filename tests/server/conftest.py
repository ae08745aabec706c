import shutil
import sqlite3
from contextlib import closing

import httpx2
import pytest

from signoff import Signoff
from signoff._server.api import http_only

from support import api, internals


class Furnished:
    """A server whose store is that of `support.api`, and can be put back as it was."""

    def __init__(self, server, so, path, tokens, names):
        self.server, self.so, self.tokens, self.names = server, so, tokens, names
        self.http = httpx2.Client(base_url=server.url, verify=False)
        self._live, self._first = sqlite3.connect(path), sqlite3.connect(":memory:")
        server.site.service = so._backend
        for token in tokens.values():
            api.send(self.http, "GET /me", {}, token)  # The first use of a token is noted.
        self._live.backup(self._first)

    def contents(self):
        return list(self._live.iterdump())

    def reset(self):
        self._first.backup(self._live)
        self.so._backend.store._memory.tools.clear()

    def close(self):
        for each in (self.http, self._live, self._first):
            each.close()


@pytest.fixture(scope="module")
def furnished(lasting_server, migrated_sqlite, tmp_path_factory):
    folder = tmp_path_factory.mktemp("furnished")
    url = f"sqlite:///{(path := shutil.copy(migrated_sqlite, folder))}"
    with internals.stopping_heartbeats():
        made = api.furnish(url, folder)
    with Signoff(url) as so, pytest.MonkeyPatch.context() as patch:
        patch.setattr(http_only, "wait_for_answer", lambda *_: "No worker is there to wait for.")
        with closing(Furnished(lasting_server, so, path, *made)) as ready:
            yield ready
