"""Checks for JSON Schema's `format` keyword: dates, addresses and so on."""

import base64
import ipaddress
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import TypeAdapter
from pydantic_core import SchemaError, SchemaValidator, core_schema

if TYPE_CHECKING:
    from jsonschema import FormatChecker

Check = Callable[[str], object]
"""Returns something false, or raises `ValueError`, for text that breaks the format."""

_TYPES = {
    "date": date,
    "date-time": datetime,
    "decimal": Decimal,
    "duration": timedelta,
    "time": time,
    "uuid": UUID,
}

# Pydantic also reads "420" as a time in 1970, which no person means and no other reader takes.
_DAY, _HOUR = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d.*"
_SPELLINGS = {
    "date": _DAY,
    "date-time": f"{_DAY}[Tt ]{_HOUR}",
    "duration": "[+-]?P.+",
    "time": _HOUR,
    "uuid": r"\w{8}(-\w{4}){3}-\w{12}",
}

_LABEL = re.compile(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)")
_MAILBOX = re.compile(r'[^\s"(),.:;<>@\[\\\]]+(\.[^\s"(),.:;<>@\[\\\]]+)*|"[^"\r\n]+"')
_NOT_IN_URI = re.compile(r'[\s"<>\\^`]|%(?![0-9A-Fa-f]{2})')

EXAMPLES = {
    "date": "2031-03-14",
    "date-time": "2031-03-14T09:30:00Z",
    "decimal": "1500.25",
    "duration": "PT1H30M",
    "time": "09:30:00",
    "json-pointer": "/items/0",
    "name-email": "Kim <kim@example.com>",
    "uuid": "3f2b8c1e-7d4a-4e59-9b60-5a1c2d3e4f70",
    **dict.fromkeys(["email", "idn-email"], "kim@example.com"),
    **dict.fromkeys(["hostname", "idn-hostname"], "www.example.com"),
    **dict.fromkeys(["uri", "iri", "url"], "https://example.com/page"),
    **dict.fromkeys(["ipv4", "ipvanyaddress"], "192.0.2.1"),
    **dict.fromkeys(["ipv4network", "ipvanynetwork"], "192.0.2.0/24"),
    "ipv6": "2001:db8::1",
}


@cache
def lenient() -> "FormatChecker":
    """The checker for a program's values. It refuses only what Pydantic could not parse."""
    return _checker({name: _readable(name) for name in _TYPES})


@cache
def strict() -> "FormatChecker":
    """The checker for what a person types. An unknown format allows anything."""
    checks: dict[str, Check] = {
        **{name: _readable(name, _SPELLINGS.get(name, ".+")) for name in _TYPES},
        **{f"uuid{number}": _uuid_of_version(number) for number in range(1, 9)},
        **dict.fromkeys(["email", "idn-email"], _is_email),
        **dict.fromkeys(["uri", "iri", "url"], _is_uri),
        **dict.fromkeys(["uri-reference", "iri-reference"], _is_uri_reference),
        **dict.fromkeys(["base64", "byte"], _is_base64),
        "name-email": lambda text: _is_email(re.sub(r"^[^<>]*<(.*)>$", r"\1", text)),
        "hostname": lambda text: text.isascii() and _is_host(text),
        "idn-hostname": _is_host,
        "ipv4": ipaddress.IPv4Address,
        "ipv6": ipaddress.IPv6Address,
        "ipvanyaddress": ipaddress.ip_address,
        "ipv4network": ipaddress.IPv4Network,
        "ipv6network": ipaddress.IPv6Network,
        "ipvanynetwork": ipaddress.ip_network,
        "ipv4interface": ipaddress.IPv4Interface,
        "ipv6interface": ipaddress.IPv6Interface,
        "ipvanyinterface": ipaddress.ip_interface,
        "json-pointer": re.compile(r"(/([^/~]|~[01])*)*").fullmatch,
        "regex": matcher,
    }
    return _checker(checks)


@cache
def patterns() -> "FormatChecker":
    """The checker for a schema itself, whose patterns must compile."""
    return _checker({"regex": matcher})


@lru_cache(1000)
def matcher(pattern: str) -> Callable[[str], object]:
    """Prefers Pydantic's engine, which knows `\\p{L}` and is linear. Lookarounds need `re`."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except SchemaError:
        return re.compile(pattern).search


def _checker(checks: dict[str, Check]) -> "FormatChecker":
    from jsonschema import FormatChecker

    checker = FormatChecker(formats=())
    for name, check in checks.items():

        def of_text(value: object, check: Check = check) -> bool:
            return not isinstance(value, str) or bool(check(value))

        checker.checks(name, raises=(ValueError, re.error))(of_text)
    return checker


def _readable(name: str, spelling: str | None = None) -> Check:
    adapter: TypeAdapter[Any] = TypeAdapter(_TYPES[name])
    return lambda text: (
        (spelling is None or re.fullmatch(spelling, text))
        and adapter.validate_python(text) is not None
    )


def _uuid_of_version(number: int) -> Check:
    return lambda text: re.fullmatch(_SPELLINGS["uuid"], text) and UUID(text).version == number


def _is_host(text: str) -> bool:
    name = text.removesuffix(".").encode("idna").decode()
    return len(name) <= 253 and all(map(_LABEL.fullmatch, name.split(".")))


def _is_email(text: str) -> bool:
    mailbox, _, host = text.rpartition("@")
    if not (text.isprintable() and _MAILBOX.fullmatch(mailbox)):
        return False
    if host.startswith("[") and host.endswith("]"):
        return bool(ipaddress.ip_address(host[1:-1].removeprefix("IPv6:")))
    return _is_host(host) and not host.endswith(".")


def _is_uri_reference(text: str) -> bool:
    _ = urlsplit(text).port  # Raises for a port or a bracketed host that cannot be read.
    return text.isprintable() and not _NOT_IN_URI.search(text)


def _is_uri(text: str) -> bool:
    parts = urlsplit(text)
    lacks_host = parts.scheme in ("http", "https", "ftp", "ws", "wss") and not parts.hostname
    return bool(parts.scheme) and not lacks_host and _is_uri_reference(text)


def _is_base64(text: str) -> bool:
    return base64.b64decode("".join(text.splitlines()), validate=True) is not None
