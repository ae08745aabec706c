"""Opening the store that a command names."""

import os
from pathlib import Path

from signoff._client.location import DEFAULT_URL
from signoff._client.signoff import Signoff
from signoff._model.errors import NotFound


def connect(url: str | None, *, create: bool = False) -> Signoff:
    """Only a command that sets something up passes `create`.

    For any other a new, empty store would be a wrong answer: a mistyped path would have no
    reviews pending and a perfect audit trail.
    """
    url = url or os.environ.get("SIGNOFF_URL") or DEFAULT_URL
    if not create and url.strip().lower().startswith("sqlite"):
        from signoff._store.engine import read_url

        path = Path(str(read_url(url).database))
        if not os.path.exists(path):
            raise NotFound(
                f"There is no store at {path}. Name yours with --url or SIGNOFF_URL, or run this "
                "in the folder where your agent runs."
            )
    return Signoff(url)
