"""What DingTalk's content filter refuses still arrives, as a link."""

import pytest

from support.vendors.dingtalk import DingTalk, DingTalkBot

REFUSALS = {
    DingTalk: (400, {"code": "param.contentUnsafe", "message": "unsafe"}),
    DingTalkBot: {"errcode": 430104, "errmsg": "unsafe"},
}


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_message_that_the_filter_refuses_goes_as_its_link_alone(office, kind):
    shop, vendor = office.on(kind)
    vendor.troubles = [REFUSALS[kind]]
    review = shop.refund(note="a doubtful word")
    shop.wait_until_sent()

    (post,) = vendor.posts
    assert post.link.endswith(review.id)
    assert "doubtful" not in post.text
    assert not post.buttons
