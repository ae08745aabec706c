"""Signing in through an OpenID Connect provider: the code flow, with PKCE and a nonce."""

import hmac
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from itsdangerous import BadData, URLSafeTimedSerializer

from signoff._model import values
from signoff._model.errors import Forbidden
from signoff._model.people import Role
from signoff._server import browser
from signoff._server.refusals import ProviderFailed
from signoff._server.settings import OidcSettings
from signoff._server.site import Site
from signoff._service import sessions

log = logging.getLogger("signoff.server")

_TIME_AT_PROVIDER = timedelta(minutes=15)


def install(app: FastAPI, site: Site, settings: OidcSettings) -> None:
    provider = _Provider(site, settings)
    app.add_route("/oidc/start", provider.start)
    app.add_route("/oidc/callback", provider.callback)


class _Provider:
    """What a sign-in has to remember is in a signed cookie, so any server can finish it."""

    def __init__(self, site: Site, settings: OidcSettings) -> None:
        self._site, self._settings = site, settings
        self._back = f"{site.url}/oidc/callback"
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
        with self._failures():
            begun = await self._client.create_authorization_url(self._back)
        response = RedirectResponse(begun.pop("url"), 303)
        begun["next"] = request.query_params.get("next", "")[:2000]
        browser.set_cookie(request, response, "oidc", self._signer.dumps(begun), _TIME_AT_PROVIDER)
        return response

    async def callback(self, request: Request) -> Response:
        begun, answer = self._begun(request), request.query_params
        if "code" not in answer:
            why = values.shorten(answer.get("error_description") or answer.get("error", ""), 300)
            raise Forbidden(f"{self._settings.label} did not sign you in. {why}".strip())
        with self._failures():
            claims = await self._claims(answer["code"], begun)
        session = await run_in_threadpool(self._sign_in, claims)
        response = browser.signed_in(request, session, begun["next"])
        browser.set_cookie(request, response, "oidc", "", timedelta())
        return response

    def _begun(self, request: Request) -> dict[str, str]:
        cookie, state = browser.cookie(request, "oidc") or "", request.query_params.get("state", "")
        try:
            begun: dict[str, str] = self._signer.loads(cookie, _TIME_AT_PROVIDER.seconds)
            if hmac.compare_digest(begun["state"].encode(), state.encode()):
                return begun
        except BadData:
            pass
        raise Forbidden(
            "This sign-in took too long, or began in another browser or at another address. "
            f"Begin again at {self._site.url}/signin."
        )

    async def _claims(self, code: str, begun: dict[str, str]) -> dict[str, Any]:
        client, settings = self._client, self._settings
        token = await client.fetch_access_token(
            self._back, code=code, code_verifier=begun["code_verifier"]
        )
        claims = token["userinfo"] = dict(await client.parse_id_token(token, begun["nonce"]))
        wanted = filter(None, (settings.name_claim, settings.groups_claim))
        lacking = any(_claim(claims, name) is None for name in wanted)
        if lacking and "userinfo_endpoint" in client.server_metadata:
            return dict(await client.userinfo(token=token)) | claims
        return claims

    def _sign_in(self, claims: dict[str, Any]) -> str:
        settings = self._settings
        name, groups = _name(settings, claims), _groups(settings, claims)
        roles: dict[Role, list[str]] = {
            "admin": settings.admin_groups,
            "auditor": settings.auditor_groups,
        }
        welcome = {*settings.allowed_groups, *settings.admin_groups, *settings.auditor_groups}
        is_welcome = "*" in settings.allowed_groups or not welcome.isdisjoint(groups or ())
        if settings.allowed_groups and not is_welcome:
            raise Forbidden(f"{name} is in no group that may use this server. Ask an admin.")
        email = claims.get("email") if _is_verified(claims) else None
        return self._site.service.write(
            sessions.from_provider,
            values.fingerprint(claims["iss"], claims["sub"]),
            name,
            self._site.settings.session,
            email=email if isinstance(email, str) and "@" in email[1:-1] else None,
            groups=groups,
            is_welcome=is_welcome,
            roles={
                role: not set(given).isdisjoint(groups or ())
                for role, given in roles.items()
                if given
            },
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A provider can answer with anything.
            cause = error.error if isinstance(error, AuthlibBaseError) else type(error).__name__
            log.warning("Signing in at %s failed: %a", self._settings.issuer, str(error) or cause)
            raise ProviderFailed(
                f"Signing in with {self._settings.label} failed ({cause}). Try again, or ask an "
                "admin to check the server's log and its `oidc` settings."
            ) from None


def _name(settings: OidcSettings, claims: Mapping[str, Any]) -> str:
    name = _claim(claims, settings.name_claim)
    if not isinstance(name, str) or not name.strip():
        raise Forbidden(
            f"{settings.label} sent no `{settings.name_claim}` to know you by. An admin can set "
            f"`oidc.name_claim` to one that it sent: {', '.join(sorted(claims))}."
        )
    if settings.name_claim != "email":
        return name.strip()
    # The policy gives groups by name, so nobody may choose theirs.
    if not _is_verified(claims):
        raise Forbidden(f"{settings.label} has not verified the address {name}. Do that first.")
    return name.strip().lower()


def _is_verified(claims: Mapping[str, Any]) -> bool:
    """Some providers send the word in place of the value, and some never send it."""
    return claims.get("email_verified") not in (False, "false")


def _groups(settings: OidcSettings, claims: Mapping[str, Any]) -> list[str] | None:
    """A missing claim means no groups: a provider may leave it out for someone who has none."""
    if settings.groups_claim is None:
        return None
    found = _claim(claims, settings.groups_claim)
    listed = found if isinstance(found, list) else [found]
    return [group for group in listed if isinstance(group, str)]


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name with dots is a claim's own, as a URL is, or else a path into one."""
    outer, _, inner = name.partition(".")
    if name not in claims and isinstance(claims.get(outer), dict):
        return _claim(claims[outer], inner)
    return claims.get(name)
