"""A real OpenID Connect provider, `oidc-provider-mock`, on loopback."""

import warnings
from contextlib import contextmanager
from operator import attrgetter

import httpx2
import pytest
from authlib.oauth2 import OAuth2Request

with warnings.catch_warnings(record=True):
    from oidc_provider_mock import _app, run_server_in_thread


@contextmanager
def providing():
    """Gives a client of the provider."""
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True) as running:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # For the provider, which has no TLS.
        if not hasattr(OAuth2Request, "redirect_uri"):
            _follow_authlib(patch)
        base = f"http://localhost:{running.server_port}"
        with httpx2.Client(base_url=base, verify=False) as client:
            yield client


def _follow_authlib(patch):
    """The provider's last release for Python 3.11 uses names that Authlib's server has changed."""
    for name in ("data", "redirect_uri"):
        patch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    for name, pick in {
        "get_client_claims": lambda config: {"iss": config["iss"]},
        "get_client_algorithm": lambda config: config["alg"],
        "resolve_client_private_key": lambda config: config["key"],
    }.items():
        patch.setattr(_app.OpenIDCode, name, lambda self, _, f=pick: f(self.get_jwt_config(None)))
