"""Fakes of vendors' clouds on loopback, built from their docs. None uses Signoff's own wire code.

A fake refuses what its vendor would, with that vendor's error. A request of a shape that the docs
do not allow is also kept in `faults`, which fails the test.
"""

import base64
import hashlib
import hmac
import itertools
import json
import os
import queue
import re
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx2
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from signoff.testing import Clock

from support import eventually


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Post:
    """A message as its readers see it now."""

    to: str
    text: str
    link: str
    mentions: list = field(default_factory=list)
    buttons: dict = field(default_factory=dict)
    id: str = ""
    changes: int = 0

    def become(self, other):
        self.text, self.link, self.buttons = other.text, other.link, other.buttons
        self.changes += 1


@dataclass
class Instance:
    """An approval in a vendor's own system."""

    id: str
    fields: dict
    status: str = "pending"
    people: list = field(default_factory=list)
    """Who gave that verdict. None stands for an automatic pass."""
    key: str = ""


class Fake:
    """`answer(call)` returns a body, or a status with a body and perhaps headers.

    One with buttons has `press(post, user, action)`, which returns a function that delivers that
    click. One with approvals has `announce(instance)`. Each of its secrets holds "s3cret".
    """

    def __init__(self):
        self.calls, self.posts, self.faults = [], [], []
        self.instances, self.tokens = [], []
        self.notes = []
        """What was said to one who clicked."""
        self.troubles = []
        """Answers to give in place of the real ones, each once. A function may do as it likes."""
        self.callback_url = None
        self.sockets, self.frames = [], queue.Queue()
        self._numbers, self._times, self._socket_server = itertools.count(1), {}, None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self._server.handle_error = lambda *_: None  # A client that was killed.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        if self._socket_server:
            self._socket_server.shutdown()
        assert not self.faults

    def number(self):
        return next(self._numbers)

    def new_token(self):
        self.tokens.append(f"s3cret-token-{self.number()}")
        return self.tokens[-1]

    def post(self, id):
        return next((post for post in self.posts if post.id == id), None)

    def instance(self, id):
        return next((each for each in self.instances if id in (each.id, each.key)), None)

    def is_sign_in(self, call):
        """Troubles are kept for the calls that do the work."""
        return False

    def over(self, most, key=""):
        """Count a call, and say whether it passes the limit for a minute."""
        now = Clock().now().timestamp()
        self._times[key] = [at for at in self._times.get(key, []) if at > now - 60] + [now]
        if too_many := len(self._times[key]) > most:
            self.faults.append(f"over {most} calls in a minute")
        return too_many

    def call_back(self, method="POST", **request):
        with httpx2.Client(verify=False, trust_env=False, timeout=60) as client:
            return client.request(method, self.callback_url, **request)

    @property
    def socket_url(self):
        if not self._socket_server:
            self._socket_server = serve(self._serve_socket, "127.0.0.1", 0, close_timeout=0.1)
            threading.Thread(target=self._socket_server.serve_forever, daemon=True).start()
        return f"ws://127.0.0.1:{self._socket_server.socket.getsockname()[1]}"

    def connection(self):
        return eventually(lambda: self.sockets)[-1]

    def push(self, frame):
        """Send a frame over the long connection, and return the answer."""
        self.connection().send(frame)
        return self.frames.get(timeout=60)

    def greet(self, socket):
        """Say whether a new connection is let in."""
        return True

    def hear(self, socket, frame):
        self.frames.put(frame)

    def _serve_socket(self, socket):
        try:
            if self.greet(socket):
                self.sockets.append(socket)
                for frame in socket:
                    self.hear(socket, frame)
        except ConnectionClosed:
            pass
        except Exception:
            self.faults.append(traceback.format_exc())
        finally:
            self.sockets = [each for each in self.sockets if each is not socket]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake, url = self.server.fake, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        fake.calls.append(call)
        try:
            answer = fake.troubles.pop(0) if fake.troubles and not fake.is_sign_in(call) else None
            answer = answer(call) if callable(answer) else answer or fake.answer(call)
        except Exception:
            fake.faults.append(traceback.format_exc())
            answer = 400, {}
        status, content, *more = answer if isinstance(answer, tuple) else (200, answer)
        content = content.encode() if isinstance(content, str) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(more[0] if more else {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_PATCH = do_POST

    def log_message(self, *_):
        pass


def mac(key, message):
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def plain_post(to, text, mentions=()):
    """A message that is all text. Its link is the last address in it."""
    return Post(to, text, re.findall(r"http://127\S+", text)[-1], list(mentions))


def seal(token, key, receiver, message, timestamp, nonce="n1"):
    """The envelope that WeCom and DingTalk share: the ciphertext, and its signature."""
    secret, body = base64.b64decode(f"{key}="), message.encode()
    plain = os.urandom(16) + len(body).to_bytes(4) + body + receiver.encode()
    sealed = base64.b64encode(aes(secret, secret[:16], plain, 32)).decode()
    signed = "".join(sorted([token, str(timestamp), nonce, sealed]))
    return sealed, hashlib.sha1(signed.encode()).hexdigest()


def aes(key, iv, plain, block):
    fill = block - len(plain) % block
    return (
        Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(plain + bytes([fill] * fill))
    )
