"""The manual's settings for Google, Entra ID and Keycloak, with claims as each sends them."""

import hashlib
import sqlite3
from contextlib import ExitStack, closing

import pytest

from support import internals
from support.cli import signoff
from support.server import serving
from support.sign_on import EXAMPLES, entra, google, keycloak, providing

ANA, BO = "ana@example.com", "bo@example.com"


@pytest.fixture(scope="module")
def provider():
    with providing() as running:
        yield running


@pytest.fixture
def serve(provider, sqlite_url, monkeypatch):
    """Gives a server, and a function that signs in to it from a new browser."""

    def start(label, **changes):
        if EXAMPLES[label]["issuer"] == "https://accounts.google.com":
            internals.override(monkeypatch, "the address of Google", provider.url)
        oidc = provider.as_in_manual(label, **changes)
        server = running.enter_context(serving(sqlite_url, oidc=oidc))
        return server, lambda claims: provider.sign_in(server.http(), claims)

    with ExitStack() as running:
        yield start


def accounts(server):
    return {name: (user.role, user.groups) for name, user in server.accounts().items()}


def refusal(response):
    assert response.status_code == 403
    assert "signoff_session" not in response.headers.get("set-cookie", "")
    return response.text


def test_google_admits_the_workspace_and_no_private_account(serve, provider):
    server, sign_in = serve("Google", allowed_people=["cy@gmail.com"])

    assert sign_in(google(ANA, hd="example.com")).status_code == 303
    assert (
        sign_in(google("cy@gmail.com", iss=provider.url.removeprefix("http://"))).status_code == 303
    )
    for stranger in (google("ed@gmail.com"), google(BO), google(BO, hd="other.test")):
        assert "no group or domain" in refusal(sign_in(stranger))

    assert sorted(accounts(server)) == [ANA, "cy@gmail.com"]


def test_google_leaves_the_groups_and_the_role_that_an_admin_gave(serve):
    server, sign_in = serve("Google")
    server.user(ANA, "admin", ["finance"])

    assert sign_in(google(ANA, hd="example.com")).status_code == 303

    assert accounts(server) == {ANA: ("admin", ["finance"])}


def test_entra_gives_no_account_under_an_address_that_is_not_verified(serve):
    server, sign_in = serve("Microsoft")
    server.user(ANA, groups=["legal"])

    assert "xms_edov" in refusal(sign_in(entra(ANA, sub="other", roles=["it"])))
    assert "not verified" in refusal(sign_in(entra(ANA, sub="other", roles=["it"], xms_edov=False)))
    assert accounts(server) == {ANA: ("reviewer", ["legal"])}

    assert sign_in(entra(ANA, roles=["it"], xms_edov=True)).status_code == 303
    assert accounts(server) == {ANA: ("admin", ["it"])}


def test_an_address_that_is_not_verified_opens_no_domain_and_gets_no_mail(serve):
    server, sign_in = serve(
        "Microsoft", name_claim="preferred_username", allowed_domains=["example.com"]
    )

    assert "in no group" in refusal(sign_in(entra(BO)))
    assert sign_in(entra(ANA, roles=["finance"])).status_code == 303

    assert server.accounts()[ANA].email is None


def test_too_many_groups_for_entra_to_send_change_nothing_and_are_explained(serve):
    it = "0b1c2d3e-0000-4000-8000-000000000001"
    server, sign_in = serve(
        "Microsoft", groups_claim="groups", admin_groups=[it], allowed_domains=["example.com"]
    )
    sign_in(entra(ANA, xms_edov=True, groups=[it]))
    sources = {"src1": {"endpoint": "https://graph.test/v1.0/users/1/getMemberObjects"}}

    for overage in (
        {"_claim_names": {"groups": "src1"}, "_claim_sources": sources},
        {"hasgroups": True},
    ):
        assert "more groups than Microsoft" in refusal(
            sign_in(entra(ANA, xms_edov=True, **overage))
        )

    assert accounts(server) == {ANA: ("admin", [it])}


def test_keycloaks_paths_are_groups_and_a_subgroup_is_not_its_namesake(serve):
    server, sign_in = serve("Keycloak")

    sign_in(keycloak(ANA, groups=["/IT"]))
    sign_in(keycloak(BO, groups=["/finance", "/sales/it"]))

    assert accounts(server) == {ANA: ("admin", ["IT"]), BO: ("reviewer", ["finance", "sales/it"])}
    assert "Keycloak sent no" in refusal(sign_in(keycloak("cy@example.com")))


def test_settings_and_a_policy_that_spell_groups_as_paths_still_match(serve, tmp_path):
    server, sign_in = serve("Keycloak", admin_groups=["/it"])
    (policy := tmp_path / "policy.yaml").write_text("groups: {/it: [bo]}")
    server.so.policy.apply(policy, by="bo")

    sign_in(keycloak(ANA, groups=["/it"]))

    assert accounts(server) == {ANA: ("admin", ["/it", "it"])}


def test_someone_who_left_their_group_is_refused_and_keeps_no_session_or_role(serve, provider):
    server, sign_in = serve("Keycloak")
    provider.sign_in(earlier := server.http(), keycloak(ANA, groups=["/it"]))
    assert earlier.get("/").status_code == 200

    refusal(sign_in(keycloak(ANA, groups=[])))

    assert earlier.get("/").headers["location"].startswith("/signin")
    assert accounts(server) == {ANA: ("reviewer", [])}


def test_a_provider_that_is_silent_on_an_address_is_asked_and_else_needs_trust(serve, provider):
    _, sign_in = serve("Keycloak")
    silent = {"sub": "1", "email": ANA, "groups": ["it"]}

    provider.userinfo = {"email": BO, "email_verified": True}
    assert "oidc.trust_email" in refusal(sign_in(silent))
    provider.userinfo = {"email": ANA, "email_verified": True}
    assert sign_in(silent).status_code == 303

    _, sign_in = serve("Keycloak", trust_email=True)
    assert sign_in(silent | {"sub": "2", "email": BO}).status_code == 303
    refusal(sign_in(silent | {"sub": "3", "email": "cy@example.com", "email_verified": False}))


def test_an_account_that_the_first_release_made_is_found_with_no_verified_address(
    serve, provider, sqlite_url
):
    def subject(issuer):
        return hashlib.sha256(f'["{issuer}","ana"]'.encode()).hexdigest()[:32]

    # As that release computed it, for the manual's issuer.
    assert subject(EXAMPLES["Microsoft"]["issuer"]) == "2b8e940fb94dc6d89b8e476c5d1a2de9"
    signoff("users", "add", ANA, url=sqlite_url)
    with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as database, database:
        database.execute("UPDATE signoff_users SET subject = ?", [subject(provider.url)])
    server, sign_in = serve("Microsoft")

    assert sign_in(entra("renamed@example.com", sub="ana", roles=["finance"])).status_code == 303
    assert accounts(server) == {ANA: ("reviewer", ["finance"])}
