"""A TCP relay on loopback, which can hold a sender up in the middle of what it sends."""

import socket
import threading
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

_CHUNK = 65536


class Relay(ExitStack):
    """Stands before the server at `url`, and is reached at its own `url`.

    Once a connection has sent `after` bytes, `stalled` is set and no more passes until `go_on`.
    """

    def __init__(self, url, after=300_000):
        super().__init__()
        self.stalled, self._open, self._after = threading.Event(), threading.Event(), after
        self._door = self._keep(socket.create_server(("127.0.0.1", 0)))
        self._port = urlsplit(url).port
        self.url = url.replace(f":{self._port}/", f":{self._door.getsockname()[1]}/")
        self.callback(self.go_on)
        threading.Thread(target=self._accept, daemon=True).start()

    def go_on(self):
        self._open.set()

    def _keep(self, end):
        self.callback(end.close)
        self.callback(_hang_up, end)
        return end

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._keep(self._door.accept()[0])
                far = self._keep(socket.create_connection(("127.0.0.1", self._port)))
                for way in ((near, far, self._after), (far, near, float("inf"))):
                    threading.Thread(target=self._pass, args=way, daemon=True).start()

    def _pass(self, source, target, allowed):
        with suppress(OSError):
            while data := source.recv(_CHUNK):
                if (allowed := allowed - len(data)) < 0:
                    self.stalled.set()
                    self._open.wait()
                target.sendall(data)
        _hang_up(target)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
