"""WeCom: a group's bot, an app with cards and approvals, and an AI bot."""

import json
import re
import time

from websockets.frames import Frame, Opcode

from signoff.testing import Clock

from support.vendors import Fake, Instance, Post, plain_post, seal

AES_KEY = "s3cret".ljust(43, "A")


def _answer(code=0, **more):
    return {"errcode": code, "errmsg": "as the docs have it" if code else "ok"} | more


def _read(card, to=""):
    title, rows = card["main_title"], card["horizontal_content_list"]
    assert re.fullmatch(r"[0-9A-Za-z_@-]{1,128}", card["task_id"])
    assert len(title["title"]) <= 36
    assert len(card["sub_title_text"]) <= 160
    assert len(rows) <= 6
    assert ("button_list" in card) == (card["card_type"] == "button_interaction")
    lines = [*title.values(), card["sub_title_text"], *card.get("quote_area", {}).values()]
    text = "\n".join([*lines, *(f"{row['keyname']}: {row['value']}" for row in rows)])
    buttons = dict.fromkeys(button["key"] for button in card.get("button_list", ()))
    return Post(to, text, card["card_action"]["url"], buttons=buttons, id=card["task_id"])


class WeComBot(Fake):
    vendor = "wecom"
    BUSY, REFUSAL = _answer(-1), _answer(93000)

    def settings(self, **more):
        return {"type": "wecom-bot", "url": self._hook("s3cret-of-the-bot")} | more

    @property
    def WRONG(self):
        return {"url": self._hook("not-the-s3cret")}, "Check the key in `url`"

    def answer(self, call):
        if call.query["key"] != "s3cret-of-the-bot":
            return _answer(93000, errmsg=f"invalid webhook url, key {call.query['key']}")
        if self.over(20):
            return _answer(45009)
        text = call.json["text"]
        assert len(text["content"].encode()) <= 2048
        self.posts.append(plain_post("group", text["content"], text["mentioned_list"]))
        return _answer()

    def _hook(self, key):
        return f"{self.url}/cgi-bin/webhook/send?key={key}"


class _App(Fake):
    vendor = "wecom"
    BUSY, REFUSAL = _answer(-1), _answer(60020)
    WRONG = {"secret": "not-the-s3cret"}, "Check `corp_id`, `secret` and `agent_id`"

    def settings(self, **more):
        keys = {"corp_id": "wwcorp", "agent_id": "1000002", "secret": "s3cret-of-app"}
        callbacks = {"callback_token": "s3cret-token", "aes_key": AES_KEY}
        return keys | callbacks | {"base_url": self.url} | more

    def is_sign_in(self, call):
        return call.path.endswith("gettoken")

    def answer(self, call):
        if self.is_sign_in(call):
            if call.query != {"corpid": "wwcorp", "corpsecret": "s3cret-of-app"}:
                return _answer(40001)
            return _answer(access_token=self.new_token(), expires_in=7200)
        if call.query["access_token"] not in self.tokens:
            return _answer(42001)
        return self.api(call.path.removeprefix("/cgi-bin/"), call.json)

    def emit(self, xml, forged=False, age=0):
        now, token = int(time.time() - age), "guess" if forged else "s3cret-token"
        sealed, signature = seal(token, AES_KEY, "wwcorp", xml, now)
        query = {"msg_signature": signature, "timestamp": now, "nonce": "n1"}
        if not xml.startswith("<"):
            return lambda: self.call_back("GET", params=query | {"echostr": sealed})
        body = f"<xml><ToUserName>wwcorp</ToUserName><Encrypt><![CDATA[{sealed}]]></Encrypt></xml>"
        return lambda: self.call_back(params=query, content=body)


class WeCom(_App):
    def __init__(self):
        super().__init__()
        self._codes = {}

    def settings(self, **more):
        return super().settings(type="wecom") | more

    def api(self, path, body):
        assert body["agentid"] == 1000002
        if path == "message/update_template_card":
            post, since = self._codes.pop(body["response_code"], (None, None))
            if not post or (Clock().now() - since).days >= 3:
                return _answer(60140)
            assert body["userids"] == [post.to]
            post.become(_read(body["template_card"]))
            return _answer()
        if self.over(30, body["touser"]):
            return _answer()  # It is dropped, with no word of that.
        if body["msgtype"] == "text":
            assert len(body["text"]["content"].encode()) <= 2048
            self.notes.append(body["text"]["content"])
            return _answer()
        post = _read(body["template_card"], body["touser"])
        if self.post(post.id):
            return _answer(42014)
        self.posts.append(post)
        if not post.buttons:  # Only a card that can call back has a code.
            return _answer()
        self._codes[code := f"code{self.number()}"] = post, Clock().now()
        return _answer(response_code=code)

    def press(self, post, user, action, **how):
        fields = {
            "FromUserName": user.lower(),
            "CreateTime": int(time.time()) + self.number(),
            "MsgType": "event",
            "Event": "template_card_event",
            "EventKey": action,
            "TaskId": post.id,
        }
        inner = "".join(f"<{name}><![CDATA[{value}]]></{name}>" for name, value in fields.items())
        return self.emit(f"<xml>{inner}</xml>", **how)


class WeComApproval(_App):
    CONTROLS = {"Textarea-1": "Details", "Money-2": "金额"}

    def __init__(self):
        super().__init__()
        self.nodes = []
        """More of each instance's flow: a node's type, a person, and what they did."""

    def settings(self, **more):
        return super().settings(type="wecom-approval", template="T1", originator="clerk") | more

    def api(self, path, body):
        if body.get("template_id", "T1") != "T1":
            return _answer(301026)
        if path == "oa/gettemplatedetail":
            controls = [{"property": self._control(id)} for id in self.CONTROLS]
            return _answer(template_content={"controls": controls})
        if path == "oa/getapprovalinfo":
            assert int(body["endtime"]) - int(body["starttime"]) <= 31 * 86400
            return _answer(sp_no_list=[each.id for each in self.instances])
        if path == "oa/applyevent":
            assert (body["creator_userid"], body["use_template_approver"]) == ("clerk", 1)
            assert len(body["summary_list"][0]["summary_info"][0]["text"]) <= 20
            fields = {
                self.CONTROLS[each["id"]]: each["value"][self._slot(each["id"])]
                for each in body["apply_data"]["contents"]
            }
            self.instances.append(Instance(f"20260101{self.number():04}", fields))
            return _answer(sp_no=self.instances[-1].id)
        assert path == "oa/getapprovaldetail"
        found = self.instance(body["sp_no"])
        status = ["pending", "approved", "rejected", "withdrawn"].index(found.status) + 1
        signed = [
            {"userid": user, "sp_yj": status, "speech": "同意"} for user in found.people if user
        ]
        copied = {"node_type": 2, "sub_node_list": [{"userid": "onlooker", "sp_yj": status}]}
        contents = [
            self._control(id) | {"value": {self._slot(id): found.fields[label]}}
            for id, label in self.CONTROLS.items()
            if label in found.fields
        ]
        more = [
            {"node_type": type, "sub_node_list": [{"userid": user, "sp_yj": did}]}
            for type, user, did in self.nodes
        ]
        nodes = {"node_list": [*more, {"node_type": 1, "sub_node_list": signed}, copied]}
        detail = {"sp_status": status, "apply_data": {"contents": contents}, "process_list": nodes}
        return _answer(info=detail)

    def announce(self, instance):
        about = (
            f"<ApprovalInfo><SpNoStr>{instance.id}</SpNoStr><SpStatus>2</SpStatus></ApprovalInfo>"
        )
        assert self.emit(f"<xml><Event>sys_approval_change</Event>{about}</xml>")().text == ""

    def _control(self, id):
        title = [{"text": self.CONTROLS[id], "lang": "zh_CN"}]
        return {"control": id.partition("-")[0], "id": id, "title": title}

    def _slot(self, id):
        return "new_money" if id.startswith("Money") else "text"


class WeComAiBot(Fake):
    """`write` is a person's message to the bot. Only the chats in `opened` take its cards."""

    vendor = "wecom"
    BUSY, REFUSAL = _answer(-1), _answer(40058)
    WRONG = {"secret": "not-the-s3cret"}, "Check `bot_id` and `secret`"

    def __init__(self):
        super().__init__()
        self.opened, self.heard, self.connections, self.beats = {"wr1"}, [], 0, 0
        self.silent = None
        """A connection that is answered no more, as when the network has dropped it."""

    def settings(self, **more):
        keys = {"bot_id": "bot1", "secret": "s3cret-of-bot", "chat": "wr1"}
        return {"type": "wecom-ai-bot", "url": self.socket_url} | keys | more

    def greet(self, socket):
        _break_on_ping(socket)
        self.heard.append(frame := json.loads(socket.recv()))
        assert frame["cmd"] == "aibot_subscribe"
        assert not self.sockets, "A second connection would evict the first."
        known = frame["body"] == {"bot_id": "bot1", "secret": "s3cret-of-bot"}
        self.connections += 1
        socket.send(json.dumps({"headers": frame["headers"]} | _answer(0 if known else 40001)))
        return known

    def hear(self, socket, frame):
        if socket is self.silent:
            return
        self.heard.append(frame := json.loads(frame))
        answer = _answer()
        if frame["cmd"] == "ping":
            assert "body" not in frame
            self.beats += 1
        elif frame["cmd"] == "aibot_send_msg":
            answer = self.troubles.pop(0) if self.troubles else self._deliver(frame["body"])
        else:
            assert frame["cmd"] in ("aibot_respond_msg", "aibot_respond_update_msg")
            self.frames.put(frame)
        socket.send(json.dumps({"headers": frame["headers"]} | answer))

    def write(self, user, group=None):
        """Returns the bot's answer."""
        self.opened.add(group or user)
        reply = self._ask("aibot_msg_callback", user, group, "text", {"content": "hello"})()
        assert (reply["cmd"], reply["body"]["msgtype"]) == ("aibot_respond_msg", "stream")
        assert reply["body"]["stream"]["finish"]
        return reply["body"]["stream"]["content"]

    def press(self, post, user, action):
        pressed = {"event_key": action, "task_id": post.id}
        event = {"eventtype": "template_card_event", "template_card_event": pressed}
        group = post.to if post.to.startswith("wr") else None
        deliver = self._ask("aibot_event_callback", user, group, "event", event)

        def click():
            change = deliver()
            assert change["cmd"] == "aibot_respond_update_msg"
            assert change["body"]["response_type"] == "update_template_card"
            shown = _read(change["body"]["template_card"])
            assert shown.id == post.id
            self.notes.append(shown.text)
            if "userids" not in change["body"]:
                post.become(shown)

        return click

    def _deliver(self, body):
        chat = body["chatid"]
        assert body["msgtype"] == "template_card"
        assert len(body["template_card"]["sub_title_text"]) <= 112
        if chat.startswith("wr") and chat not in self.opened:
            return _answer(93006, errmsg="invalid chatid")
        # WeCom's docs give the rule. That this is its code comes from its users' reports.
        if chat not in self.opened or self.over(30, chat):
            return _answer(846607, errmsg="aibot send msg frequency limit exceeded")
        self.posts.append(_read(body["template_card"], chat))
        return _answer()

    def _ask(self, command, user, group, type, content):
        body = {"msgid": f"m{self.number()}", "aibotid": "bot1", "from": {"userid": user}}
        body |= {"chattype": "group", "chatid": group} if group else {"chattype": "single"}
        body |= {"msgtype": type, type: content}
        frame = {"cmd": command, "headers": {"req_id": f"r{self.number()}"}, "body": body}

        def deliver():
            reply = self.push(json.dumps(frame))
            assert reply["headers"] == frame["headers"]
            return reply

        return deliver


def _break_on_ping(socket):
    """The gateway answers a ping of the WebSocket protocol with a frame that no server may send."""
    process = socket.process_event

    def process_event(event):
        if event.opcode is Opcode.PING:
            socket.socket.sendall(Frame(Opcode.PONG, event.data).serialize(mask=True))
        process(event)

    socket.process_event = process_event
