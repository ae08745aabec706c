"""Signing in through an OpenID Connect provider: the code flow, with PKCE and a nonce."""

import hmac
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from itsdangerous import BadData, URLSafeTimedSerializer

from signoff._accounts import sign_on
from signoff._core import values
from signoff._core.errors import Forbidden, Invalid
from signoff._core.translatable import say
from signoff._server import browser
from signoff._server.claims import Claims
from signoff._server.http_errors import ProviderFailed
from signoff._server.inbox.pages import sign_in as sign_in_page
from signoff._server.settings import OidcSettings
from signoff._server.site import Site

log = logging.getLogger("signoff.server")

_SIGN_IN_TIMEOUT = timedelta(minutes=15)


def install(app: FastAPI, site: Site, settings: OidcSettings) -> None:
    if settings.admits_nobody:
        log.warning("Single sign-on admits nobody. Set `oidc.allowed_groups` or `allowed_domains`.")
    provider = _Provider(site, settings)
    app.add_route("/oidc/start", provider.start)
    app.add_route("/oidc/callback", provider.callback)


class _Provider:
    """The state of a sign-in is kept in a signed cookie, so any server can finish it."""

    def __init__(self, site: Site, settings: OidcSettings) -> None:
        self._site, self._settings = site, settings
        self._redirect_uri = f"{site.url}/oidc/callback"
        self._signer = URLSafeTimedSerializer(site.key, salt="oidc")
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret and settings.client_secret.get_secret_value(),
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "timeout": 10,
            },
        )

    async def start(self, request: Request) -> Response:
        next = request.query_params.get("next", "")[:2000]
        try:
            with self._failures():
                saved = await self._client.create_authorization_url(self._redirect_uri)
        except ProviderFailed as error:
            return await run_in_threadpool(sign_in_page.refused, request, error, next)
        response = RedirectResponse(saved.pop("url"), 303)
        signed = self._signer.dumps(saved | {"next": next})
        browser.set_cookie(request, response, "oidc", signed, _SIGN_IN_TIMEOUT)
        return response

    async def callback(self, request: Request) -> Response:
        saved = {"next": ""}
        try:
            saved = self._saved_state(request)
            code = self._code(request)
            with self._failures():
                claims = await self._claims(code, saved)
            session = await run_in_threadpool(self._sign_in, claims)
        except (Forbidden, Invalid, ProviderFailed) as error:
            return await run_in_threadpool(sign_in_page.refused, request, error, saved["next"])
        response = browser.signed_in(request, session, saved["next"])
        browser.set_cookie(request, response, "oidc", "", timedelta())
        return response

    def _saved_state(self, request: Request) -> dict[str, str]:
        cookie, state = browser.cookie(request, "oidc") or "", request.query_params.get("state", "")
        try:
            saved: dict[str, str] = self._signer.loads(cookie, _SIGN_IN_TIMEOUT.seconds)
            if hmac.compare_digest(saved["state"].encode(), state.encode()):
                return saved
        except BadData:
            pass
        raise Forbidden(
            say(
                "This sign-in took too long, or began in another browser or at another address. "
                "Begin again at {url}",
                url=f"{self._site.url}/signin",
            )
        )

    def _code(self, request: Request) -> str:
        answer = request.query_params
        if "code" in answer:
            return answer["code"]
        why = values.shorten(answer.get("error_description") or answer.get("error", ""), 300)
        raise Forbidden(
            say("{provider} did not sign you in. {why}", provider=self._settings.label, why=why)
        )

    async def _claims(self, code: str, saved: dict[str, str]) -> Claims:
        client = self._client
        token = await client.fetch_access_token(
            self._redirect_uri, code=code, code_verifier=saved["code_verifier"]
        )
        issuer = client.server_metadata["issuer"]
        # Google may leave the scheme out.
        spellings = [issuer, issuer.partition("://")[2]] if self._settings.is_google else [issuer]
        checks = {"iss": {"essential": True, "values": spellings}}
        token["userinfo"] = dict(await client.parse_id_token(token, saved["nonce"], checks))
        claims = Claims(self._settings, token["userinfo"] | {"iss": issuer})
        if claims.is_partial and "userinfo_endpoint" in client.server_metadata:
            return claims.completed(await client.userinfo(token=token))
        return claims

    def _sign_in(self, claims: Claims) -> str:
        service = self._site.service
        if self._settings.admits_nobody:
            raise Forbidden(
                say(
                    "Nobody may sign in with {provider} yet. Ask an admin to set "
                    "“oidc.allowed_groups” or “oidc.allowed_domains”.",
                    provider=self._settings.label,
                )
            )
        name = service.peek(sign_on.account_of, claims.subject) or claims.name()
        profile = claims.profile()
        if refusal := claims.refusal(name):
            service.write(sign_on.revoke_access, claims.subject, profile)
            raise Forbidden(refusal)
        length = self._site.settings.session
        return service.write(sign_on.sign_in, claims.subject, name, profile, length)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A provider can answer with anything.
            cause = error.error if isinstance(error, AuthlibBaseError) else type(error).__name__
            log.warning("Signing in at %s failed: %a", self._settings.issuer, str(error) or cause)
            raise ProviderFailed(
                say(
                    "Signing in with {provider} failed ({cause}). Try again, or ask an admin to "
                    "check the server's log and its “oidc” settings.",
                    provider=self._settings.label,
                    cause=cause,
                )
            ) from None
