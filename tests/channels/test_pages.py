"""Deliveries in a review's history, and the admins' page of channels."""

import re

from support import eventually
from support.vendors.endpoint import Endpoint
from support.vendors.mail import Smtp
from support.vendors.wecom import WeComBot


def words(response):
    return " ".join(re.sub(r"<[^>]+>", "", response.text).split())


def test_an_admin_sees_what_fails_and_why_and_has_it_tried_again(office, fake):
    app, bot, smtp = fake(Endpoint), fake(WeComBot), fake(Smtp)
    bot.troubles = [bot.REFUSAL | {"errmsg": "<script>s3cret-of-the-bot"}] * 2
    shop = office({"app": app.settings(), "mail": smtp.settings(), "运维": bot.settings()})
    review = shop.refund()
    shop.wait_until_sent()
    root = shop.served.browser(shop.served.user("root", "admin", email="root@example.com"))
    ana = shop.served.browser(shop.served.user("ana"))

    history = words(ana.get(f"/reviews/{review.id}"))
    for line in ("Sent to app", "Sent to mail (ana, bo)", "Could not be delivered to 运维"):
        assert line in history
    assert "93000" not in history
    assert "93000" in words(root.get(f"/reviews/{review.id}"))
    page = root.get("/admin/channels")
    assert re.search("运维 wecom-bot Failing .*Check the key.* app webhook Working", words(page))
    assert not re.search("s3cret|<script>", page.text)

    def press(browser, path):
        csrf = re.search(r'name="csrf" value="(\w+)"', browser.get("/").text)[1]
        return browser.post(f"/admin/channels/{path}", data={"csrf": csrf}, follow_redirects=True)

    assert ana.get("/admin/channels").status_code == 403
    assert [press(ana, f"运维/{verb}").status_code for verb in ("retry", "test")] == [403, 403]
    assert press(root, "other/test").status_code == 404
    assert "The test failed." in words(press(root, "运维/test"))
    assert "The test worked" in words(press(root, "mail/test"))
    assert smtp.posts[-1].to == "root@example.com"
    press(root, "运维/retry")
    eventually(lambda: "Failing" not in words(root.get("/admin/channels")))
    assert "Sent to 运维" in words(ana.get(f"/reviews/{review.id}"))
