"""Running the application on a port."""

import socket
import threading
from types import FrameType
from typing import Self
from urllib.parse import urlencode

import uvicorn

from signoff._accounts import sessions
from signoff._backends.local import LocalBackend
from signoff._core.errors import Invalid, Unavailable
from signoff._server.app import create_app
from signoff._server.settings import Settings
from signoff._server.site import Site


class Server:
    """Binds its port when created. `run` serves until a signal, and `with` serves in a thread."""

    def __init__(
        self,
        service: LocalBackend,
        settings: Settings | None = None,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
    ) -> None:
        self._socket = _listen(host, port)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        self.address = f"http://{shown}:{self._socket.getsockname()[1]}"
        self.site = Site(service, settings or Settings(), self.address)
        self.url = self.site.url
        self.app = create_app(self.site)
        self._uvicorn = _Uvicorn(self)

    def first_admin_link(self) -> str | None:
        """A one-time link that makes its visitor the admin. None once an admin can sign in."""
        if (oidc := self.site.settings.oidc) and oidc.admin_groups:
            return None
        secret = self.site.service.write(sessions.invite_first_admin)
        return secret and f"{self.url}/setup?secret={secret}"

    def entry_link(self, name: str, page: str = "/") -> str:
        """A link that signs its first visitor in as `name`, who must have an account."""
        secret = self.site.service.write(sessions.make_sign_in_link, name)
        onward = {} if page == "/" else {"next": self.site.prefix + page}
        return f"{self.url}/enter?{urlencode({'secret': secret, **onward})}"

    def run(self) -> None:
        try:
            self._uvicorn.run([self._socket])
        finally:
            self._socket.close()
            self._uvicorn.startup_ended.set()

    def stop(self) -> None:
        """Refuse new requests, finish those in progress, and then stop the background jobs."""
        self._uvicorn.should_exit = True
        self.site.begin_stopping()

    def __enter__(self) -> Self:
        self._thread = threading.Thread(target=self.run, name="signoff-server", daemon=True)
        self._thread.start()
        self._uvicorn.startup_ended.wait()
        if not self._uvicorn.started:
            raise Unavailable("The server did not start. Its log says why.")
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()


class _Uvicorn(uvicorn.Server):
    def __init__(self, server: Server) -> None:
        config = uvicorn.Config(
            server.app,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=server.site.settings.trusted_proxies,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self.startup_ended = threading.Event()
        self._site = server.site

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.startup_ended.set()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._site.begin_stopping()
        super().handle_exit(sig, frame)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise Invalid(
            f"Cannot listen on {host}:{port}: {cause}. Choose another with --host or --port."
        ) from None
    # Connections inherit it. Without it, each small reply waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
