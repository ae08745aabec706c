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
from signoff._backends.route import (
    ALL,
    APPLICATION,
    BASE,
    EVERYONE,
    MAX_PAGE_SIZE,
    Route,
    route,
    routes_of,
)
from signoff._backends.routed import RoutedBackend
from signoff._core import paging, tracing, values
from signoff._core.calls import Watch
from signoff._core.errors import Invalid, Unavailable
from signoff._core.forks import guarded
from signoff._core.insight import When
from signoff._core.people import Me
from signoff._core.values import Limits
from signoff._core.waiters import Waiter, Watchers

PATIENCE = 10.0
"""For how many seconds a failed request is retried. That is enough for a server to restart."""

_TIMEOUT = httpx2.Timeout(60, connect=5)
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
# The server enforces the real limits. The client only converts values to JSON.
_NO_LIMITS = Limits(args=2**62, depth=150)


class HttpBackend(RoutedBackend):
    """Implements `Backend` with one request to the server for each operation."""

    def __init__(self, url: str, token: str | None, limits: Limits) -> None:
        self._address = _parse_url(url)
        self.url, self.limits = str(self._address).rstrip("/"), limits
        self._token = (token or os.environ.get("SIGNOFF_TOKEN") or "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise Invalid(
                f"The server at {self.url} needs a token. Make one with `signoff tokens create`, "
                "and pass it alone as `token=` or in SIGNOFF_TOKEN."
            )
        self._pid_and_client: tuple[int, httpx2.Client] | None = None
        self._watchers = Watchers()

    def send(self, route: Route, arguments: dict[str, Any]) -> Any:
        fields = {
            name: _encode(route, name, arguments[name])
            for name in route.request_fields
            if name in arguments
        }
        if "application" in route.roles:
            fields["by"] = values.name(arguments["by"].name, "The person who decides (`by`)")
        return self._list(route, fields) if route.is_list else self._call(route, fields)

    @route("GET /me", EVERYONE + APPLICATION)
    def me(self) -> Me:
        """Whom the token stands for. A database has no such operation."""
        found: Me = self._call(routes_of([HttpBackend.me])[0], {})
        return found

    def watch(self, *watches: Watch) -> Waiter:
        return self._watchers.watch(watches, self._new_poller) if watches else Waiter(())

    def _new_poller(self) -> LongPoller:
        [route] = routes_of([Backend.check_watches])
        url = self.url + BASE + route.path
        return LongPoller(url, partial(self._call, route), self._new_client)

    def close(self) -> None:
        opened, self._pid_and_client = self._pid_and_client, None
        if opened and opened[0] == os.getpid():
            opened[1].close()

    def _list(self, route: Route, fields: dict[str, Any]) -> Any:
        """Request as many pages as it takes to reach the caller's `limit`."""
        if not route.is_paged:
            return self._call(route, fields).items
        paging.check_limit(wanted := fields["limit"])
        items: list[Any] = []
        while len(items) < wanted:
            page = self._call(route, fields | {"limit": min(wanted - len(items), MAX_PAGE_SIZE)})
            items += page.items
            if page.next is None:
                break
            fields = fields | {"after": page.next}
        return items

    def _call(self, route: Route, fields: dict[str, Any]) -> Any:
        in_path = {name: _path_segment(name, fields[name]) for name in route.path_parameters}
        path = route.path.format_map(in_path)
        rest = {name: value for name, value in fields.items() if name not in in_path}
        if route.method == "GET":
            response = self._request(route, path, params=_query(route, rest))
        else:
            response = self._request(route, path, content=to_json(rest))
        try:
            return route.response.validate_json(response.content or b"null")
        except ValidationError:
            raise self._unexpected(response) from None

    def _request(self, route: Route, path: str, **options: Any) -> httpx2.Response:
        """Send a request until it succeeds, as long as sending it again is safe and may help."""
        deadline, delay = time.monotonic() + PATIENCE, 0.05
        while True:
            problem = None
            try:
                response = self._client().request(
                    route.method, self.url + BASE + path, headers=tracing.headers(), **options
                )
            except httpx2.RequestError as error:
                cause, may_have_run = values.describe(error), not isinstance(error, _NOT_SENT)
            else:
                if response.is_success:
                    return response
                problem, status = _problem(response), response.status_code
                # Signoff's own 503 has a Retry-After header whenever trying again can help.
                is_final = problem and status == 503 and "retry-after" not in response.headers
                if is_final or (status != 429 and status < 500):
                    raise (problem and problem.as_error()) or self._unexpected(response)
                cause = problem.detail if problem else f"status {status}"
                may_have_run = status != 429
            if may_have_run and not (route.idempotent or route.method == "GET"):
                raise Unavailable(
                    f"The server at {self.url} gave no answer ({cause}), so this may or may not "
                    "have taken effect. Look before you try it again."
                )
            if time.monotonic() + delay > deadline:
                # If Signoff itself answered, the URL is right and its answer says what to do.
                advice = "" if problem else " Check the URL, and that the server is running."
                raise Unavailable(
                    f"The server at {self.url} cannot be used: {cause.rstrip('.')}.{advice}"
                )
            time.sleep(delay * random.uniform(0.5, 1))
            delay = min(delay * 2, 1)

    @guarded
    def _new_client(self) -> httpx2.Client:
        # Plain HTTP to this machine must not use a proxy, and need not load certificates.
        is_remote = self._address.scheme == "https" or not _is_loopback(self._address.host)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        return httpx2.Client(
            headers=headers, timeout=_TIMEOUT, trust_env=is_remote, verify=is_remote
        )

    def _client(self) -> httpx2.Client:
        opened = self._pid_and_client
        if opened is None or opened[0] != os.getpid():  # A forked child needs its own connections.
            client = self._new_client()
            opened = self._pid_and_client = os.getpid(), client
            weakref.finalize(self, client.close)
        return opened[1]

    def _unexpected(self, response: httpx2.Response) -> Exception:
        """The error for a response that did not come from a Signoff server of this release."""
        if response.status_code == 413:
            return Invalid(f"A proxy before {self.url} finds this too large. Raise its limit.")
        moved = f" to {response.headers['location']}" if response.has_redirect_location else ""
        return Unavailable(
            f"{self.url} does not answer as a Signoff server of this release does (status "
            f"{response.status_code}{moved}). Check the URL, with its scheme and any path prefix."
        )


def _parse_url(url: str) -> httpx2.URL:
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


def _encode(route: Route, name: str, value: Any) -> Any:
    """Convert an argument to JSON data that the server reads as a local store would read it."""
    kind = route.types[name]
    if kind == When | None and isinstance(value, datetime):
        return value.isoformat()  # Without a time zone, the policy's applies.
    if route.method == "GET" and kind == str | None and not isinstance(value, str | None):
        values.name(value, f"The {name}")  # Refuse it: a query string would make it text.
    return _to_json_data(name, value)


def _to_json_data(name: str, value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime) and value.tzinfo is None:
        value = value.astimezone()  # The server may be in another zone.
    if isinstance(value, str) and name != "result":
        return values.text(value, f"the {name}", _NO_LIMITS)
    return values.plain(value, f"the {name}", _NO_LIMITS)


def _query(route: Route, fields: dict[str, Any]) -> dict[str, Any]:
    """A query string has no null. None is left out, or is `ALL` where the default differs."""
    return {
        name: ALL if value is None else value
        for name, value in fields.items()
        if value is not None or route.request_fields[name] is not None
    }


def _path_segment(name: str, value: Any) -> str:
    # Dots are escaped too, or the id `..` would mean the parent path.
    return quote(values.name(value, f"The {name}"), safe="").replace(".", "%2E")


def _problem(response: httpx2.Response) -> HttpProblem | None:
    try:
        return HttpProblem.model_validate_json(response.content)
    except ValidationError:
        return None
