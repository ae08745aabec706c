"""Mail through a real SMTP server, and the personal links in it."""

import re

from support import cut_off
from support.office import PEOPLE
from support.vendors.mail import Smtp


class Reader:
    """Someone who opens a link in a browser that has never signed in."""

    def __init__(self, shop, smtp, name="ana"):
        shop.wait_until_sent()
        post = next(post for post in smtp.posts[::-1] if post.to == PEOPLE[name]["mail"])
        self.http, self.path = shop.served.http(), post.link.removeprefix(shop.url)
        self.page = self.http.get(self.path)
        self._csrf = re.search(r'name="csrf" value="(\w+)"', self.page.text)[1]

    def press(self, action, **fields):
        form = {"csrf": self._csrf, "action": action} | fields
        return self.http.post(self.path, data=form, follow_redirects=True)


def test_a_scanner_decides_nothing_and_the_reader_decides_once(office, url, log):
    shop, smtp = office.on(Smtp, store=url)
    review = shop.refund(note="<img src=x>", pin="hunter2")
    ana, scanner = Reader(shop, smtp), shop.served.http()
    for path in (ana.path, f"{ana.path}?action=approve"):
        assert (scanner.head(path).status_code, scanner.get(path).status_code) == (200, 200)
    assert scanner.post(ana.path, data={"action": "approve"}).status_code == 403
    assert shop.now(review).decisions == []
    assert "&lt;img src=x&gt;" in ana.page.text
    assert "hunter2" not in ana.page.text
    assert ana.page.headers["referrer-policy"] == "no-referrer"
    assert ana.http.get(f"/reviews/{review.id}").status_code == 303

    assert "Your answer is recorded" in ana.press("approve", comment="Fine").text
    again = ana.press("reject")

    assert [(d.by, d.action, d.comment) for d in shop.now(review).decisions] == [
        ("ana", "approve", "Fine")
    ]
    assert (again.status_code, "can no longer decide" in again.text) == (409, True)
    assert "src=x" not in scanner.get(ana.path).text
    assert ana.path.rpartition("/")[2] not in log()


def test_a_link_ends_with_an_edit_its_time_or_its_readers_right(office, clock):
    shop, smtp = office.on(Smtp, link_valid_for="1h")
    review = shop.refund(20_000)
    stale = Reader(shop, smtp)
    shop.so.reviews.approve(review.id, by="bo", args={"order": "B2", "amount": 30_000})
    cy, di = Reader(shop, smtp, "cy"), Reader(shop, smtp, "di")
    shop.served.user("cy")
    shop.served.command("users", "disable", "cy")

    assert "edited the arguments" in stale.press("approve").text
    assert cy.press("approve").status_code == 403
    assert di.http.get(di.path[:-1] + "x").status_code == 404
    clock.advance("61m")
    assert di.press("approve").status_code == 404
    assert [each.by for each in shop.now(review).decisions] == ["bo"]


def test_a_question_is_answered_through_its_link(office):
    shop, smtp = office.on(Smtp)
    review = shop.paused(lambda run: run.ask("How many?", schema={"type": "integer"}))
    ana = Reader(shop, smtp)
    field = re.search(r'<input(?![^>]*type="hidden")[^>]* name="([^"]+)"', ana.page.text)[1]
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', ana.page.text))

    assert ana.press("respond", **hidden | {field: "some"}).status_code == 422
    assert ana.press("respond", **hidden | {field: "3"}).status_code == 200
    assert shop.now(review).decisions[0].result == 3


def test_mail_is_text_and_html_in_one_thread_and_no_value_becomes_a_header_or_markup(office):
    shop, smtp = office.on(Smtp, people={"ana": PEOPLE["ana"]})
    words = "=?utf-8?q?=0D=0ABcc:_x@example.com?=\r\nBcc: <img src=x>"
    review = shop.paused(lambda run: run.ask(words))
    shop.wait_until_sent()
    shop.so.reviews.reject(review.id, by="bo")
    shop.wait_until_sent()

    first, last = smtp.mails
    assert (first["Bcc"], first["Auto-Submitted"]) == (None, "auto-generated")
    assert not re.search("[\r\n]", first["Subject"])
    assert "&lt;img src=x&gt;" in first.get_body("html").get_content()
    assert "<img" not in first.get_body("html").get_content()
    assert first["References"] == last["References"]
    assert first["Message-ID"] != last["Message-ID"]
    assert "/decide/" not in smtp.posts[1].text


def test_a_shared_address_gets_a_link_that_asks_for_a_sign_in(office):
    shop, smtp = office.on(Smtp, to="team@example.com")
    review = shop.refund()
    shop.wait_until_sent()

    assert [(post.to, post.link) for post in smtp.posts] == [
        ("team@example.com", f"{shop.url}/reviews/{review.id}")
    ]


def test_a_link_takes_the_typed_result_of_a_call_that_was_cut_off(office):
    shop, smtp = office.on(Smtp)
    cut_off.interrupted(shop.so, cut_off.RECEIPT)
    ana = Reader(shop, smtp)
    assert f"{ana.path}?do=respond" in ana.page.text
    assert "Cents" in ana.http.get(ana.path, params={"do": "respond"}).text

    wrong = ana.press("respond", **{"arg.0": "ch_81", "arg.1": "many"})
    assert (wrong.status_code, "Enter a whole number" in wrong.text) == (422, True)
    ana.press("respond", **{"arg.0": "ch_81", "arg.1": "4900"})

    assert cut_off.request(shop.so, cut_off.RECEIPT).outcome() == {"id": "ch_81", "cents": 4900}


def test_a_message_and_its_link_name_a_live_process(office, sqlite_url, spawn, clock):
    shop, smtp = office.on(Smtp)
    process = cut_off.silent(sqlite_url, spawn, clock)
    [review] = shop.so.reviews.list()
    ana = Reader(shop, smtp)

    assert f"Process {process.pid} on" in smtp.posts[-1].text
    assert f">{process.pid}<" in ana.page.text
    assert 'value="retry"' not in ana.page.text
    assert ana.press("retry").status_code == 409
    assert shop.now(review).status == "pending"
