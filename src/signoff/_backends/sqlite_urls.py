"""Converting between a SQLite file's path and its URL.

SQLAlchemy is imported on first use, because a client of a server never needs it.
"""

import os
from pathlib import Path


def file_of(url: str) -> Path | None:
    """The path in a SQLite URL, which may be relative. None for any other or a malformed URL."""
    if not url.strip().lower().startswith("sqlite"):
        return None
    from sqlalchemy import exc, make_url

    try:
        parsed = make_url(url.strip())
    except (exc.ArgumentError, ValueError):
        return None
    is_sqlite = parsed.get_backend_name().lower() == "sqlite" and not parsed.host
    if not is_sqlite or not parsed.database or parsed.database == ":memory:":
        return None
    return Path(os.path.expanduser(parsed.database))


def url_of(file: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(file.absolute())).render_as_string()
