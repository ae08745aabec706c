"""The back end of a process that has a server's URL and a token in place of the database."""

import os
import random
import re
import time
import weakref
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from signoff._backends.long_polls import LongPoller
from signoff._backends.problems import HttpProblem
from signoff._backends.protocol import Backend
from signoff._backends.route import ALL, BASE, MAX_PAGE_SIZE, Route, routes_of
from signoff._backends.routed import RoutedBackend
from signoff._core import paging, tracing, values
from signoff._core.calls import Watch
from signoff._core.errors import Invalid, Unavailable
from signoff._core.forks import guarded
from signoff._core.insight import When
from signoff._core.values import Limits
from signoff._core.waiters import Waiter, Watchers

PATIENCE = 10.0
"""Seconds for which a request is tried again, enough for a server to restart."""

_TIMEOUT = httpx2.Timeout(60, connect=5)
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# The server has the limits that count. These only turn values into JSON.
_ANY_SIZE = Limits(args=2**62, depth=150)


class HttpBackend(RoutedBackend):
    """Implements `Backend` with one request to the server for each operation."""

    def __init__(self, url: str, token: str | None, limits: Limits) -> None:
        self._address = _read_url(url)
        self.url, self.limits = str(self._address).rstrip("/"), limits
        self._token = (token or os.environ.get("SIGNOFF_TOKEN") or "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Invalid(
                f"The server at {self.url} needs a token. Make one with `signoff tokens create`, "
                "and pass it alone as `token=` or in SIGNOFF_TOKEN."
            )
        self._open: tuple[int, httpx2.Client] | None = None
        self._watchers = Watchers()

    def send(self, route: Route, arguments: dict[str, Any]) -> Any:
        sent = {
            name: _sent(route, name, arguments[name])
            for name in route.request_fields
            if name in arguments
        }
        return self._list(route, sent) if route.is_list else self._ask(route, sent)

    def watch(self, *watches: Watch) -> Waiter:
        return self._watchers.watch(watches, self._new_poller) if watches else Waiter(())

    def _new_poller(self) -> LongPoller:
        [route] = routes_of([Backend.check_watches])
        url = self.url + BASE + route.path
        return LongPoller(url, partial(self._ask, route), self._new_client)

    def close(self) -> None:
        opened, self._open = self._open, None
        if opened and opened[0] == os.getpid():
            opened[1].close()

    def _list(self, route: Route, sent: dict[str, Any]) -> Any:
        if not route.is_paged:
            return self._ask(route, sent).items
        paging.check_limit(wanted := sent["limit"])
        items: list[Any] = []
        while len(items) < wanted:
            page = self._ask(route, sent | {"limit": min(wanted - len(items), MAX_PAGE_SIZE)})
            items += page.items
            if page.next is None:
                break
            sent = sent | {"after": page.next}
        return items

    def _ask(self, route: Route, sent: dict[str, Any]) -> Any:
        path = route.path.format_map(
            {name: _segment(name, sent[name]) for name in route.path_parameters}
        )
        rest = {name: value for name, value in sent.items() if name not in route.path_parameters}
        if route.method == "GET":
            query = {name: value for name, value in rest.items() if value is not None}
            query |= {
                name: ALL for name in rest.keys() - query if route.request_fields[name] is not None
            }
            response = self._send(route, path, params=query)
        else:
            response = self._send(route, path, content=to_json(rest))
        try:
            return route.response.validate_json(response.content or b"null")
        except ValidationError:
            raise self._stranger(response) from None

    def _send(self, route: Route, path: str, **options: Any) -> httpx2.Response:
        give_up, pause = time.monotonic() + PATIENCE, 0.05
        while True:
            try:
                response = self._http().request(
                    route.method, self.url + BASE + path, headers=tracing.headers(), **options
                )
            except httpx2.RequestError as error:
                cause, in_doubt = values.describe(error), not isinstance(error, _NOT_SENT)
            else:
                if response.is_success:
                    return response
                problem, status = _problem(response), response.status_code
                # A 503 of Signoff's own that names no time is not one that waiting would mend.
                lasting = problem and status == 503 and "retry-after" not in response.headers
                if lasting or (status != 429 and status < 500):
                    raise (problem and problem.as_error()) or self._stranger(response)
                cause, in_doubt = problem.detail if problem else f"status {status}", status != 429
            if in_doubt and not (route.idempotent or route.method == "GET"):
                raise Unavailable(
                    f"The server at {self.url} gave no answer ({cause}), so this may or may not "
                    "have taken effect. Look before you try it again."
                )
            if time.monotonic() + pause > give_up:
                raise Unavailable(
                    f"The server at {self.url} cannot be used: {cause.rstrip('.')}. Check the URL, "
                    "and that the server is running."
                )
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, 1)

    @guarded
    def _new_client(self) -> httpx2.Client:
        # Plain HTTP to this machine wants neither a proxy nor the time to load certificates.
        far = self._address.scheme == "https" or not _is_loopback(self._address.host)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        return httpx2.Client(headers=headers, timeout=_TIMEOUT, trust_env=far, verify=far)

    def _http(self) -> httpx2.Client:
        opened = self._open
        if opened is None or opened[0] != os.getpid():  # A connection cannot cross a fork.
            client = self._new_client()
            opened = self._open = os.getpid(), client
            weakref.finalize(self, client.close)
        return opened[1]

    def _stranger(self, response: httpx2.Response) -> Exception:
        if response.status_code == 413:
            return Invalid(f"A proxy before {self.url} finds this too large. Raise its limit.")
        moved = f" to {response.headers['location']}" if response.has_redirect_location else ""
        return Unavailable(
            f"{self.url} does not answer as a Signoff server of this release does (status "
            f"{response.status_code}{moved}). Check the URL, with its scheme and any path prefix."
        )


def _read_url(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        address = httpx2.URL()
    if not address.host or address.userinfo or address.query or address.fragment:
        raise Invalid(
            "A server's URL is its address alone, such as https://example.com/signoff. The token "
            "goes in `token=` or SIGNOFF_TOKEN."
        )
    return address.copy_with(path=address.path.rstrip("/").removesuffix(BASE) or "/")


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")


def _sent(route: Route, name: str, value: Any) -> Any:
    """In a form that means to the server what it would mean to an embedded store."""
    kind = route.types[name]
    if kind == When | None and isinstance(value, datetime):
        return value.isoformat()  # If it names no zone, the policy's applies.
    if route.method == "GET" and kind == str | None and not isinstance(value, str | None):
        values.name(value, f"The {name}")  # A query would turn it into text.
    return _plain(name, value)


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime) and value.tzinfo is None:
        value = value.astimezone()  # The server may be in another zone.
    if isinstance(value, str) and name != "result":
        return values.text(value, f"the {name}", _ANY_SIZE)
    return values.plain(value, f"the {name}", _ANY_SIZE)


def _segment(name: str, value: Any) -> str:
    # Dots too, or an id of `..` would be read as a step up.
    return quote(values.name(value, f"The {name}"), safe="").replace(".", "%2E")


def _problem(response: httpx2.Response) -> HttpProblem | None:
    try:
        return HttpProblem.model_validate_json(response.content)
    except ValidationError:
        return None
