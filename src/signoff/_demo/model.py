"""A script in place of a model, so that the demo needs no key.

It looks an order up, acts on a few words of the request, and reports what really happened. Of a
person's guidance it understands an amount, and the words "store credit".
"""

import json
import re
from typing import Any

from signoff._core.records import Message
from signoff.testing import ScriptedModel

_ORDER = re.compile(r"(?<![A-Za-z])A\d{4,}")
_AMOUNT = re.compile(r"(?<![\w.])\d{1,6}(?:\.\d\d?)?(?![\d%])")
_ADDRESS = re.compile(r"[\w.]+@[\w.]+\w")
_CALL_AS_TEXT = re.compile(r"^\(I called (\w+) with (\{.*\})\)$", re.MULTILINE)
_NEW_GOAL = "The new goal: "
Call = tuple[str, dict[str, Any]]


def scripted(messages: list[Message], tools: list[dict[str, Any]]) -> Message:
    ticket = _Ticket(messages)
    return ScriptedModel(ticket.next_step() if tools else ticket.explanation())([], tools)


def directions(messages: list[Message]) -> str:
    """People's guidance to the run, which the system message lists."""
    return " ".join(re.findall(r", priority -?\d+: (.*)", messages[0]["content"]))


class _Ticket:
    def __init__(self, messages: list[Message]) -> None:
        from_user = [
            (n, each["content"]) for n, each in enumerate(messages) if each["role"] == "user"
        ]
        goals = [(n, text.partition(_NEW_GOAL)[2]) for n, text in from_user if _NEW_GOAL in text]
        start, self.request = [from_user[0], *goals][-1]
        self.orders = _ORDER.findall(self.request) or _ORDER.findall(from_user[0][1])
        self.guidance = directions(messages)
        self.results: dict[str, str] = {}
        self.args: dict[str, dict[str, Any]] = {}
        for reply, result in zip(messages[start:], messages[start + 1 :], strict=False):
            for call in reply.get("tool_calls", ()):
                self.results[call["function"]["name"]] = result["content"]
                self.args[call["function"]["name"]] = json.loads(call["function"]["arguments"])
            # A request with no tools, such as a reviewer's question, gives the calls as text.
            for name, args in _CALL_AS_TEXT.findall(reply["content"] or ""):
                self.results[name] = result["content"].replace('\\"', '"')
                self.args[name] = json.loads(args)

    def next_step(self) -> Call | str:
        results, request = self.results, self.request.lower()
        if len(self.orders) > 1 and "ask_person" not in results:
            question = "The customer names two orders and is not sure. Which one is to be refunded?"
            return "ask_person", {"question": question, "options": self.orders}
        chosen = [each for each in self.orders if each in results.get("ask_person", each)]
        if not chosen:
            return "Please tell us which order this is about."
        if "look_up_order" not in results:
            return "look_up_order", {"order_id": chosen[0]}
        if done := results.get("refund_order") or results.get("send_invoice"):
            if went_through := re.search(r"(Refunded \$|Sent the invoice).*", done):
                return f"{went_through[0]} Thank you for your patience."
            return "We are sorry: we could not do that. A colleague will write to you."
        if not (order := self._order()):
            return "We cannot find that order. Please check its number."
        if address := _ADDRESS.search(self.request):
            why = "The customer asked for the invoice at this address."
            return "send_invoice", {"order_id": order["id"], "to": address[0], "_reason": why}
        if re.search("refund|money|退款", request):
            return self._refund(order)
        if self.guidance:
            return f"Your {order['item']} is on its way, and should arrive this week."
        return f"Your {order['item']} is on its way. I guarantee that it arrives tomorrow."

    def explanation(self) -> str:
        order, refund = self._order(), self.args.get("refund_order")
        text = f"The customer wrote: “{self.request}”"
        if order and refund:
            text += (
                f" I looked up order {order['id']}: the {order['item']} cost "
                f"${order['price']:,.2f}. {refund['_reason']} I have seen no proof, so a smaller "
                "refund could be right."
            )
        return f"{text} (I am the demo's script, and give this answer to any question.)"

    def _refund(self, order: dict[str, Any]) -> Call:
        late, damaged = (re.search(each, self.request) for each in ("late|晚", "crack|broke|坏"))
        reason = "late" if late else "damaged" if damaged else "unwanted"
        amount, why = order["price"], f"The customer says that it is {reason}, so I refund in full."
        if amounts := _AMOUNT.findall(self.guidance):
            amount, why = float(amounts[-1]), "A person told me to refund this amount."
        args = {"order_id": order["id"], "amount": amount, "reason": reason, "_reason": why}
        if "store credit" in self.guidance.lower():
            args["method"] = "store credit"
        return "refund_order", args | {"_confidence": 0.9 if damaged or amounts else 0.6}

    def _order(self) -> dict[str, Any] | None:
        found = re.search(r'\{"id": .*"refunded": [\d.]+\}', self.results.get("look_up_order", ""))
        return json.loads(found[0]) if found else None
