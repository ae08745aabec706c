"""WeCom's own SDK and our channel hold the same talk with the fake of its AI bot.

WeCom has no package for its other APIs.
"""

import asyncio
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import pytest
from aibot import WSClient, WSClientOptions, ws

from signoff._channels.vendors.wecom import ai_bot, card_layout

from support import eventually
from support.vendors.direct import MESSAGE, channel_for, listening
from support.vendors.wecom import WeComAiBot

CARD = {"msgtype": "template_card", "template_card": card_layout.card(MESSAGE, MESSAGE.id)}


@pytest.fixture
def vendor(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(ws, "_SSL_CONTEXT", None)  # It would insist on TLS.
    with closing(WeComAiBot()) as fake:
        yield fake


@asynccontextmanager
async def connected(vendor, secret="s3cret-of-bot"):
    """Yields the SDK's client, and its error if it was not let in."""
    options = {"ws_url": vendor.socket_url, "heartbeat_interval": 200, "max_reconnect_attempts": 0}
    client, verdict = WSClient(WSClientOptions("bot1", secret, **options)), asyncio.Queue()
    client.on("authenticated", lambda: verdict.put_nowait(None))
    client.on("error", verdict.put_nowait)
    await client.connect()
    try:
        yield client, await verdict.get()
    finally:
        client.disconnect()
        await asyncio.to_thread(eventually, lambda: not vendor.sockets)


def test_the_sdk_and_our_channel_send_the_same_frames(vendor, monkeypatch):
    def people():
        """Returns the frames that the bot has sent, by command, without what is made at random."""
        assert (vendor.write("WeAna"), vendor.write("WeAna", "wr1")) == ("Hello", "Hello")
        vendor.press(vendor.posts[-1], "WeAna", "approve")()
        eventually(lambda: any(frame["cmd"] == "ping" for frame in vendor.heard))
        frames, vendor.heard = {each["cmd"]: each for each in vendor.heard}, []
        for frame in frames.values():
            assert frame["headers"].pop("req_id")
        assert frames["aibot_respond_msg"]["body"]["stream"].pop("id")
        return frames

    async def by_sdk():
        async with connected(vendor) as (client, error):
            assert error is None

            @client.on("message.text")
            async def _(frame):
                await client.reply_stream(frame, "s1", "Hello", finish=True)

            @client.on("event.template_card_event")
            async def _(frame):
                card = card_layout.card(replace(MESSAGE, status="Not you"), MESSAGE.id)
                await client.update_template_card(frame, card, [frame["body"]["from"]["userid"]])

            await client.send_message("wr1", CARD)
            return await asyncio.to_thread(people)

    theirs = asyncio.run(by_sdk())
    monkeypatch.setattr(ai_bot, "HEARTBEAT", 0.2)
    with channel_for(vendor) as channel, listening(channel) as handler:
        channel.send(MESSAGE)
        ours = people()

    assert (len(ours), ours) == (5, theirs)
    assert handler.heard == [("WeAna", None), ("WeAna", "wr1"), ("card1", "approve", "WeAna")]


def test_the_sdk_reads_the_fakes_refusals_and_heartbeats(vendor):
    async def by_sdk():
        async with connected(vendor, "wrong") as (_, error):
            assert "40001" in str(error)
        async with connected(vendor) as (client, _):
            for chat, code in (("WeAna", "846607"), ("wr_guessed", "93006")):
                with pytest.raises(RuntimeError, match=code):
                    await client.send_message(chat, CARD)
            # It gives a connection up after two beats that got no answer which it understands.
            await asyncio.to_thread(eventually, lambda: vendor.beats > 2 or not vendor.sockets)
            assert client.is_connected

    asyncio.run(by_sdk())
