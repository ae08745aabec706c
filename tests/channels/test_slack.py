"""Slack's own SDK against our fake of Slack, so that a fake which is wrong fails here.

Every client is given the fake's address. The SDK has no other host, and reports to none.
"""

import os
import queue
from urllib.parse import parse_qs

import pytest
from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler
from slack_sdk.models.blocks import ActionsBlock, ButtonElement, PlainTextObject, SectionBlock
from slack_sdk.signature import SignatureVerifier
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

from support import eventually
from support.vendors import Fake, Post
from support.vendors.slack import Slack, SlackByHttp, SlackHook

LINK = ButtonElement(text="Open", action_id="open", url="http://127.0.0.1/reviews/1")
APPROVE = ButtonElement(text="Approve", action_id="approve", value="c1")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    """The SDK would use one even for loopback."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def client(vendor, token="xoxb-s3cret", **options):
    return WebClient(token, base_url=f"{vendor.url}/api/", **options)


def message(text, *buttons):
    blocks = [SectionBlock(text=PlainTextObject(text=text)), ActionsBlock(elements=buttons)]
    return {"text": text, "blocks": blocks, "unfurl_links": False}


def refusal(call, **options):
    with pytest.raises(SlackApiError) as raised:
        call(**options)
    return raised.value.response["error"]


def test_the_sdk_posts_changes_and_whispers(fake):
    web = client(vendor := fake(Slack))

    sent = web.chat_postMessage(channel="UANA", **message("Refund?", APPROVE, LINK))
    (post,) = vendor.posts
    assert (post.text, post.link, post.buttons) == ("Refund?\n", LINK.url, {"approve": "c1"})

    web.chat_update(channel=sent["channel"], ts=sent["ts"], **message("Done", LINK))
    web.chat_postEphemeral(channel=sent["channel"], user="UANA", text="Not you")
    assert (post.text, post.buttons, vendor.notes) == ("Done\n", {}, ["Not you"])


def test_the_sdk_understands_the_refusals(fake):
    vendor, hello = fake(Slack), message("Hello", LINK) | {"channel": "C1"}
    web = client(vendor)

    assert refusal(client(vendor, "xoxb-guess").chat_postMessage, **hello) == "invalid_auth"
    assert refusal(web.apps_connections_open, app_token="xoxb-s3cret") == "not_allowed_token_type"
    assert refusal(web.chat_update, ts="1.2", **hello) == "message_not_found"
    vendor.troubles = [vendor.REFUSAL, vendor.BUSY]
    assert refusal(web.chat_postMessage, **hello) == "not_in_channel"
    client(vendor, retry_handlers=[RateLimitErrorRetryHandler()]).chat_postMessage(**hello)
    assert len(vendor.posts) == 1


def test_the_sdk_posts_to_an_incoming_webhook(fake):
    vendor = fake(SlackHook)

    sent = WebhookClient(vendor.settings()["url"]).send(**message("Hello", LINK))
    refused = WebhookClient(vendor.WRONG[0]["url"]).send(**message("Hello", LINK))

    assert (sent.status_code, sent.body, len(vendor.posts)) == (200, "ok", 1)
    assert (refused.status_code, refused.body) == (403, "invalid_token")


def test_the_sdk_accepts_a_click_over_http_unless_it_is_forged_or_old(fake):
    vendor, app = fake(SlackByHttp), fake(Fake)
    vendor.callback_url, app.answer = app.url, lambda call: ""

    for how in ({}, {"forged": True}, {"age": 600}):
        vendor.press(Post("C1", "", ""), "UANA", "approve", **how)()

    verifier = SignatureVerifier("s3cret-for-signing")
    valid = [verifier.is_valid_request(call.body, call.headers) for call in app.calls]
    assert valid == [True, False, False]
    assert app.calls[0].headers["content-type"] == "application/x-www-form-urlencoded"
    assert list(parse_qs(app.calls[0].body.decode())) == ["payload"]


def test_the_sdk_takes_a_click_in_socket_mode_and_comes_back_when_it_is_told_to(fake):
    vendor, heard = fake(Slack), queue.Queue()

    def acknowledge(sdk, request):
        sdk.send_socket_mode_response(SocketModeResponse(request.envelope_id))
        heard.put(request)

    sdk = SocketModeClient("xapp-s3cret", web_client=client(vendor), ping_interval=1)
    sdk.socket_mode_request_listeners.append(acknowledge)
    try:
        sdk.connect()
        vendor.press(Post("C1", "", ""), "UANA", "approve")()
        first = vendor.connection()
        vendor.disconnect("refresh_requested")
        eventually(lambda: vendor.connection() is not first)
    finally:
        sdk.close()

    request = heard.get_nowait()
    assert (request.type, request.payload["user"]["id"]) == ("interactive", "UANA")


def test_our_connection_outlasts_a_bad_click_and_a_refresh_and_says_when_it_is_turned_off(
    office, log
):
    shop, vendor = office.on(Slack)
    review, first = shop.refund(), vendor.connection()
    shop.wait_until_sent()

    first.send('{"type": "interactive", "envelope_id": "e0", "payload": {"type": "block_actions"}}')
    vendor.press(vendor.posts[0], "UANA", "approve")()
    assert (shop.now(review).status, vendor.sockets) == ("approved", [first])

    vendor.disconnect("refresh_requested")
    eventually(lambda: vendor.connection() is not first)
    vendor.disconnect("link_disabled")
    eventually(lambda: "Turn on Socket Mode" in log())
