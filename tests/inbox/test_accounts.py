"""Signing in, a person's own page, and the admin's pages."""

from datetime import timedelta

from support.pages import Page
from support.server import serving, submit
from support.sign_on import keycloak, providing

PASSWORD = "correct horse battery"


def stranger(office, path, **headers):
    client = office.http()
    client.headers.update(headers)
    return Page(client, client.get(path))


def test_an_admin_adds_a_person_who_chooses_a_password_and_lands_where_they_were_going(office):
    review = office.shop.approval()
    people = office.open("ana", "/admin/people")
    added = people.press("Add", name="李娜", groups="support，night shift")
    link = added.all(id="secret")[0].text

    welcome = stranger(office, link)
    assert welcome.press("Continue", password="short").status == 422
    assert welcome.press("Continue", password=PASSWORD).rows == [review.id]
    assert stranger(office, link).status == 404

    signin = stranger(office, f"/reviews/{review.id}")
    assert signin.press("Sign in", name="李娜", password="not the password").status == 401
    inside = signin.press("Sign in", name="李娜", password=PASSWORD)
    assert "wants to run" in inside
    assert "Forgot your password" not in inside
    assert inside.press("Sign out").client.get("/").status_code == 303


def test_a_refused_account_keeps_what_was_typed(office):
    people = office.open("ana", "/admin/people")
    for name, email, why in [
        ("BO", "", "already an account"),
        ("a/b", "", "no slash"),
        ("x", "y", "not a mail"),
    ]:
        page = people.press("Add", name=name, email=email, groups="night")
        assert why in page
        assert page.all("input", name="groups")[0]["value"] == "night"


def test_groups_and_disabling_hold_at_once_and_the_last_admin_stays(office):
    review = office.shop.approval()
    assert office.open("zed").rows == []
    office.open("ana", "/admin/people").follow("zed").press("Save", groups="support")
    assert office.open("zed").rows == [review.id]
    office.open("ana", "/admin/people/zed").press("Disable")
    assert office.client("zed").get("/").status_code == 303
    assert "last admin" in office.open("ana", "/admin/people/ana").press("Save", role="reviewer")


def test_a_token_is_shown_once_works_and_is_revoked(office):
    page = office.open("ana", "/admin/tokens")
    assert page.press("Make the token", agents="a", user="bo").status == 422
    secret = page.press("Make the token", user="bo", valid_for="30d").all(id="secret")[0].text
    assert office.http(secret).get("/api/v1/reviews").status_code == 200
    assert secret not in office.open("ana", "/admin/tokens").html

    own = office.open("bo", "/account")
    id = own.all("button", name="revoke")[0]["value"]
    theirs = {"revoke": id, "csrf": office.csrf("cy")}
    assert office.client("cy").post("/account/tokens", data=theirs).status_code == 404
    assert "Revoked" in own.press("Revoke it")
    assert office.http(secret).get("/api/v1/reviews").status_code == 401


def test_a_stand_in_takes_over_until_the_person_is_back(office, clock):
    review, today = office.shop.approval(), clock.now().date()
    office.open("bo", review).press("Assign", to="bo")
    page = office.open("bo", "/account")
    assert "Choose a day after today" in page.press("Begin", until=str(today))
    away = page.press("Begin", until=str(today + timedelta(3)), stand_in="zed")

    assert "zed stands in" in away
    assert (office.open("zed").rows, office.now(review).assignee) == ([review.id], "zed")
    office.open("ana", "/admin/people/bo").press("End the absence")
    assert office.open("zed").rows == []


def test_changing_a_password_takes_the_old_one(office):
    page = office.open("bo", "/account").press("Set the password", password=PASSWORD)
    assert "not your current" in page.press("Set the password", old="guess", password=PASSWORD * 2)


def test_someone_from_the_identity_provider_cannot_give_themselves_a_password(sqlite_url):
    with (
        providing() as provider,
        serving(sqlite_url, oidc=provider.as_in_manual("Keycloak")) as server,
    ):
        browser = server.http()
        assert (
            provider.sign_in(browser, keycloak("bo@example.com", groups=["finance"])).status_code
            == 303
        )

        assert (
            submit(browser, "/account", "/account/password", password=PASSWORD).status_code == 422
        )
        assert not server.accounts()["bo@example.com"].has_password


def test_the_language_is_the_browsers_until_the_person_chooses(office):
    signin = stranger(office, "/signin", **{"Accept-Language": "fr, zh-CN;q=0.9, en;q=0.8"})
    assert "用户名" in signin
    assert "Password" in signin.press("English")

    office.open("bo", "/account").press("Save", language="zh-Hans", theme="dark")
    page = office.open("bo", office.shop.approval())
    assert (page.all("html")[0]["lang"], "若无人处理" in page) == ("zh-Hans", True)
    assert not [link for link in page.all("link") if "media" in link]


def test_a_demo_says_that_its_data_is_made_up(office, monkeypatch):
    assert "Sample data" not in office.open("bo").html
    monkeypatch.setattr(office.site, "sample", True)
    assert "Sample data" in office.open("bo").html


def test_the_policy_page_shows_the_rules_and_who_is_in_each_group(office):
    office.user("fay", groups=["finance"])
    page = office.open("eve", "/admin/policy")
    for words in ("args.amount > 1000", "support → finance × 2", "12 h", "cy, di, fay", "Forbids"):
        assert words in page


def test_the_policy_page_shows_the_names_that_match_nothing(office, tmp_path):
    (file := tmp_path / "names.yaml").write_text(
        "rules: [{tools: [wire, close_account], agents: [night], action: deny}]"
    )
    office.so.policy.apply(file, by="eve")
    office.so.calls.declare("treasury", ["wire_money", "close_account"], {"mail": {"review": True}})

    page = office.open("eve", "/admin/policy")
    assert "No tool matches wire yet. Did you mean wire_money?" in page
    assert "No agent matches night yet." in page
    assert "The agent treasury has options for mail, but no such tool." in page
    assert "No tool matches close_account" not in page
