"""Errors as responses: an RFC 9457 problem, or a page for a person."""

import re
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from signoff._backends.problems import HttpProblem
from signoff._core import errors
from signoff._server.http_errors import NotSignedIn, RetryLater, status_of
from signoff._server.site import site_of

_JSON_PATHS = ("/api/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/channels/")


def install(app: FastAPI) -> None:
    for kind in (errors.SignoffError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, respond)


def respond(request: Request, error: BaseException) -> Response:
    site, headers = site_of(request), {}
    if isinstance(error, RequestValidationError):
        fields = {str(each["loc"][-1]): each["msg"] for each in error.errors()}
        details = " ".join(f"{name}: {problem}." for name, problem in fields.items())
        error = errors.Invalid(f"This request is not complete. {details}", fields=fields)
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
    else:
        status = status_of(error) if isinstance(error, errors.SignoffError | errors.Paused) else 500
    if isinstance(error, RetryLater):
        headers["Retry-After"] = str(error.seconds)
    elif isinstance(error, errors.Unavailable) and site.service.url in str(error):
        site.note_outage(str(error))  # Callers must not learn the store's URL.
        error = errors.Unavailable("The server's store is not answering. Its log says why.")
        headers["Retry-After"] = "1"

    path = request.scope["path"]
    is_page = not path.removeprefix(site.prefix).startswith(_JSON_PATHS)
    if is_page and isinstance(error, NotSignedIn):
        back = request.scope["raw_path"].decode("latin-1") + f"?{request.url.query}".rstrip("?")
        query = {"next": back}
        if request.method not in ("GET", "HEAD"):  # Back to the page that had the form.
            page = re.sub(r"^\w+://[^/]*", "", request.headers.get("referer", ""))
            query = {"next": page, "unsent": "1"}
        return RedirectResponse(f"{site.prefix}/signin?{urlencode(query)}", 303)
    if is_page and site.error_page:
        response = site.error_page(request, status, error)
    else:
        response = _problem(status, error)
    response.headers.update(headers)
    return response


def _problem(status: int, error: BaseException) -> Response:
    detail = error.detail if isinstance(error, HTTPException) else str(error)
    body = HttpProblem.of(error, status, detail).model_dump_json(exclude_none=True)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(body, status, headers, "application/problem+json")
