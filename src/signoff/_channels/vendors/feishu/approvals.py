"""Feishu's and Lark's approvals."""

import json
from typing import Any

from signoff._channels.channel import Approvals, Form, Instance, Signer
from signoff._channels.failures import Failure
from signoff._channels.message import Message
from signoff._channels.options import Text
from signoff._channels.vendors.feishu.app import CODES, App, id_type, ids_of
from signoff._core.translatable import say

_INSTANCES = "approval/v4/instances"
_SUBSCRIBED, _NO_INSTANCE, _INACTIVE = 1390007, 1390003, 1390015
_NUMBERS, _CHOICES = ("number", "amount"), ("radio", "radioV2")


class FeishuApprovals(App, Approvals):
    template: Text
    originator: Text

    _subscribed: bool = False

    def fits(self, message: Message) -> bool:
        return len(message.text()) <= 10_000

    def check(self) -> str:
        self._controls()
        return say("Feishu accepts the credentials, and the template has the fields.")

    def create(self, form: Form) -> str:
        controls = self._controls()
        filled = [
            {"id": controls[label]["id"], "type": controls[label]["type"]}
            | {"value": _typed(label, value, controls[label])}
            for label, value in form.fields.items()
        ]
        body = {
            "approval_code": self.template,
            id_type(self.originator): self.originator,
            "form": json.dumps(filled, ensure_ascii=False),
            "uuid": form.id,
        }
        return str(self.api("POST", _INSTANCES, json=body)["instance_code"])

    def find(self, id: str, since: float) -> str | None:
        try:
            return str(self.api("GET", f"{_INSTANCES}/{id}")["instance_code"])
        except Failure as failure:
            if failure.code != _NO_INSTANCE:
                raise
            return None

    def fetch(self, instance: str) -> Instance:
        found = self.api("GET", f"{_INSTANCES}/{instance}")
        fields = {each["name"]: str(each.get("value", "")) for each in json.loads(found["form"])}
        status = "withdrawn" if found.get("reverted") else found["status"]
        if status not in ("APPROVED", "REJECTED"):
            return Instance("pending" if status == "PENDING" else "withdrawn", (), fields)
        agreed = status == "APPROVED"
        signers = [
            Signer(ids_of(entry), entry.get("comment") or "")
            for entry in found.get("timeline") or []
            if entry["type"] == ("PASS" if agreed else "REJECT") and ids_of(entry)
        ]
        return Instance("approved" if agreed else "rejected", signers, fields)

    def withdraw(self, instance: str, why: str) -> bool:
        body = {"approval_code": self.template, "instance_code": instance}
        params = {"user_id_type": id_type(self.originator)}
        self.api(
            "POST", f"{_INSTANCES}/cancel", params=params, json=body | {"user_id": self.originator}
        )
        return True

    def _controls(self) -> dict[str, Any]:
        """The template's fields by label, read anew each time, as an admin may change them."""
        template = f"approval/v4/approvals/{self.template}"
        # Asking for a `user_id` fails without the permission for it, as a withdrawal would later.
        found = self.api("GET", template, params={"user_id_type": id_type(self.originator)})
        if found.get("status") in ("INACTIVE", "DELETED"):
            raise CODES.failure(_INACTIVE, found["status"])
        controls = {each["name"]: each for each in json.loads(found["form"])}
        self.require_fields(controls)
        if not self._subscribed:  # Without this, the console's subscription brings no events.
            try:
                self.api("POST", f"{template}/subscribe")
            except Failure as failure:
                if failure.code != _SUBSCRIBED:
                    raise
            self._subscribed = True
        return controls


def _typed(label: str, value: str, control: dict[str, Any]) -> object:
    if control["type"] in _CHOICES:  # It is set by its option's key, and read back as its text.
        keys = {each["text"]: each["value"] for each in control.get("option") or []}
        if keys and value not in keys:
            raise Failure(
                say(
                    "The field {label} takes one of {options}, and its argument is none of them.",
                    label=label,
                    options=", ".join(keys),
                )
            )
        return keys.get(value, value)
    try:
        return float(value) if control["type"] in _NUMBERS else value
    except ValueError:
        raise Failure(
            say("The field {label} takes a number, and its argument is not one.", label=label)
        ) from None
