"""DingTalk's OA approvals."""

import json
import secrets
import time
from typing import Any, Self

from pydantic import model_validator

from signoff._channels.channel import (
    Approvals,
    CallbackHandler,
    Form,
    Instance,
    Reply,
    Request,
    Signer,
)
from signoff._channels.failures import Failure, Forged
from signoff._channels.message import Message
from signoff._channels.options import OPTIONAL, Text, mistake
from signoff._channels.transport.ciphers import AesKey, Envelope
from signoff._channels.transport.signing import require_fresh
from signoff._channels.vendors.dingtalk.app import EVENTS, App

_INSTANCES = "workflow/processInstances"
# An approver's own verdict, a delegate's, and one that also adds a later approver. To pass a task
# on, send it back or add an earlier approver is no verdict, whatever `result` says.
_VERDICTS = ("EXECUTE_TASK_NORMAL", "EXECUTE_TASK_AGENT", "APPEND_TASK_AFTER")
_SYSTEM = "bpms_system"  # This user id appears as the approver of a step that has none.


class DingTalkApprovals(App, Approvals):
    template: Text
    originator: Text
    department: int = -1
    callback_token: Text | None = OPTIONAL
    aes_key: AesKey | None = OPTIONAL
    """With these two, events come over HTTP instead of Stream."""

    @property
    def subscriptions(self) -> list[dict[str, str]]:
        return [EVENTS]

    @property
    def listens(self) -> bool:
        return self.aes_key is None

    def fits(self, message: Message) -> bool:
        return len(message.text()) <= 60_000

    def check(self) -> str:
        self._list(time.time() - 60, 0)
        return "DingTalk accepts the credentials and knows the template."

    def create(self, form: Form) -> str:
        body = {
            "processCode": self.template,
            "originatorUserId": self.originator,
            "deptId": self.department,
            "formComponentValues": [{"name": k, "value": v} for k, v in form.fields.items()],
        }
        return str(self.api("POST", _INSTANCES, json=body)["instanceId"])

    def find(self, id: str, since: float) -> str | None:
        page: object = 0
        while page is not None:
            found = self._list(since, page)
            for instance in found.get("list") or []:
                if id in (self.fetch(instance).fields or {}).get(self.field, ""):
                    return str(instance)
            page = int(more) if (more := found.get("nextToken")) else None
        return None

    def fetch(self, instance: str) -> Instance:
        found = self.api("GET", _INSTANCES, params={"processInstanceId": instance})["result"]
        fields = {
            each.get("name"): each.get("value") or "" for each in found["formComponentValues"]
        }
        if found["status"] != "COMPLETED":
            return Instance(
                "withdrawn" if found["status"] == "TERMINATED" else "pending", (), fields
            )
        agreed = found["result"] == "agree"
        signers = [
            Signer([record["userId"]], record.get("remark") or "")
            for record in found.get("operationRecords") or []
            if record.get("type") in _VERDICTS
            and record.get("userId") not in (None, "", _SYSTEM)
            and record.get("result") == ("AGREE" if agreed else "REFUSE")
        ]
        return Instance("approved" if agreed else "rejected", signers, fields)

    def withdraw(self, instance: str, why: str) -> bool:
        body = {"processInstanceId": instance, "isSystem": True, "remark": why}
        try:
            self.api("POST", f"{_INSTANCES}/terminate", json=body)
        except Failure as failure:
            if failure.code == "internalError":  # The template forbids it.
                return False
            # It is still running, so this means that it is under 15 seconds old.
            failure.retryable |= failure.code == "aflowProcessInstStatusException"
            raise
        return True

    def receive(self, request: Request, handler: CallbackHandler) -> Reply:
        if not (self.callback_token and self.aes_key):
            raise Forged("this channel has no `aes_key`, and takes its events over Stream")
        envelope, query = Envelope(self.callback_token, self.aes_key, self.client_id), request.query
        signature = query.get("signature") or query.get("msg_signature", "")
        timestamp = query.get("timestamp") or query.get("timeStamp", "")
        sealed = str(json.loads(request.body)["encrypt"])
        event = json.loads(envelope.open(signature, timestamp, query.get("nonce", ""), sealed))
        require_fresh(timestamp, 1000)
        self.on_event(event.get("EventType"), event, handler)
        now, nonce, done = str(int(time.time())), secrets.token_hex(8), envelope.seal(b"success")
        signature = envelope.signature(now, nonce, done)
        return Reply(
            {"msg_signature": signature, "timeStamp": now, "nonce": nonce, "encrypt": done}
        )

    def _list(self, since: float, page: object) -> dict[str, Any]:
        query = {
            "processCode": self.template,
            "startTime": int(since * 1000),
            "userIds": [self.originator],
            "nextToken": page,
            "maxResults": 20,
        }
        return dict(self.api("POST", "workflow/processes/instanceIds/query", json=query)["result"])

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.callback_token) != bool(self.aes_key):
            raise mistake("`callback_token` and `aes_key` go together. Give both, or neither.")
        return self
