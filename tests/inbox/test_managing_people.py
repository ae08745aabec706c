"""The admin's forms when they are stale or sent twice, and a person's absences."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from support import internals
from support.browser import PHONE, TOO_WIDE, press, violations
from support.server import serving
from support.sign_on import providing


def give_password(office, name):
    internals.set_password(office.so, name, "a long password")


def test_a_reload_makes_no_second_token_and_ends_no_link(office, visit):
    page = visit("ana", "/admin/tokens")

    def secret_after(button):
        press(page, button)
        secret = page.locator("#secret").inner_text()
        page.reload()
        assert page.locator("#secret").inner_text() == secret
        return secret

    page.get_by_label("For agents").fill("support")
    token = secret_after("Make the token")
    assert len(office.command("tokens", "list", "--json").json) == 1
    assert office.http(token).get("/api/v1/reviews").status_code == 200

    page.goto(f"{office.url}/admin/people?name=olga")
    first = secret_after("Add")
    assert office.http().get(first).status_code == 200
    second = secret_after("Make a link")
    assert [office.http().get(link).status_code for link in (first, second)] == [404, 200]


def test_an_old_form_sent_again_does_not_end_a_newer_link(office):
    old = office.open("ana", "/admin/people/bo")
    newer = old.press("Make a link").press("Make a link").all(id="secret")[0].text

    assert "no longer valid" in old.press("Make a link")
    assert office.http().get(newer).status_code == 200


def test_a_page_left_open_undoes_no_later_change(office, visit):
    page = visit("ana", "/admin/people/bo")
    office.command("users", "update", "bo", "--role", "auditor")
    page.get_by_label("Email").fill("bo@example.com")
    press(page, "Save")
    bo = office.accounts()["bo"]
    assert (bo.role, bo.email) == ("auditor", "bo@example.com")

    page.goto(f"{office.url}/admin/people/bo")
    api = office.http(office.token(user="ana"))
    api.post("/api/v1/users/bo/update", json={"groups": ["CN=legal,OU=staff"]}).raise_for_status()
    page.get_by_label("Groups").fill("night")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("has changed meanwhile")
    expect(page.get_by_label("Groups")).to_have_value("CN=legal,OU=staff")
    page.get_by_label("Groups").fill("night")
    press(page, "Save")
    assert office.accounts()["bo"].groups == ["night"]


def test_the_last_admin_who_can_sign_in_stays_though_another_is_invited(office, visit):
    give_password(office, office.user("root", "admin"))
    page = visit("root", "/admin/people/root", **PHONE)
    page.get_by_text("停用", exact=True).click()
    assert (violations(page), page.evaluate(TOO_WIDE)) == ("", False)
    press(page, "确认停用")
    expect(page.get_by_role("alert")).to_contain_text("最后一位能登录的管理员")

    api = office.http(office.token(user="ana"))
    assert api.post("/api/v1/users/root/update", json={"role": "reviewer"}).status_code == 409
    give_password(office, "ana")
    assert api.post("/api/v1/users/root/update", json={"disabled": True}).status_code == 200


def test_a_password_is_no_way_in_where_passwords_are_off(office, sqlite_url):
    give_password(office, office.user("root", "admin"))

    with providing() as provider:
        oidc = {"issuer": provider.url, "client_id": "signoff", "allowed_groups": ["staff"]}
        with serving(sqlite_url, passwords=False, oidc=oidc):
            assert "last admin" in office.open("ana", "/admin/people/ana").press("Disable")


def test_an_account_in_another_letter_case_is_the_policys_and_can_be_renamed(office, visit):
    review, signed_in = office.shop.approval(), office.open("bo")
    page = visit("ana", "/admin/people/bo")
    page.get_by_label("New name").fill("Bo")
    press(page, "Rename")

    expect(page.get_by_role("listitem").filter(has_text="Bo").last).to_contain_text("support")
    expect(page.get_by_text("In the policy, with no account")).to_have_count(0)
    assert signed_in.follow("Inbox").rows == [review.id]
    assert "already an account" in office.open("ana", "/admin/people/Bo").press("Rename", name="CY")


def test_the_stand_in_of_a_disabled_person_reads_and_cancels_nothing(office):
    office.so.reviews.away("bo", until="1d", stand_in="zed", by="bo")
    office.open("ana", "/admin/people/bo").press("Disable")
    review, api = office.shop.approval(), office.http(office.token(user="zed"))

    assert office.open("zed", review).status == 403
    assert api.post(f"/api/v1/runs/{review.run_id}/cancel", json={}).status_code == 403


@pytest.mark.parametrize("scripts", [True, False])
def test_an_absence_is_planned_from_the_menu_and_called_off(office, visit, scripts, clock):
    today = clock.now().date()
    office.so.reviews.away("cy", until="1d", stand_in="bo", by="cy")
    page = visit("bo", java_script_enabled=scripts, timezone_id="UTC")
    page.get_by_role("link", name="Away").click()
    page.get_by_label("First day away").fill(str(today + timedelta(3)))
    page.get_by_label("Back on").fill(str(today + timedelta(5)))
    page.get_by_label("Stand-in").select_option("zed")
    press(page, "Begin or plan")

    planned = office.so.reviews.absences()[0]
    assert (planned.since.date(), planned.stand_in) == (today + timedelta(3), "zed")
    expect(page.get_by_text("Standing in for cy")).to_be_visible()
    assert not scripts or violations(page) == ""
    press(page, "Call it off")
    assert [each.person for each in office.so.reviews.absences()] == ["cy"]


def test_a_stale_form_does_not_replace_or_end_a_later_absence(office):
    first = office.so.reviews.away("bo", until="2d", by="bo")
    stale = office.open("ana", "/admin/people/bo")
    stale.press("Change the absence", stand_in="zed")

    for button in ("Change the absence", "End the absence"):
        assert "changed meanwhile" in stale.press(button)
    assert [(e.until, e.stand_in) for e in office.so.reviews.absences()] == [(first.until, "zed")]
