"""Calls to a vendor over HTTP, and the access token that most of them need."""

import json
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx2

from signoff._channels.failures import Failure, answer_text
from signoff._channels.transport.library_logs import captured_logs
from signoff._core import clock
from signoff._core.translatable import say

T = TypeVar("T")

TIMEOUT = 15
_MOST_BYTES = 2_000_000
_LONGEST_WAIT = 3600


@dataclass(frozen=True)
class Response:
    host: str
    status: int
    headers: httpx2.Headers
    content: bytes

    @property
    def wait(self) -> float:
        """The seconds that the other side asks us to wait before the next call."""
        if self.status not in (400, 429, 503):
            return 0
        asked = self.headers.get("retry-after") or self.headers.get("x-ogw-ratelimit-reset", "")
        seconds = 5.0 if self.status == 429 else 0.0
        with suppress(ValueError):
            seconds = int(asked) if asked.isdecimal() else _until(asked)
        return min(max(seconds, 0), _LONGEST_WAIT)

    def json(self, *status_keys: str) -> dict[str, Any]:
        """The body as a JSON object, which must have one of `status_keys` if any are given."""
        with suppress(ValueError, RecursionError):
            body = json.loads(self.content)
            if isinstance(body, dict) and (body.keys() & status_keys or not status_keys):
                return body
        self.check()
        raise Failure(
            say(
                "{host} answered, but not as this type of channel expects. Check the address, "
                "and that no proxy answers in its place.",
                host=self.host,
            ),
            retryable=True,
        )

    def check(self) -> None:
        if 200 <= self.status < 300:
            return
        advice = say("Check the address and the credentials.")
        if 300 <= self.status < 400:
            advice = say("Redirects are not followed: give the final address.")
        elif retryable := self.status in (408, 425, 429) or self.status >= 500:
            advice = say("It may be down or busy.")
        raise Failure(
            answer_text(self.host, f"HTTP {self.status}", "", advice),
            retryable=self.status >= 400 and retryable,
            wait=self.wait,
            code=self.status,
        )


class Http:
    def __init__(self) -> None:
        # A proxy from the environment could not reach this machine's own ports.
        direct = {f"all://{host}": None for host in ("127.0.0.1", "localhost", "[::1]")}
        self._client = httpx2.Client(
            timeout=TIMEOUT, mounts=direct, headers={"User-Agent": "Signoff"}
        )

    def call(
        self, method: str, url: str, *, params: dict[str, Any] | None = None, **options: Any
    ) -> Response:
        """Make a request. `params` are added to the URL's own query."""
        target = httpx2.URL(url).copy_merge_params(params) if params else httpx2.URL(url)
        host = target.netloc.decode()
        try:
            with captured_logs(), self._client.stream(method, target, **options) as response:
                return Response(host, response.status_code, response.headers, _body(response))
        except httpx2.TimeoutException:
            why: str = say("it gave no answer in {seconds} seconds", seconds=TIMEOUT)
        except httpx2.HTTPError as error:
            why = str(error).rstrip(".") or type(error).__name__
        raise Failure(
            say(
                "Cannot reach {host}: {why}. Check the address and the network.", host=host, why=why
            ),
            retryable=True,
        )

    def close(self) -> None:
        self._client.close()


class AccessToken:
    """An access token that is fetched when needed. `fetch` returns it with its life in seconds."""

    def __init__(self, fetch: Callable[[], tuple[str, float]], expired: Collection[object]) -> None:
        self._fetch, self._expired = fetch, expired
        self._lock = threading.Lock()
        self._until = 0.0
        self.value = ""

    def use(self, call: Callable[[str], T]) -> T:
        """Call with the token. If the vendor says it has expired, fetch a new one and retry."""
        try:
            return call(self._current())
        except Failure as failure:
            if failure.code not in self._expired:
                raise
        self._until = 0
        return call(self._current())

    def _current(self) -> str:
        with self._lock:
            if (now := clock.now().timestamp()) >= self._until:
                self.value, life = self._fetch()
                self._until = now + life - 300
            return self.value


def _body(response: httpx2.Response) -> bytes:
    """Read the body up to a size and a deadline. The client's timeout is only for each read."""
    content, deadline = b"", time.monotonic() + TIMEOUT
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > _MOST_BYTES or time.monotonic() > deadline:
            break
    return content


def _until(date: str) -> float:
    return parsedate_to_datetime(date).timestamp() - time.time()
