"""Signing in through a real OpenID Connect provider, `oidc-provider-mock`, on loopback."""

from contextlib import ExitStack

import httpx2
import pytest

from support import free_port, internals
from support.provider import providing
from support.server import serving

pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")


@pytest.fixture(scope="module")
def provider():
    with providing() as client:
        yield client


@pytest.fixture
def serve(provider, sqlite_url):
    def start(prefix="", **oidc):
        given = {"issuer": str(provider.base_url), "client_id": "signoff", "client_secret": "s3"}
        port = free_port()
        settings = {"oidc": given | oidc, "public_url": f"http://127.0.0.1:{port}{prefix}"}
        return running.enter_context(serving(sqlite_url, port=port, **settings))

    with ExitStack() as running:
        yield start


@pytest.fixture
def visit(provider):
    """Takes a browser to the provider, and gives the address that it is sent back to."""

    def visit(browser, subject, next="", **claims):
        provider.put(f"/users/{subject}", json={"email_verified": True} | claims).raise_for_status()
        there = browser.get("/oidc/start", params={"next": next}).headers["location"]
        assert "code_challenge=" in there
        return provider.post(there, data={"sub": subject}).headers["location"]

    return visit


@pytest.fixture
def sign_in(visit):
    def sign_in(server, subject, **claims):
        browser = server.http()
        return browser.get(visit(browser, subject, **claims))

    return sign_in


def test_a_person_signs_in_and_sees_the_reviews_of_the_groups_in_their_claims(serve, visit):
    server = serve("/signoff", allowed_groups=["finance"])
    ours, theirs = (
        server.so.calls.request("pay", {}, run=group, options={"review": True, "reviewers": group})
        for group in ("finance", "legal")
    )
    page, browser = f"/reviews/{ours.review.id}", server.http()

    back = visit(browser, "u1", f"/signoff{page}", email="Ana@Example.com", groups=["finance"])

    assert browser.get(back).headers["location"] == f"/signoff{page}"
    assert browser.get(page).status_code == 200
    assert browser.get(f"/reviews/{theirs.review.id}").status_code == 403
    assert server.accounts()["ana@example.com"].external


def test_groups_and_roles_follow_the_provider_at_each_sign_in(serve, sign_in):
    server = serve(
        allowed_groups=["*"], admin_groups=["it"], name_claim="login", groups_claim="realm.roles"
    )

    sign_in(server, "u1", login="ana", realm={"roles": ["it", "finance"]})
    before = server.accounts()["ana"]
    sign_in(server, "u1", login="renamed")
    [after] = server.accounts().values()

    assert (before.role, before.groups) == ("admin", ["finance", "it"])
    assert (after.name, after.role, after.groups) == ("ana", "reviewer", [])
    assert server.server.first_admin_link() is None


def test_what_the_provider_is_not_asked_for_stays_as_an_admin_set_it(serve, sign_in):
    server = serve(groups_claim=None, allowed_people=["Ana@example.com"])
    server.user("ana@example.com", "auditor", ["finance"])

    assert sign_in(server, "u1", email="ana@example.com", groups=["it"]).status_code == 303

    [ana] = server.accounts().values()
    assert (ana.role, ana.groups) == ("auditor", ["finance"])


def test_those_who_may_not_sign_in_are_told_why(serve, sign_in):
    server, staff = serve(allowed_groups=["staff"]), {"groups": "staff"}
    server.user("bo@example.com", "admin", password="a long password")
    server.user("cy@example.com")
    server.command("users", "disable", "cy@example.com")
    assert sign_in(server, "di", email="di@example.com", **staff).status_code == 303

    for why, claims in {
        "is in no group": {"email": "ed@example.com", "groups": ["guests"]},
        "has not verified": {"email": "ed@example.com", "email_verified": False, **staff},
        "oidc.name_claim": staff,
        "to the account bo@example.com": {"email": "bo@example.com", **staff},
        "to the account di@example.com": {"email": "di@example.com", **staff},
        "is disabled": {"email": "cy@example.com", **staff},
    }.items():
        refused = sign_in(server, "someone-else", **claims)
        assert (refused.status_code, why in refused.text) == (403, True), why
        assert "signoff_session" not in refused.headers.get("set-cookie", "")
    assert "ed@example.com" not in server.accounts()


def test_nobody_is_admitted_until_the_settings_say_who(serve, sign_in, tmp_path):
    server, policy = serve(), tmp_path / "policy.yaml"
    policy.write_text("groups: {finance: [ana@example.com]}")
    server.so.policy.apply(policy, by="ana")
    server.user("cy@example.com")

    for name, groups in {"ana": [], "bo": ["finance"], "cy": [], "ed": ["guests"]}.items():
        refused = sign_in(server, name, email=f"{name}@example.com", groups=groups)
        assert (refused.status_code, "oidc.allowed_domains" in refused.text) == (403, True)

    assert [(each.name, each.external) for each in server.accounts().values()] == [
        ("cy@example.com", False)
    ]


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(serve, visit):
    server = serve(allowed_groups=["*"])
    mine, other = server.http(), server.http()
    back = visit(mine, "u1", "https://example.com/", email="ana@example.com")
    visit(other, "u2", email="bo@example.com")
    before = httpx2.Cookies(mine.cookies)

    assert server.http().get(back).status_code == 403
    assert other.get(back).status_code == 403
    assert mine.get(back).headers["location"] == "/"
    mine.cookies = before
    assert mine.get(back).status_code == 502


def test_a_token_with_another_nonce_is_refused(serve, provider):
    browser = serve().http()
    provider.put("/users/u1", json={"email": "ana@example.com"})
    there = httpx2.URL(browser.get("/oidc/start").headers["location"]).copy_set_param("nonce", "x")

    refused = browser.get(provider.post(there, data={"sub": "u1"}).headers["location"])

    assert (refused.status_code, "invalid_claim" in refused.text) == (502, True)


def test_a_provider_that_has_no_such_issuer_gives_a_clear_page(serve, provider):
    failed = serve(issuer=f"{provider.base_url}/typo", label="Okta").http().get("/oidc/start")

    assert failed.status_code == 502
    assert "Signing in with Okta failed" in failed.text


def test_someone_who_is_no_longer_admitted_loses_every_way_in(serve, sign_in):
    server = serve(allowed_domains=["example.com"])
    sign_in(server, "u9", email="di@example.com")
    api = server.http(server.token(user="di@example.com"))
    internals.set_password(server.so, "di@example.com", "a long password")

    refused = sign_in(server, "u9", email="di@elsewhere.test")

    assert (refused.status_code, "di@elsewhere.test is in no group" in refused.text) == (403, True)
    assert server.accounts()["di@example.com"].email is None
    assert api.get("/api/v1/reviews").status_code == 401
    assert not server.accounts()["di@example.com"].has_password
    sign_in(server, "u9", email="di@example.com")
    assert server.accounts()["di@example.com"].email == "di@example.com"


def test_a_mailbox_does_not_get_a_second_account(serve, sign_in):
    server = serve(allowed_people=["cy@example.com", "bo@example.com"])
    server.user("cy", email="Cy@example.com")
    server.user("bo", email="bo@example.com", password="correct horse battery")

    tries = [sign_in(server, name, email=f"{name}@example.com") for name in ("cy", "cy", "bo")]

    assert [each.status_code for each in tries] == [303, 303, 403]
    assert {name: each.external for name, each in server.accounts().items()} == {
        "bo": False,
        "cy": True,
    }
