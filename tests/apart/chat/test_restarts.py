"""The server is killed while chats stand at each point, and the same tabs go on with the next."""

import itertools
from contextlib import closing

from apart.chat.shops import AGENTS, PROTOCOLS, STAFF, Chat, Shop

from support import eventually
from support.shop_model import STORY


def test_every_chat_goes_on_after_the_server_is_killed(url, tmp_path, send, model):
    with Shop(url, tmp_path, model, lease=6) as shop:

        def chats():
            cases = itertools.product(AGENTS, PROTOCOLS)
            return [shop.enter_context(closing(Chat(shop, send, *case))) for case in cases]

        shop.start()
        unconfirmed, with_staff, cut_off, writing = chats(), chats(), chats(), chats()
        for chat in unconfirmed:
            chat.ask_for(50)
        for chat in with_staff:
            chat.ask_for(250)
            chat.tab.answer(True)
            chat.tab.say("Any news?")
        for chat in cut_off:
            [id], _ = chat.ask_for(50).asks, chat.stall()
            chat.tab.begin("answer", answers=[{"id": id, "approved": True}])
            eventually(chat.paid)
        model.enough.clear()
        for chat in writing:
            chat.tab.begin("say", text="Tell a story")
        for chat in writing:
            chat.tab.until(lambda view: view.texts[-1].startswith("Once"))

        shop.kill()
        model.enough.set()
        for chat in with_staff:
            chat.so.reviews.approve(chat.review().id, by=STAFF)
        for chat in cut_off:
            chat.stall().unlink()
        shop.start()

        for chat in unconfirmed:
            assert chat.paid() == []
            assert chat.tab.answer(True).texts[-1] == chat.told(50), chat.id
            assert chat.paid() == [50]
        for chat in with_staff:
            view = chat.tab.do("follow")
            assert view.texts[-2:] == ["You said: Any news?", chat.told(250)], chat.id
            assert chat.paid() == [250]
        for chat in writing:
            assert chat.tab.view().errors
            assert chat.tab.do("follow", afterError=True).texts == ["Tell a story", STORY], chat.id
        for chat in cut_off:
            # The customer cannot know whether the money was sent, so staff are asked.
            [review] = eventually(lambda c=chat: c.so.reviews.list(conversation=c.id))
            assert (review.kind, review.for_requester, chat.reload().asks) == ("outcome", False, [])
            chat.so.reviews.respond(review.id, f"Refunded 50 on {chat.order}.", by=STAFF)
            assert chat.tab.do("follow").texts[-1] == chat.told(50), chat.id
            assert chat.paid() == [50]
