"""DingTalk's own SDKs and our channels hold the same talk with the fakes.

DingTalk has no package for a group bot's signature, or for events over HTTP.
"""

import asyncio
import re
import time
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from urllib.parse import urlencode

import dingtalk_stream as stream
import pytest
from alibabacloud_tea_openapi.models import Config
from alibabacloud_tea_util.models import RuntimeOptions
from Tea.exceptions import TeaException, UnretryableException

from signoff._channels.channel import Form
from signoff._channels.failures import Failure

from support import eventually
from support.vendors import Instance, Post, mac
from support.vendors.dingtalk import DingTalk, DingTalkApproval, DingTalkBot
from support.vendors.direct import MESSAGE, channel_for, listening

OPERATIONS = {
    "POST oauth2/accessToken": "GetAccessToken",
    "POST card/instances/createAndDeliver": "CreateAndDeliver",
    "POST card/instances/deliver": "DeliverCard",
    "PUT card/instances": "UpdateCard",
    "POST workflow/processInstances": "StartProcessInstance",
    "GET workflow/processInstances": "GetProcessInstance",
    "POST workflow/processInstances/terminate": "TerminateProcessInstance",
    "POST workflow/processes/instanceIds/query": "ListProcessInstanceIds",
}
TOKEN = "x-acs-dingtalk-access-token"


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")


def recorded(vendor):
    """A list that grows by each call and the fake's answer to it."""
    talk, answer = [], vendor.answer
    vendor.answer = lambda call: talk.append((call, answer(call))) or talk[-1][1]
    return talk


def by_sdk(vendor, call):
    """Make the same call through the SDK's models, which drop each key that they do not know."""
    path = call.path.removeprefix("/v1.0/")
    name, package = OPERATIONS[f"{call.method} {path}"], path.partition("/")[0]
    package = f"alibabacloud_dingtalk.{package}_1_0"
    models = import_module(f"{package}.models")
    config = Config(protocol="http", endpoint=vendor.url.removeprefix("http://"))
    client = import_module(f"{package}.client").Client(config)
    method = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    request = getattr(models, f"{name}Request")().from_map(call.json if call.body else call.query)
    check_types(request)
    if TOKEN not in call.headers:
        return getattr(client, method)(request).body
    headers = getattr(models, f"{name}Headers")(x_acs_dingtalk_access_token=call.headers[TOKEN])
    return getattr(client, f"{method}_with_options")(request, headers, RuntimeOptions()).body


def check_types(model):
    """The SDK declares them, and checks none."""
    for name, declared in type(model).__init__.__annotations__.items():
        value = getattr(model, name)
        assert value is None or isinstance(value, getattr(declared, "__origin__", declared)), name
        for part in value if isinstance(value, list) else [value]:
            if hasattr(part, "to_map"):
                check_types(part)


def replay(talk, twin):
    """Have the SDK make each of our calls to a fresh fake. Returns the operations covered."""
    answers = recorded(twin)
    for ours, answer in talk:
        if isinstance(answer, tuple):
            with pytest.raises((TeaException, UnretryableException), match=answer[1]["code"]):
                by_sdk(twin, ours)
        else:
            check_types(body := by_sdk(twin, ours))
            assert filled(body.to_map()) == filled(answer)
        assert on_the_wire(answers[-1][0]) == on_the_wire(ours)
    return {OPERATIONS[f"{call.method} {call.path.removeprefix('/v1.0/')}"] for call, _ in talk}


def on_the_wire(call):
    body = call.body and filled(call.json)
    return call.method, call.path, call.query, call.headers.get(TOKEN), body


def filled(value):
    """Without empty lists and maps, which the SDK sends for some keys that were not given."""
    if isinstance(value, dict):
        return {key: filled(each) for key, each in value.items() if each not in ([], {})}
    return [filled(each) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("chat", ["cid1", None])
def test_the_sdk_makes_our_calls_about_cards_and_reads_every_answer(chat):
    message = replace(MESSAGE, to="ding_ana", mentions=["ding_bo"])
    with closing(DingTalk()) as vendor, closing(DingTalk()) as twin:
        talk = recorded(vendor)
        with channel_for(vendor, chat=chat) as channel:
            channel.send(message)
            channel.send(message)
            channel.update(message.id, replace(message, buttons=False))
            with pytest.raises(Failure):
                channel.update("gone", message)

        assert replay(talk, twin) == set(list(OPERATIONS.values())[:4])
        assert twin.posts == vendor.posts


def test_the_sdk_makes_our_calls_about_approvals_and_reads_every_answer(clock):
    with closing(DingTalkApproval()) as vendor, closing(DingTalkApproval()) as twin:
        for fake in (vendor, twin):
            fake.instances.append(Instance("old", {"Details": "x"}, "approved", ["ding_cy", None]))
        talk = recorded(vendor)
        with channel_for(vendor) as channel:
            instance = channel.create(Form("form1", MESSAGE, {"Details": "form1"}, {}))
            assert channel.find("form1", time.time() - 60) == instance
            with pytest.raises(Failure):
                channel.withdraw(instance, "too soon")
            covered = replay(talk, twin)
            talk.clear()
            clock.advance(20)
            assert channel.withdraw(instance, "edited")
            assert channel.fetch(instance).status == "withdrawn"

        assert covered | replay(talk, twin) >= set(list(OPERATIONS.values())[4:])
        assert twin.instances == vendor.instances


class Client(stream.DingTalkStreamClient):
    def get_host_ip(self):
        return "127.0.0.1"  # The SDK finds it by connecting a socket to a public address.


def talk_over_stream(vendor, monkeypatch, people, callbacks=(), events=None):
    """Connect the SDK, and run `people` meanwhile."""
    address = f"{vendor.url}/v1.0/gateway/connections/open"
    monkeypatch.setattr(stream.DingTalkStreamClient, "OPEN_CONNECTION_API", address)
    client = Client(stream.Credential("dingapp", "s3cret-of-app"))
    for topic, handler in callbacks:
        client.register_callback_handler(topic, handler)
    if events:
        client.register_all_event_handler(events)

    async def talk():
        running = asyncio.create_task(client.start())
        try:
            return await asyncio.to_thread(people)
        finally:
            while not running.done():  # It swallows the first cancellation.
                running.cancel()
                await asyncio.sleep(0)

    found = asyncio.run(talk())
    eventually(lambda: not vendor.sockets)
    return found


def test_the_stream_sdk_and_our_channel_read_the_same_clicks_and_messages(monkeypatch):
    heard = []

    class Clicks(stream.CallbackHandler):
        async def process(self, callback):
            click = stream.CardCallbackMessage.from_dict(callback.data)
            action = click.content["cardPrivateData"]["params"]["action"]
            assert click.corp_id == "dingcorp"
            heard.append((click.card_instance_id, action, click.user_id))
            return 200, {"userPrivateData": {"cardParamMap": {"note": "Not you"}}}

    class Messages(stream.ChatbotHandler):
        async def process(self, callback):
            message = stream.ChatbotMessage.from_dict(callback.data)
            assert message.sender_corp_id == "dingcorp"
            group = message.conversation_id if message.conversation_type == "2" else None
            heard.append((message.sender_staff_id, group))
            self.reply_text("Hello", message)
            return 200, None

    def people():
        vendor.notes.clear()
        assert vendor.frame("SYSTEM", {"opaque": "1"}, topic="ping")() == {"opaque": "1"}
        vendor.press(Post("", "", "", id="card1"), "ding_ana", "approve")()
        vendor.write("ding_ana")
        vendor.write("ding_ana", "cid1")
        return list(vendor.notes), vendor.topics

    with closing(DingTalk()) as vendor:
        callbacks = {
            stream.CallbackHandler.TOPIC_CARD_CALLBACK: Clicks(),
            stream.ChatbotMessage.TOPIC: Messages(),
        }
        theirs = talk_over_stream(vendor, monkeypatch, people, callbacks.items())
        with channel_for(vendor, chat=None) as channel, listening(channel) as handler:
            assert people() == theirs

    assert theirs[0] == ["Not you", "Hello", "Hello"]
    assert (len(heard), handler.heard) == (3, heard)


def test_the_stream_sdk_and_our_channel_read_the_same_events_and_farewell(monkeypatch):
    heard = []

    class Events(stream.EventHandler):
        async def process(self, event):
            assert event.headers.event_type == "bpms_instance_change"
            heard.append(event.data["processInstanceId"])
            return 200, "OK"

    def people():
        vendor.announce(Instance("inst-1", {}))
        return vendor.topics

    def people_and_farewell():
        topics, old = people(), vendor.connection()
        vendor.frame("SYSTEM", {"reason": "connection is expired"}, topic="disconnect")()
        eventually(lambda: vendor.connection() is not old)
        return topics

    with closing(DingTalkApproval()) as vendor:
        theirs = talk_over_stream(vendor, monkeypatch, people_and_farewell, events=Events())
        with channel_for(vendor) as channel, listening(channel) as handler:
            assert people() == theirs

    assert handler.heard == heard == ["inst-1"]


def test_the_fake_of_a_groups_bot_takes_the_sdks_text():
    now = int(time.time() * 1000)
    signed = urlencode({"timestamp": now, "sign": mac("SECs3cret", f"{now}\nSECs3cret")})
    with closing(DingTalkBot()) as vendor:
        to = {"sessionWebhook": f"{vendor.settings()['url']}&{signed}", "senderStaffId": "ding_bo"}
        with channel_for(vendor) as channel:
            channel.send(replace(MESSAGE, mentions=["ding_bo"]))

        text = vendor.posts[0].text
        stream.ChatbotHandler().reply_text(text, stream.ChatbotMessage.from_dict(to))

        assert vendor.posts == [vendor.posts[0]] * 2
