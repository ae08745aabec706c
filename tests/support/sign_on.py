"""A provider on loopback that answers as Google, Entra ID or Keycloak does, and their claims."""

import json
import re
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey
from ruamel.yaml import YAML

from support import ROOT

TENANT = "aaaabbbb-0000-cccc-1111-dddd2222eeee"
EXAMPLES = {
    example["label"]: example
    for block in re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/sso.md").read_text("utf-8"), re.S)
    for example in [YAML(typ="safe", pure=True).load(block)["oidc"]]
}


def google(email, **more):
    return {"sub": f"1{_number(email)}", "email": email, "email_verified": True, **more}


def entra(email, **more):
    who = {"sub": f"AAAA{_number(email)}", "oid": _number(email), "tid": TENANT, "ver": "2.0"}
    return who | {"email": email, "preferred_username": email, **more}


def keycloak(email, **more):
    who = {"sub": _number(email), "typ": "ID", "preferred_username": email.partition("@")[0]}
    return who | {"email": email, "email_verified": True, **more}


def _number(email):
    return email.encode().hex()


class Provider(ThreadingHTTPServer):
    """It signs in whoever is in `claims`, with no page of its own."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, auto_kid=True)
        self.claims, self.userinfo, self.codes = {}, {}, {}

    def as_in_manual(self, label, **changes):
        """The manual's settings for a vendor, with this provider in its place."""
        self.userinfo = {}
        return EXAMPLES[label] | {"issuer": self.url} | changes

    def sign_in(self, browser, claims):
        """Takes an HTTP client the whole way, and gives the server's last answer."""
        self.claims = claims
        there = browser.get("/oidc/start").headers["location"]
        return browser.get(browser.get(there).headers["location"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked, code = dict(parse_qsl(address.query)), secrets.token_hex(8)
            provider.codes[code] = {"aud": asked["client_id"], "nonce": asked["nonce"]}
            answer = urlencode({"code": code, "state": asked["state"]})
            self._reply({}, 302, Location=f"{asked['redirect_uri']}?{answer}")
        elif address.path == "/keys":
            self._reply({"keys": [provider.key.as_dict(private=False)]})
        elif address.path == "/userinfo":
            self._reply({"sub": provider.claims["sub"], **provider.userinfo})
        else:
            self._reply(
                {
                    "issuer": provider.url,
                    "authorization_endpoint": f"{provider.url}/authorize",
                    "token_endpoint": f"{provider.url}/token",
                    "userinfo_endpoint": f"{provider.url}/userinfo",
                    "jwks_uri": f"{provider.url}/keys",
                    "id_token_signing_alg_values_supported": ["RS256"],
                }
            )

    def do_POST(self):
        provider, now = self.server, int(time.time())
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        claims = {"iss": provider.url, "iat": now, "exp": now + 3600}
        claims |= provider.codes.pop(form["code"]) | provider.claims
        token = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self._reply({"access_token": "opaque", "token_type": "Bearer", "id_token": token})

    def _reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def providing():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
