"""Choosing and opening the store or server that a program uses."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress

from signoff._backends import known_stores
from signoff._backends.programs import Program, calling_program
from signoff._backends.protocol import Backend
from signoff._backends.sqlite_urls import file_of, url_of
from signoff._core.errors import Invalid
from signoff._core.forks import guarded
from signoff._core.values import Limits

DEFAULT_URL = "sqlite:///signoff.db"


@guarded
def connect(url: str | None, token: str | None, limits: Limits) -> Backend:
    """Only the chosen back end is imported: the local one loads SQLAlchemy and every operation."""
    url = choose(url, token)
    if is_server(url):
        from signoff._backends.http import HttpBackend

        return HttpBackend(url, token, limits)
    from signoff._backends.local import LocalBackend

    return LocalBackend(resolve(url), limits)


def choose(url: str | None, token: str | None = None) -> str:
    """The URL that was given, else the environment's, else the default.

    A token means that a server should judge the calls, so falling back to a local store, which
    would allow them all, is an error. Only an explicit database URL overrides SIGNOFF_TOKEN.
    """
    chosen = str(url or os.environ.get("SIGNOFF_URL") or DEFAULT_URL)
    if is_server(chosen):
        return chosen
    if token is not None:
        raise Invalid(
            "A token is for a server, and this is the URL of a database. Give the server's URL, "
            "as in `Signoff('https://…', token=…)` or SIGNOFF_URL."
        )
    if not url and os.environ.get("SIGNOFF_TOKEN", "").strip():
        raise Invalid(
            "SIGNOFF_TOKEN is set, but SIGNOFF_URL names no server. Set SIGNOFF_URL to the "
            "server's address, as in https://signoff.example.com, or unset SIGNOFF_TOKEN to use "
            "a database directly."
        )
    return chosen


def is_server(url: str) -> bool:
    return url.strip().lower().startswith(("http:", "https:"))


def resolve(url: str, find_program: Callable[[], Program | None] = calling_program) -> str:
    """Turn a relative SQLite URL into that of the store which the program has used so far."""
    file = file_of(url)
    if file is None or file.is_absolute():
        return url
    try:
        program = find_program()
        return url_of(known_stores.find(program, file) if program else file)
    except FileNotFoundError:
        raise Invalid(
            f"The working folder has been deleted, so {file} is nowhere. Name the store by its "
            "absolute path, in SIGNOFF_URL or `Signoff(url)`."
        ) from None


def as_option(url: str) -> str:
    """The `--url` option that a command run in the working folder needs for this store, if any."""
    if not url.startswith("sqlite:") or os.environ.get("SIGNOFF_URL"):
        return ""
    with suppress(OSError):
        if os.path.samefile(str(file_of(url)), str(file_of(DEFAULT_URL))):
            return ""
    return f" --url {shlex.quote(url)}"
