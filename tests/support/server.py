"""A real server on loopback, and people to use it."""

import re
from contextlib import ExitStack, contextmanager

import httpx2

from signoff import Signoff
from signoff._accounts import credentials, sessions, users
from signoff._core.reviewing import Actor
from signoff._server.serving import Server
from signoff._server.settings import Settings
from signoff._server.signin import hash_password

OPERATOR = Actor("operator")


class Served:
    """`so` has direct access to the server's store."""

    def __init__(self, so, server, closing):
        self.so, self.server, self.url, self.site = so, server, server.url, server.site
        self._service, self._closing = so._service, closing

    def user(self, name, role="reviewer", groups=(), password=None, email=None):
        self._service.write(users.add, name, OPERATOR, role=role, groups=groups, email=email)
        if password:
            self._service.write(sessions.set_password, name, hash_password(password), OPERATOR)
        return name

    def token(self, user=None, agent=None):
        agents = [agent] if isinstance(agent, str) else agent or []
        made = self._service.write(credentials.create_token, OPERATOR, user=user, agents=agents)
        return made.secret

    def remote(self, user=None, agent=None, **options):
        """A `Signoff` that has only a token."""
        so = Signoff(self.url, token=self.token(user, agent), **options)
        return self._closing.enter_context(so)

    def link(self, name, page="/"):
        """Signs a browser in."""
        return self.server.entry_link(name, page)

    def http(self, token=None):
        """A client that keeps cookies and follows no redirect. Paths are under the prefix."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        base = self.server.address + self.site.prefix
        # `verify` only spares the loading of certificates, which plain HTTP has no use for.
        client = httpx2.Client(base_url=base, headers=headers, timeout=60, verify=False)
        return self._closing.enter_context(client)

    def browser(self, name):
        """An `http()` client with this person's session."""
        client = self.http()
        assert client.get(self.link(name).removeprefix(self.url)).status_code == 303
        return client


def submit(browser, page, to=None, headers=None, **fields):
    """Open a page, and post a form with its CSRF token."""
    csrf = re.search(r'name="csrf" value="(\w+)"', browser.get(page).text)[1]
    return browser.post(to or page, data={"csrf": csrf, **fields}, headers=headers)


@contextmanager
def serving(url, *, policy=None, port=0, **settings):
    """`settings` are the keys of a settings file."""
    with Signoff(url, policy=policy) as so:
        server = Server(so._service, Settings.model_validate(settings), port=port)
        with server, ExitStack() as closing:
            yield Served(so, server, closing)
