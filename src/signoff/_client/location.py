"""Which store or server a program uses."""

import os

from signoff._model.errors import Invalid
from signoff._model.values import Limits
from signoff._service import Service

DEFAULT_URL = "sqlite:///signoff.db"


def connect(url: str | None, token: str | None, limits: Limits) -> Service:
    url = str(url or os.environ.get("SIGNOFF_URL") or DEFAULT_URL)
    if url.strip().lower().startswith(("http:", "https:")):
        from signoff._remote.client import Remote  # It imports httpx.

        return Remote(url, token, limits)
    if token is not None:
        raise Invalid(
            "A token is for a server, and this is the URL of a database. Give the server's URL, "
            "as in `Signoff('https://…', token=…)` or SIGNOFF_URL."
        )
    return Service(url, limits)
