"""DingTalk: a group's bot, and an app with cards and approvals."""

import json
import time
from urllib.parse import parse_qs, urlsplit

from signoff.testing import Clock

from support.vendors import Fake, Instance, Post, mac, plain_post, seal

AES_KEY = "s3cret".ljust(43, "A")


class DingTalkBot(Fake):
    vendor = "dingtalk"
    BUSY = {"errcode": -1, "errmsg": "系统繁忙"}
    REFUSAL = {"errcode": 400102, "errmsg": "机器人已停用"}
    WRONG = {"secret": "not-the-s3cret"}, "310000"

    def settings(self, **more):
        url = f"{self.url}/robot/send?access_token=s3cret-of-the-bot"
        return {"type": "dingtalk-bot", "url": url, "secret": "SECs3cret"} | more

    def answer(self, call):
        stamp, body = call.query.get("timestamp", "0"), call.json
        if call.query["access_token"] != "s3cret-of-the-bot":
            return {"errcode": 400101, "errmsg": "access_token不存在"}
        fresh = abs(int(stamp) / 1000 - time.time()) < 3600
        if not fresh or call.query["sign"] != mac("SECs3cret", f"{stamp}\nSECs3cret"):
            return {"errcode": 310000, "errmsg": "sign not match"}
        if self.over(20):
            return {"errcode": 410100, "errmsg": "send too fast"}
        text, at = body["text"]["content"], body["at"]
        assert (body["msgtype"], at.get("isAtAll", False)) == ("text", False)
        assert len(text.encode()) <= 20_000
        called = [user for user in at["atUserIds"] if f"@{user}" in text]
        self.posts.append(plain_post("group", text, called))
        return {"errcode": "0", "errmsg": "ok"}


def _error(code, status=400):
    return status, {"code": code, "message": "as the docs have it", "requestid": "r"}


class _App(Fake):
    vendor = "dingtalk"
    BUSY = _error("system.busy", 500)
    REFUSAL = _error("Forbidden.AccessDenied.AccessTokenPermissionDenied", 403)
    WRONG = {"client_secret": "not-the-s3cret"}, "Check `client_id` and `client_secret`"

    def __init__(self):
        super().__init__()
        self._tickets, self.topics = {}, []

    def settings(self, **more):
        keys = {"client_id": "dingapp", "client_secret": "s3cret-of-app", "corp_id": "dingcorp"}
        return keys | {"base_url": self.url, "template": "T1"} | more

    def is_sign_in(self, call):
        return call.path.endswith(("accessToken", "connections/open"))

    def answer(self, call):
        path, body = call.path.removeprefix("/v1.0/"), call.body and call.json
        if self.is_sign_in(call):
            keys = ("appKey", "appSecret") if "oauth2" in path else ("clientId", "clientSecret")
            if [body[key] for key in keys] != ["dingapp", "s3cret-of-app"]:
                return _error("invalidClientIdOrSecret")
            if "appKey" in body:
                return {"accessToken": self.new_token(), "expireIn": 7200}
            self._tickets[ticket := f"s3cret+ticket/{self.number()}"] = body["subscriptions"]
            return {"endpoint": f"{self.socket_url}/connect", "ticket": ticket}
        if call.headers["x-acs-dingtalk-access-token"] not in self.tokens:
            return _error("InvalidAuthentication")
        return self.api(call.method, path, body or call.query)

    def greet(self, socket):
        (ticket,) = parse_qs(urlsplit(socket.request.path).query)["ticket"]
        self.topics = [(each["type"], each["topic"]) for each in self._tickets.pop(ticket)]
        return True

    def frame(self, type, data, **headers):
        headers |= {"messageId": f"m{self.number()}", "contentType": "application/json"}
        headers["time"] = str(int(time.time() * 1000))
        frame = {"specVersion": "1.0", "type": type, "headers": headers, "data": json.dumps(data)}

        def deliver():
            self.connection()
            assert type == "SYSTEM" or (type, headers["topic"]) in self.topics
            ack = json.loads(self.push(json.dumps(frame)))
            assert (ack["code"], ack["headers"]["messageId"]) == (200, headers["messageId"])
            return json.loads(ack["data"])

        return deliver


class DingTalk(_App):
    def settings(self, **more):
        return super().settings(type="dingtalk", chat="cid1") | more

    def answer(self, call):
        if call.path != "/robot/sendBySession":
            return super().answer(call)
        assert (call.query["session"], call.json["msgtype"]) == ("s3cret-session", "text")
        self.notes.append(call.json["text"]["content"])
        return {"errcode": 0, "errmsg": "ok"}

    def write(self, user, group=None, corp="dingcorp"):
        """A person's message to the bot. Returns its answer, if it has given one by its receipt."""
        message = {
            "conversationId": group or "cid-of-two",
            "conversationType": "2" if group else "1",
            "senderCorpId": corp,
            "senderStaffId": user,
            "sessionWebhook": f"{self.url}/robot/sendBySession?session=s3cret-session",
            "msgtype": "text",
            "text": {"content": "hello"},
        }
        before = len(self.notes)
        self.frame("CALLBACK", message, topic="/v1.0/im/bot/messages/get")()
        return "".join(self.notes[before:])

    def api(self, method, path, body):
        id = body["outTrackId"]
        if path == "card/instances/deliver":
            return {"success": True, "result": [{"success": bool(self.post(id))}]}
        shown = self._read(body["cardData"]["cardParamMap"])
        if (method, path) == ("PUT", "card/instances"):
            if not self.post(id):
                return _error("param.cardNotExist")
            self.post(id).become(shown)
            return {"success": True, "result": True}
        assert (path, body["callbackType"]) == ("card/instances/createAndDeliver", "STREAM")
        if body["cardTemplateId"] != "T1":
            return _error("param.templateNotExist")
        if self.post(id):
            return _error("param.cardAlreadyExist")
        space, _, shown.to = body["openSpaceId"].removeprefix("dtv1.card//").partition(".")
        model = body[
            {"IM_GROUP": "imGroupOpenDeliverModel", "IM_ROBOT": "imRobotOpenDeliverModel"}[space]
        ]
        shown.id, shown.mentions = id, list(model.get("atUserIds", ()))
        self.posts.append(shown)
        return {"success": True, "result": {"deliverResults": [{"success": True}]}}

    def press(self, post, user, action, corp="dingcorp"):
        content = json.dumps(
            {"cardPrivateData": {"actionIds": ["1"], "params": {"action": action}}}
        )
        click = {"outTrackId": post.id, "corpId": corp, "userId": user, "content": content}
        deliver = self.frame("CALLBACK", click, topic="/v1.0/card/instances/callback")
        return lambda: self.notes.append(
            deliver()["response"]["userPrivateData"]["cardParamMap"]["note"]
        )

    def _read(self, values):
        assert all(type(each) is str and len(each.encode()) <= 1024 for each in values.values())
        text = "\n".join(values[key] for key in ("title", "status", "lead", "arguments", "details"))
        buttons = dict.fromkeys(["approve", "reject"] if values["decidable"] == "true" else [])
        return Post("", text, values["link"], buttons=buttons)


class DingTalkApproval(_App):
    def __init__(self):
        super().__init__()
        self.records = []
        """More of each instance's history: an operation's type, a person, and its result."""

    def settings(self, **more):
        return super().settings(type="dingtalk-approval", originator="clerk") | more

    def api(self, method, path, body):
        if body.get("processCode", "T1") != "T1":
            return _error("processCodeError")
        if path == "workflow/processes/instanceIds/query":
            assert body["maxResults"] <= 20
            return {"success": True, "result": {"list": [each.id for each in self.instances]}}
        if (method, path) == ("POST", "workflow/processInstances"):
            assert (body["originatorUserId"], body["deptId"]) == ("clerk", -1)
            fields = {each["name"]: each["value"] for each in body["formComponentValues"]}
            assert all(type(value) is str and len(value) <= 65_535 for value in fields.values())
            self.instances.append(made := Instance(f"inst-{self.number()}", fields))
            made.began = Clock().now()
            return {"instanceId": made.id}
        if not (found := self.instance(body["processInstanceId"])):
            return _error("processInstanceNotExist")
        if path == "workflow/processInstances/terminate":
            if found.status != "pending" or (Clock().now() - found.began).total_seconds() < 15:
                return _error("aflowProcessInstStatusException")
            found.status = "withdrawn"
            return {"success": True, "result": True}
        verdict = "AGREE" if found.status == "approved" else "REFUSE"
        earlier = [("START_PROCESS_INSTANCE", "clerk", "NONE"), *self.records]
        records = [dict(zip(("type", "userId", "result"), each, strict=True)) for each in earlier]
        records += [
            {"userId": user or "bpms_system", "result": verdict, "remark": "同意"}
            | {"type": "EXECUTE_TASK_NORMAL" if user else "EXECUTE_TASK_AUTO"}
            for user in found.people
        ]
        detail = {
            "status": {"pending": "RUNNING", "withdrawn": "TERMINATED"}.get(
                found.status, "COMPLETED"
            ),
            "result": verdict.lower(),
            "formComponentValues": [{"name": k, "value": v} for k, v in found.fields.items()],
            "operationRecords": records,
        }
        return {"success": "true", "result": detail}

    def announce(self, instance):
        about = {"eventType": "bpms_instance_change", "eventId": f"e{self.number()}"}
        deliver = self.frame("EVENT", self.event(instance), topic="*", **about)
        # The protocol's pages ask for SUCCESS, but DingTalk's SDK just sends the event back.
        assert deliver().get("status") != "LATER"

    def event(self, instance):
        return {"processInstanceId": instance.id, "type": "finish", "result": "agree"}


class DingTalkApprovalByHttp(DingTalkApproval):
    def settings(self, **more):
        return super().settings(callback_token="s3cret-token", aes_key=AES_KEY) | more

    def announce(self, instance, forged=False):
        event = json.dumps(self.event(instance) | {"EventType": "bpms_instance_change"})
        now = int(time.time() * 1000)
        sealed, signature = seal(
            "guess" if forged else "s3cret-token", AES_KEY, "dingapp", event, now
        )
        query = {"signature": signature, "timestamp": now, "nonce": "n1"}
        answer = self.call_back(params=query, json={"encrypt": sealed})
        assert forged or answer.json().keys() == {"msg_signature", "timeStamp", "nonce", "encrypt"}
        return answer
