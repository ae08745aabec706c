"""The access token with which a mail channel signs in, where passwords are turned off."""

import re
from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from signoff._channels.failures import Failure, answer_text
from signoff._channels.options import OPTIONAL, Text, Url, mistake
from signoff._channels.transport.http import Http
from signoff._core.translatable import say
from signoff._policy.fields import Section

_MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token"
_MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
_GOOGLE = "https://oauth2.googleapis.com/token"
_GOOGLE_HOSTS = ("smtp.gmail.com", "smtp-relay.gmail.com", "smtp.googlemail.com")
_BUSY = ("temporarily_unavailable", "server_error")
_ADVICE = {
    "invalid_client": say(
        "Check `client_id`, and that `client_secret` is the secret's value and has not expired."
    ),
    "invalid_grant": say("The `refresh_token` is wrong, revoked or expired. Get a new one."),
    "invalid_scope": say("Check `scope`."),
}


def _tenant(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", value):
        raise mistake("`tenant` must be the directory's id, or a domain such as example.com.")
    return value


class OAuth(Section):
    """With a `refresh_token` it signs in as the person who granted that, and else as the app."""

    client_id: Text
    client_secret: Text | None = OPTIONAL
    refresh_token: Text | None = OPTIONAL
    tenant: Annotated[Text, AfterValidator(_tenant)] | None = None
    """The Microsoft Entra directory."""
    token_url: Url | None = None
    scope: Text | None = None

    _newer_refresh_token: str | None = None

    def endpoint(self, host: str) -> str:
        """Where to get a token for this mail server. Credentials never go to a guessed address."""
        if self.token_url:
            return self.token_url
        if self.tenant:
            return _MICROSOFT.format(tenant=self.tenant)
        if host.lower() not in _GOOGLE_HOSTS:
            raise mistake("`oauth` needs a `tenant` for Microsoft 365, or else a `token_url`.")
        if not (self.refresh_token and self.client_secret):
            raise mistake("for Gmail, `oauth` needs a `client_secret` and a `refresh_token`.")
        return _GOOGLE

    def fetch(self, http: Http, host: str) -> tuple[str, float]:
        """A new access token, and the seconds that it lasts."""
        response = http.call("POST", self.endpoint(host), data=self._request())
        body = response.json("access_token", "error")
        if not (token := body.get("access_token")):
            code = str(body.get("error"))
            busy = code in _BUSY or response.status == 429 or response.status >= 500
            advice = _ADVICE.get(code) or say("Check the keys under `oauth`.")
            # Microsoft goes on with ids for its own support.
            said = re.split(r"\s+Trace ID:", str(body.get("error_description") or ""))[0]
            raise Failure(
                answer_text(response.host, code, said, say("It may be busy.") if busy else advice),
                retryable=busy,
                wait=response.wait,
            )
        self._newer_refresh_token = body.get("refresh_token") or self._newer_refresh_token
        return token, float(body.get("expires_in") or 3600)

    def secrets(self) -> Iterator[str]:
        return filter(None, [self.client_secret, self.refresh_token, self._newer_refresh_token])

    def _request(self) -> dict[str, str]:
        form = {"client_id": self.client_id, "client_secret": self.client_secret}
        if self.refresh_token:
            latest = self._newer_refresh_token or self.refresh_token
            form |= {"grant_type": "refresh_token", "refresh_token": latest, "scope": self.scope}
        else:
            usual = _MICROSOFT_SCOPE if self.tenant else None
            form |= {"grant_type": "client_credentials", "scope": self.scope or usual}
        return {key: value for key, value in form.items() if value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.client_secret or self.refresh_token):
            raise mistake("`oauth` needs a `client_secret`, a `refresh_token`, or both.")
        return self
