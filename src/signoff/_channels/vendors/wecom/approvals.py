"""WeCom's approvals."""

import time
from typing import Any

from signoff._channels.channel import Approvals, Form, Instance, Signer
from signoff._channels.message import Message
from signoff._channels.options import Text
from signoff._channels.vendors.wecom.app import App
from signoff._core.values import shorten

_PENDING, _APPROVED, _REJECTED, _PAID, _AGREED_AND_ADDED = 1, 2, 3, 10, 13
_APPROVER = 1
_VALUES = {"Number": "new_number", "Money": "new_money"}
_MONTH = 30 * 86400


class WeComApprovals(App, Approvals):
    template: Text
    originator: Text

    def fits(self, message: Message) -> bool:
        return len(message.text()) <= 3500

    def check(self) -> str:
        self._controls()
        return "WeCom accepts the credentials, and the template has the fields."

    def create(self, form: Form) -> str:
        controls = self._controls()
        contents = [
            {"control": (kind := controls[label]["control"]), "id": controls[label]["id"]}
            | {"value": {_VALUES.get(kind, "text"): value}}
            for label, value in form.fields.items()
        ]
        summary = {"text": shorten(form.message.title, 20), "lang": "zh_CN"}
        body = {
            "creator_userid": self.originator,
            "template_id": self.template,
            "use_template_approver": 1,
            "apply_data": {"contents": contents},
            "summary_list": [{"summary_info": [summary]}],
        }
        return str(self.api("oa/applyevent", body)["sp_no"])

    def find(self, id: str, since: float) -> str | None:
        filters = {"template_id": self.template, "creator": self.originator}
        query = {
            "starttime": str(int(since)),
            "endtime": str(int(min(time.time() + 60, since + _MONTH))),
            "size": 100,
            "filters": [{"key": key, "value": value} for key, value in filters.items()],
        }
        cursor = ""
        while True:
            found = self.api("oa/getapprovalinfo", query | {"new_cursor": cursor})
            for instance in found.get("sp_no_list") or []:
                if id in (self.fetch(instance).fields or {}).get(self.field, ""):
                    return str(instance)
            if not (cursor := found.get("new_next_cursor", "")):
                return None

    def fetch(self, instance: str) -> Instance:
        found = self.api("oa/getapprovaldetail", {"sp_no": instance})["info"]
        fields = {
            title["text"]: str(each["value"].get(_VALUES.get(each["control"], "text"), ""))
            for each in found["apply_data"]["contents"]
            for title in each["title"]
        }
        if (status := found["sp_status"]) in (_APPROVED, _PAID):
            return Instance("approved", _signers(found, _APPROVED, _AGREED_AND_ADDED), fields)
        if status == _REJECTED:
            return Instance("rejected", _signers(found, _REJECTED), fields)
        return Instance("pending" if status == _PENDING else "withdrawn", (), fields)

    def withdraw(self, instance: str, why: str) -> bool:
        return False

    def _controls(self) -> dict[str, Any]:
        template = self.api("oa/gettemplatedetail", {"template_id": self.template})
        properties = (each["property"] for each in template["template_content"]["controls"])
        controls = {title["text"]: each for each in properties for title in each["title"]}
        self.require_fields(controls)
        return controls


def _signers(found: dict[str, Any], *verdicts: int) -> list[Signer]:
    """From the newer form of the record, else from the older."""
    if nodes := (found.get("process_list") or {}).get("node_list"):
        return [
            Signer([each["userid"]], each.get("speech") or "")
            for node in nodes
            for each in node.get("sub_node_list") or []
            if node["node_type"] == _APPROVER and each.get("sp_yj") in verdicts and each["userid"]
        ]
    return [
        Signer([each["approver"]["userid"]], each.get("speech") or "")
        for node in found.get("sp_record") or []
        for each in node["details"]
        if each["sp_status"] in verdicts and each["approver"]["userid"]
    ]
