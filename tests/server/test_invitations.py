"""An invitation to an account that then signs in through the identity provider."""

import pytest

from support.provider import providing
from support.server import serving

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


def test_an_invitation_ends_at_its_accounts_first_single_sign_on(sqlite_url):
    with providing() as provider:
        oidc = {"issuer": str(provider.base_url), "client_id": "signoff", "client_secret": "s3"}
        with serving(sqlite_url, oidc=oidc | {"allowed_groups": ["finance"]}) as server:
            name, browser = server.user("ana@example.com"), server.http()
            link = "/setup" + server.command("users", "invite", name).out.split("/setup")[1].strip()
            assert server.http().get(link).status_code == 200

            claims = {"email": name, "email_verified": True, "groups": ["finance"]}
            provider.put("/users/u1", json=claims).raise_for_status()
            there = browser.get("/oidc/start").headers["location"]
            browser.get(provider.post(there, data={"sub": "u1"}).headers["location"])

            assert browser.get("/account").status_code == 200
            assert server.http().get(link).status_code == 404
