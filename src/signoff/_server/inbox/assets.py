"""Serves styles, scripts and the icon. A URL holds the content's hash, so it can be cached."""

import hashlib
from functools import cache
from pathlib import Path

from fastapi import APIRouter, Response

_FOLDER = Path(__file__).parent / "static"
_SOURCES = {
    "inbox.css": ("css/*.css", "text/css"),
    "dark.css": ("dark.css", "text/css"),
    "inbox.js": ("js/*.js", "text/javascript"),
    "icon.svg": ("icon.svg", "image/svg+xml"),
}

router = APIRouter()


def path(name: str) -> str:
    return f"/static/{name}?v={_content(name)[1]}"


@router.get("/static/{name}")
async def asset(name: str, v: str = "") -> Response:
    if name not in _SOURCES:
        return Response(status_code=404)
    content, version = _content(name)
    # While servers are upgraded one by one, an old one may be asked for the new version.
    keep = "public, max-age=31536000, immutable" if v == version else "no-cache"
    return Response(content, media_type=_SOURCES[name][1], headers={"Cache-Control": keep})


@cache
def _content(name: str) -> tuple[bytes, str]:
    content = b"\n".join(file.read_bytes() for file in sorted(_FOLDER.glob(_SOURCES[name][0])))
    return content, hashlib.sha256(content).hexdigest()[:12]
