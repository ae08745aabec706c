"""Between a SQLite file and its URL."""

import os
from pathlib import Path


def file_of(url: str) -> Path | None:
    """The file of a SQLite URL, as the URL spells it. Opening a wrong URL says what is wrong."""
    from sqlalchemy import exc, make_url  # It loads with the first store.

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
