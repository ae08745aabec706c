"""A channel's status, on the admins' page and in the CLI, is that of the latest thing known."""

import json

import pytest
from playwright.sync_api import expect

from support import eventually
from support.browser import DESK, PHONE, TOO_WIDE, press, violations
from support.cli import signoff
from support.office import PEOPLE
from support.vendors.dingtalk import DingTalk
from support.vendors.endpoint import Endpoint
from support.vendors.mail import Smtp


@pytest.fixture
def command(tmp_path):
    """Runs `signoff channels …` with these channels on this store."""

    def run(channels, store, *words):
        config = tmp_path / "signoff.yaml"
        config.write_text(json.dumps({"channels": channels, "people": {"ana": PEOPLE["ana"]}}))
        return signoff("channels", *words, "--config", config, url=store)

    return run


@pytest.fixture
def admin(browser):
    def opened(shop, screen):
        page = browser.new_page(**screen)
        root = shop.served.user("root", "admin", email="root@example.com")
        page.goto(shop.served.link(root, "/admin/channels"))
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def test_the_command_lists_what_its_latest_test_found_with_no_server(so, url, fake, command):
    app = fake(Endpoint)
    channels = {"app": app.settings()}

    def listed():
        [row] = command(channels, url, "list", "--json").json
        assert row["status"] in command(channels, url, "list").out
        return row["status"], row["error"]

    assert listed() == ("untried", None)
    assert "No server is running for app" in command(channels, url, "list").err
    for _ in range(2):
        command(channels, url, "test", "app")
        assert listed() == ("working", None)
        app.troubles = [(410, "")]
        refusal = command(channels, url, "test", "app").refusal
        status, error = listed()
        assert (status, "HTTP 410" in error, error in refusal) == ("failing", True, True)


def test_a_test_with_no_store_says_so_and_makes_none(fake, command, tmp_path):
    store = tmp_path / "none.db"

    tried = command({"app": fake(Endpoint).settings()}, f"sqlite:///{store}", "test", "app")

    assert (tried.code, "not recorded" in tried.err, store.exists()) == (0, True, False)


def test_a_lost_connection_shows_although_messages_go_out(office, sqlite_url, command):
    shop, vendor = office.on(DingTalk)
    shop.refund()
    shop.wait_until_sent()
    first, greet = vendor.connection(), vendor.greet
    vendor.greet = lambda socket: False
    vendor.answer, answer = lambda call: (503, ""), vendor.answer
    first.close()
    eventually(lambda: "503" in (shop.health("chat").error or ""))

    [row] = command(shop.channels, sqlite_url, "list", "--json").json
    assert (row["status"], row["failed"], row["served"]) == ("failing", 0, True)
    assert "long connection is down" in row["error"]
    vendor.answer, vendor.greet = answer, greet
    eventually(lambda: shop.health("chat").status == "working")


def test_a_connection_that_the_settings_no_longer_have_is_not_held_against_it(office, fake):
    vendor = fake(DingTalk)
    shop = office({"chat": vendor.settings(**vendor.WRONG[0])})
    eventually(lambda: shop.health("chat").failing)
    office.stop()

    assert office({"chat": fake(Endpoint).settings()}).health("chat").status == "untried"


def test_the_page_follows_each_test_and_keeps_what_was_given_up(office, admin):
    shop, smtp = office.on(Smtp, people={"ana": PEOPLE["ana"]})
    page = admin(shop, DESK)
    status = page.locator(".channel .pill")
    expect(status).to_have_text("Nothing sent yet")
    press(page, "Send a test")
    expect(status).to_have_text("Working")

    smtp.troubles = [smtp.REFUSAL]
    press(page, "Send a test")
    expect(page.get_by_role("alert")).to_contain_text("The test failed.")
    page.goto(f"{shop.url}/admin/channels")
    expect(status).to_have_text("Failing")

    smtp.refusals["ana@example.com"] = ["550 5.1.1 No such user"]
    shop.refund()
    shop.wait_until_sent()
    press(page, "Send a test")
    expect(status).to_have_text("Working")
    expect(page.locator(".channel li")).to_contain_text("Check the address ana@example.com")
    assert not violations(page)

    press(page, "Try again")
    eventually(lambda: smtp.posts[-1].to == "ana@example.com")


def test_our_words_for_a_stored_failure_are_in_the_readers_language(office, admin, url):
    shop, smtp = office.on(Smtp, store=url, people={"ana": PEOPLE["ana"]})
    smtp.refusals["ana@example.com"] = ["550 No {such} <b>user"]
    review = shop.refund()
    shop.wait_until_sent()
    said = "返回 550 (No {such} <b>user)。请检查地址 ana@example.com。"

    page = admin(shop, PHONE)
    expect(page.locator(".channel .notice")).to_contain_text(said)
    assert not page.evaluate(TOO_WIDE)
    page.goto(f"{shop.url}/reviews/{review.id}")
    expect(page.locator("main")).to_contain_text(said)


def test_a_scanner_that_runs_scripts_leaves_a_mailed_link_to_its_reader(office, browser):
    shop, smtp = office.on(Smtp, people={"ana": PEOPLE["ana"]})
    review = shop.refund()
    shop.wait_until_sent()
    link = smtp.posts[0].link

    with browser.new_page() as scanner:
        scanner.goto(link)
        for target in scanner.evaluate("[...document.links].map(each => each.href)"):
            scanner.goto(target)
    assert shop.now(review).decisions == []
    with browser.new_page(**DESK) as reader:
        reader.goto(f"{link}?utm_source=gateway")
        press(reader, "Approve")
    assert shop.now(review).status == "approved"
