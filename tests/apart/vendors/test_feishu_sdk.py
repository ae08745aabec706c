"""Feishu's own SDK against our fake of Feishu, so that a fake which is wrong fails here.

Every client is given the fake's address, in place of open.feishu.cn. The SDK's only other hosts
are for registering apps and for client assertions, which nothing here uses. It has no client for
a group's custom bot.
"""

import asyncio
import json
import os
import threading
from contextlib import ExitStack, closing, contextmanager, suppress

import lark_oapi as lark
import pytest
from lark_oapi.api.approval import v4 as approval
from lark_oapi.api.im import v1 as im
from lark_oapi.core.cache import LocalCache
from lark_oapi.core.exception import ObtainAccessTokenException
from lark_oapi.event.callback.model.p2_card_action_trigger import P2CardActionTriggerResponse
from lark_oapi.ws.client import loop
from lark_oapi.ws.exception import ClientException

from signoff._channels import vendors
from signoff._channels.channel import Form
from signoff._channels.message import Message
from signoff._channels.vendors.feishu.card_layout import card

from support import eventually
from support.vendors import Fake, Instance, Post
from support.vendors.feishu import Feishu, FeishuApproval, FeishuApprovalByHttp, FeishuByHttp

SECRET = "s3cret-of-app"
MESSAGE = Message(
    id="c1", language="en", title="Refund", lead="250", link="http://127.0.0.1/1", action="Open"
)
POST = Post("oc_1", "", "", id="om_c1")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def fake():
    with ExitStack() as running:
        yield lambda kind: running.enter_context(closing(kind()))


def client(vendor, secret=SECRET):
    """With a cache of its own, as the SDK would keep one fake's token for the next."""
    builder = lark.Client.builder().domain(vendor.url).cache(LocalCache())
    return builder.app_id("cli_1").app_secret(secret).build()


def ours(vendor):
    settings = vendor.settings()
    return closing(vendors.load(settings["type"]).model_validate(settings))


def build(model, **values):
    builder = model.builder()
    for name, value in values.items():
        builder = getattr(builder, name)(value)
    return builder.build()


def plain(model):
    """What the SDK has kept. It drops each field that Feishu's API does not have."""
    return json.loads(lark.JSON.marshal(model))


def data(response):
    assert response.success()
    found = getattr(response, "data", None)
    assert (plain(found) if found else {}) == json.loads(response.raw.content)["data"]
    return found


def requests_to(vendor):
    return [(call.method, call.path, call.query, call.body and call.json) for call in vendor.calls]


def content(text="Refund"):
    return json.dumps(card(MESSAGE), ensure_ascii=False).replace("Refund", text)


def send(sdk, text="Refund"):
    wish = {"receive_id": "oc_1", "msg_type": "interactive", "content": content(text), "uuid": "c1"}
    body = build(im.CreateMessageRequestBody, **wish)
    request = build(im.CreateMessageRequest, receive_id_type="chat_id", request_body=body)
    return sdk.im.v1.message.create(request)


def test_the_sdk_sends_and_changes_a_card_with_the_very_requests_that_we_make(fake):
    vendor, twin = fake(Feishu), fake(Feishu)
    sdk = client(vendor)

    id = data(send(sdk)).message_id
    body = build(im.PatchMessageRequestBody, content=content())
    data(sdk.im.v1.message.patch(build(im.PatchMessageRequest, message_id=id, request_body=body)))
    with ours(twin) as channel:
        channel.update(channel.send(MESSAGE), MESSAGE)

    assert [(post.text, post.changes) for post in vendor.posts] == [("Refund\n250", 1)]
    assert requests_to(twin) == requests_to(vendor)


def test_the_sdk_understands_the_refusals(fake):
    vendor = fake(Feishu)
    with pytest.raises(ObtainAccessTokenException, match="10014"):
        send(client(vendor, "guess"))

    sdk, vendor.troubles = client(vendor), [vendor.BUSY, vendor.REFUSAL]
    codes = [send(sdk).code, send(sdk).code, send(sdk, "li@example.com").code]
    vendor.tokens.clear()

    assert [*codes, send(sdk).code] == [99991400, 99991672, 230028, 99991663]


def test_the_sdk_starts_reads_and_withdraws_an_approval_with_the_very_requests_that_we_make(fake):
    vendor, twin = fake(FeishuApproval), fake(FeishuApproval)
    sdk, template = client(vendor).approval.v4, {"approval_code": "T1"}
    form = json.dumps([{"id": "w1", "type": "textarea", "value": "A laptop"}])
    wish = build(approval.InstanceCreate, **template, open_id="ou_clerk", form=form, uuid="f1")

    def get(id):
        return data(sdk.instance.get(build(approval.GetInstanceRequest, instance_id=id)))

    data(sdk.approval.get(build(approval.GetApprovalRequest, **template, user_id_type="open_id")))
    data(sdk.approval.subscribe(build(approval.SubscribeApprovalRequest, **template)))
    id = data(sdk.instance.create(build(approval.CreateInstanceRequest, request_body=wish)))
    assert (get("f1").instance_code, get(id.instance_code).status) == (id.instance_code, "PENDING")
    body = build(approval.InstanceCancel, **template, **plain(id), user_id="ou_clerk")
    cancel = build(approval.CancelInstanceRequest, user_id_type="open_id", request_body=body)
    data(sdk.instance.cancel(cancel))
    with ours(twin) as channel:
        instance = channel.create(Form("f1", MESSAGE, {"Details": "A laptop"}, {}))
        channel.fetch(channel.find("f1", 0))
        channel.withdraw(instance, "expired")

    assert requests_to(twin) == requests_to(vendor)
    assert get("f1").status == "CANCELED"
    vendor.sees_user_ids = True
    vendor.instances[0].status, vendor.instances[0].people = "approved", ["ou_cy", None]
    passes = [(each.type, each.user_id) for each in get("f1").timeline[1:]]
    assert passes == [("PASS", "cy"), ("AUTO_PASS", None)]


class App:
    """A program written with the SDK. It keeps each event as the SDK has read it."""

    def __init__(self):
        self.events = []
        self.handler = (
            lark.EventDispatcherHandler.builder("s3cret-key", "s3cret-token")
            .register_p2_card_action_trigger(self._clicked)
            .register_p1_customized_event("approval_instance", self.events.append)
            .build()
        )

    def _clicked(self, click):
        self.events.append(click)
        shown = {"type": "raw", "data": card(MESSAGE)}
        return P2CardActionTriggerResponse({"toast": {"content": "Noted"}, "card": shown})

    def _answer(self, call):
        request = lark.RawRequest()
        request.uri, request.body = call.path, call.body
        request.headers = {name.title(): value for name, value in call.headers.items()}
        response = self.handler.do(request)
        return response.status_code, response.content.decode()

    def client(self, vendor, secret=SECRET):
        options = {"domain": vendor.url, "log_level": lark.LogLevel.CRITICAL}
        return lark.ws.Client("cli_1", secret, event_handler=self.handler, **options)

    @contextmanager
    def listening(self, vendor):
        if vendor.over_http:
            with closing(Fake()) as server:
                vendor.callback_url, server.answer = server.url, self._answer
                yield
            return
        sdk = self.client(vendor)

        def run():
            with suppress(asyncio.CancelledError):
                sdk.start()

        async def stop():
            """The SDK has no way of its own."""
            running = asyncio.all_tasks() - {asyncio.current_task()}
            sdk._auto_reconnect = False
            await sdk._disconnect()
            for task in running:
                task.cancel()

        (thread := threading.Thread(target=run, daemon=True)).start()
        try:
            eventually(lambda: vendor.pings)
            yield
        finally:
            asyncio.run_coroutine_threadsafe(stop(), loop)
            thread.join()


@pytest.mark.parametrize("kind", [Feishu, FeishuByHttp])
def test_the_sdk_reads_a_click_and_the_fake_reads_its_answer(fake, kind):
    vendor, app = fake(kind), App()
    vendor.sees_user_ids = True

    with app.listening(vendor):
        vendor.press(POST, "ou_ana", "approve")()

    (click,) = app.events
    assert (click.event.operator.open_id, click.event.operator.user_id) == ("ou_ana", "ana")
    assert click.event.action.value == {"card": "c1", "action": "approve"}
    assert click.header.event_id
    assert len(click.header.create_time) == 16
    assert vendor.notes == ["Noted"]


@pytest.mark.parametrize("kind", [FeishuApproval, FeishuApprovalByHttp])
def test_the_sdk_hears_of_an_approvals_result(fake, kind):
    vendor, app = fake(kind), App()
    vendor.subscribed = True

    with app.listening(vendor):
        vendor.announce(Instance("INST-1", {}))

    assert [each.event["instance_code"] for each in app.events] == ["INST-1"]


def test_the_sdk_answers_the_consoles_check_and_refuses_a_forged_click(fake):
    vendor, app = fake(FeishuByHttp), App()
    probe = {"type": "url_verification", "challenge": "c1", "token": "s3cret-token"}

    with app.listening(vendor):
        assert vendor.emit(probe)() == {"challenge": "c1"}
        answer = vendor.press(POST, "ou_ana", "approve", forged=True)()

    assert (answer, app.events) == ({"msg": "signature verification failed"}, [])


def test_the_sdk_reports_an_event_that_fails_and_connects_again_when_it_is_cut_off(fake):
    vendor, app = fake(Feishu), App()

    with app.listening(vendor):
        assert vendor.emit({"schema": "2.0", "header": {"event_type": "other"}})() == {"code": 500}
        (first := vendor.connection()).close()
        eventually(lambda: vendor.connection() is not first)
        vendor.press(POST, "ou_ana", "approve")()

    assert vendor.notes == ["Noted"]


def test_the_sdk_understands_why_it_gets_no_connection(fake):
    (vendor := fake(Feishu)).fill_connections()

    with pytest.raises(ClientException, match="10014"):
        App().client(vendor, "guess").start()
    with pytest.raises(ClientException, match="too many connections"):
        App().client(vendor).start()
