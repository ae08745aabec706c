"""A real server on loopback, and people to use it."""

import re
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx2

from signoff import Signoff

from support import internals
from support.cli import signoff

OPERATOR = internals.operator()


class Served:
    """`so` has direct access to the server's store."""

    def __init__(self, so, server, closing):
        self.so, self.server, self.url, self.site = so, server, server.url, server.site
        self._backend, self._closing = so._backend, closing

    def user(self, name, role="reviewer", groups=(), password=None, email=None):
        internals.add_user(self.so, name, role=role, groups=groups, email=email)
        if password:
            internals.set_password(self.so, name, password)
        return name

    def token(self, user=None, agent=None):
        agents = [agent] if isinstance(agent, str) else agent or []
        return internals.create_token(self.so, user=user, agents=agents)

    def command(self, *words):
        """Run a `signoff` command, which must succeed, on the server's store."""
        done = signoff(*words, url=internals.store_url(self.so))
        assert done.code == 0, done.err
        return done

    def accounts(self):
        """Each account by its name, as `signoff users list --json` gives it."""
        listed = self.command("users", "list", "--json").json
        return {each["name"]: SimpleNamespace(**each) for each in listed}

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
    with (
        Signoff(url, policy=policy) as so,
        internals.server(so, settings, port) as server,
        ExitStack() as closing,
    ):
        yield Served(so, server, closing)
