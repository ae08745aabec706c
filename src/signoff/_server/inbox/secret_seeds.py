"""Makes a form that creates a token or a link give the same one when a reload posts it again."""

import hmac
import json
import secrets

from signoff._server import browser
from signoff._server.inbox.page_context import PageContext


def nonce() -> str:
    """For the form's hidden field `once`."""
    return secrets.token_hex(16)


def seed(page: PageContext) -> str | None:
    """The seed of the new secret: a hash of the form, keyed with the session's cookie.

    The store does not hold that cookie, so nobody else can compute the seed.
    """
    session = browser.cookie(page.request, "session")
    if not (session and page.field("once")):
        return None
    sent = [page.request.url.path, sorted((name, page.field(name)) for name in page.form)]
    return hmac.new(session.encode(), json.dumps(sent).encode(), "sha256").hexdigest()
