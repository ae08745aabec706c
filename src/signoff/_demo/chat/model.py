"""A script in place of the chat's model. It knows a few words of English and Chinese.

Like a model, it goes only by the messages that it is sent, and reports what really happened.
"""

import json
import re
import time
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from signoff._core.records import Message
from signoff._demo.chat.customer import NAME
from signoff._demo.chat.wording import translate
from signoff._demo.model import Call, directions
from signoff.testing import ScriptedModel

_WORDS = {
    "pair of headphones": r"head ?(phone|set)|earphone|耳机",
    "teapot": r"tea ?pot|壶",
    "refund": r"refund|money back|\breturn|reimburs|退(款|货|钱|掉|了|我|还|\s*\$?\d)|[想要]退",
    "damaged": r"broke|crack|damag|crush|faulty|defect|leak|(not|n't) work|[坏碎裂破漏]|故障",
    "late": r"\blate\b|delay|[晚迟]到|太[晚慢]|晚了",
    "credit": r"credit|voucher|余额",
    "stop": r"never ?mind|cancel|withdraw|keep (it|them)|changed? my mind|forget it"
    r"|(n't|not|no longer) (want|need) (a|the|my) refund|(n't|\bnot|\bno) refund"
    r"|算了|取消|撤[回销]|不(想|用|要)?退|留着",
    "go on": r"(n't|not|never) (want to )?(cancel|withdraw)|(别|不要|不用|不想)(取消|撤)",
    "yes": r"^(yes|yeah|yep|ok|okay|sure|go ahead|do it)\b|confirm|approve|^(好|是|可以)|确认|同意",
    "news": r"news|status|update|how long|\bwhen\b|进展|进度|多久|什么时候|消息|怎么样了",
    "orders": r"where|order|bought|deliver|订单|哪|买了|物流|快递",
    "thanks": r"thank|\bthx\b|\bbye\b|谢|再见",
    "hello": r"\b(hi|hello|hey)\b|[你您]好|在吗",
}
_AMOUNT = re.compile(
    r"(?:\$|\brefund (?:me )?(?:only |just )?|退款?)\s*(\d{1,6}(?:\.\d\d?)?)(?![\d%])"
    r"|(?<![\da-z.])(\d{1,6}(?:\.\d\d?)?)\s*(?:dollars?|美?元|块)"
)
_PAID = re.compile(r"(?:^|\nIts result: )Refunded (\$[\d,.]+) by (card|store credit)\.")
_PENDING = re.compile(r"has not run: it is pending.*\(review (\w+)\)")
_ANSWER = ", answered: "
_IN_ITS_PLACE = re.compile(r"answered in its place: (.*)")
_SECONDS_A_WORD = 0.03


class _Made(NamedTuple):
    tool: str
    args: dict[str, Any]
    result: str


def scripted(messages: list[Message], tools: list[dict[str, Any]]) -> Iterator[str | Message]:
    chat = _Chat(messages)
    step = chat.next_step() if tools else chat.explanation()
    if not isinstance(step, str):
        yield ScriptedModel(step)([], tools)
        return
    for word in re.findall(r"\s*(?:[!-~]+|\S{1,2})", step):
        time.sleep(_SECONDS_A_WORD)
        yield word


class _Chat:
    def __init__(self, messages: list[Message]) -> None:
        self.guidance = directions(messages)
        self.said: list[str] = []
        self.calls: list[_Made] = []
        self.this_turn: list[_Made] = []
        for before, message in zip([{}, *messages], messages, strict=False):
            text = message["content"]
            if not isinstance(text, str):
                continue
            if message["role"] == "user" and not text.startswith("[Signoff]"):
                self.said.append(text)
                self.this_turn = []
            elif message["role"] == "tool":  # The script makes one call at a time.
                call = before["tool_calls"][0]["function"]
                self.calls.append(_Made(call["name"], json.loads(call["arguments"]), text))
                self.this_turn.append(self.calls[-1])
                if call["name"] == "ask_person":
                    self.said.append(text.partition(_ANSWER)[2])
        self.pending = [each for each in self.calls if _PENDING.search(each.result)]
        # A message that is only an order's number keeps the language of the one before it.
        worded = [each for each in self.said if re.search(r"[一-鿿]|[A-Za-z]{2}", each)]
        self.language = "zh-Hans" if worded and re.search("[一-鿿]", worded[-1]) else "en"
        self.text = _plain(self.said[-1] if self.said else "")

    def next_step(self) -> Call | str:
        if not self.this_turn:
            return self._reply()
        last = self.this_turn[-1]
        if last.tool == "refund_order":
            return self._outcome(last)
        if last.tool == "withdraw_call":
            if any(last.args["review_id"] in each.result for each in self.pending):
                return self._("It is too late to withdraw that refund.")
            return self._("I have withdrawn the refund. Nothing will be paid.")
        if last.tool == "ask_person":
            if self._says("stop"):
                return self._("All right, I will not refund anything.")
            return self._refund(" ".join(map(_plain, self.said[-2:])), asked=True)
        return self._refund(self.text) if self._wants_refund() else self._listing()

    def explanation(self) -> str:
        """For a reviewer who asks the agent."""
        words = "” “".join(self.said[-3:])
        return self._(
            "The customer wrote: “{words}” (I am the demo’s script, and give this answer to any "
            "question.)"
        ).format(words=words)

    def _reply(self) -> Call | str:
        if self._says("stop") and not self._says("go on"):
            return self._withdraw()
        if self._wants_refund() and (not self.pending or self._names_an_order()):
            return "list_orders", {}
        unconfirmed = any("user's confirmation" in each.result for each in self.pending)
        if unconfirmed and self._says("yes", "news", "refund"):
            return self._(
                "Only the Confirm button confirms a refund. After that, staff check any refund "
                "over $100, and I tell you here what they decide."
            )
        if self.pending and self._says("yes", "news", "refund"):
            return self._still_waiting()
        if self._says("orders", "news") or (self._names_an_order() and not self.pending):
            return "list_orders", {}
        if self._says("thanks"):
            return self._("You are welcome!")
        if self._says("hello"):
            return self._("Hello! I can show your orders, or refund one.")
        if self.pending:
            return self._("Noted. Whoever reviews your refund will see that.")
        return self._("I am only a script. I can show your orders, refund one, or withdraw that.")

    def _withdraw(self) -> Call | str:
        named = [each for each in self.pending if self._names(self._order_of(each), self.text)]
        if not (chosen := named or ([] if self._names_an_order() else self.pending)):
            return self._("No such refund is waiting, so there is nothing to withdraw.")
        return "withdraw_call", {"review_id": _PENDING.findall(chosen[-1].result)[0]}

    def _refund(self, request: str, asked: bool = False) -> Call | str:
        named = [each for each in self._orders() if self._names(each, self.text)]
        if len(named) != 1 and asked:
            return self._("I could not tell which order you mean. Try “Refund the teapot”.")
        if len(named) != 1:
            options = [self._label(each) for each in self._orders()]
            question = self._("Which order would you like refunded?")
            return "ask_person", {"question": question, "options": options}
        [order] = named
        if any(each.args["order_id"] == order["id"] for each in self.pending):
            return self._still_waiting()
        if (left := round(order["price"] - order["refunded"], 2)) <= 0:
            return self._("That order is already refunded in full. A new chat has new orders.")
        request = f"{request} {_plain(self.guidance)}"
        amounts = [float("".join(each)) for each in _AMOUNT.findall(request)]
        reasons = (each for each in ("damaged", "late") if re.search(_WORDS[each], request))
        return "refund_order", {
            "order_id": order["id"],
            "amount": min(amounts[-1], left) if amounts and amounts[-1] else left,
            "reason": next(reasons, "unwanted"),
            "method": "store credit" if re.search(_WORDS["credit"], request) else "card",
            "_reason": self._("The customer asked for this refund in the chat."),
        }

    def _outcome(self, refund: _Made) -> Call | str:
        item = self._(self._order_of(refund)["item"])
        if paid := _PAID.search(refund.result):
            text = self._("Done! I have refunded {amount} for the {item} to your {method}.")
            return text.format(amount=paid[1], item=item, method=self._(paid[2]))
        if response := _IN_ITS_PLACE.search(refund.result):
            return self._("Nothing was refunded. Our staff say: {words}").format(words=response[1])
        if "has given directions" in refund.result:
            self.text = _plain(refund.args["order_id"])
            return self._refund(refund.args["reason"])
        if re.search(
            rf"refund_order did not run\. ((It was rejected by )?{NAME}|The agent)", refund.result
        ):
            return self._("All right, the {item} will not be refunded.").format(item=item)
        return self._("I am sorry, the refund for the {item} did not go through.").format(item=item)

    def _still_waiting(self) -> str:
        item = self._(self._order_of(self.pending[-1])["item"])
        text = self._("The refund for the {item} is still waiting. I will tell you what happens.")
        return text.format(item=item)

    def _listing(self) -> str:
        line = self._("{order}: delivered, and ${refunded:,.2f} of ${price:,.2f} refunded.")
        return "\n".join(line.format(order=self._label(each), **each) for each in self._orders())

    def _orders(self) -> list[dict[str, Any]]:
        for call in reversed(self.calls):
            with suppress(ValueError):
                if call.tool == "list_orders":
                    return list(json.loads(call.result))
        return []

    def _order_of(self, refund: _Made) -> dict[str, Any]:
        id = refund.args["order_id"]
        return next((each for each in self._orders() if each["id"] == id), {"id": id, "item": id})

    def _label(self, order: dict[str, Any]) -> str:
        return self._("{item} ({id})").format(
            item=self._(order["item"]).capitalize(), id=order["id"]
        )

    def _names(self, order: dict[str, Any], text: str) -> bool:
        id = order["id"].lower()
        return id in text or bool(re.search(_WORDS.get(order["item"], id), text))

    def _names_an_order(self) -> bool:
        return self._says("pair of headphones", "teapot") or bool(re.search(r"a\d{4}", self.text))

    def _wants_refund(self) -> bool:
        only_mentions_it = self._says("news", "thanks") and not self._names_an_order()
        return self._says("refund", "damaged", "late") and not only_mentions_it

    def _says(self, *meanings: str) -> bool:
        return any(re.search(_WORDS[each], self.text) for each in meanings)

    def _(self, message: str) -> str:
        return translate(self.language, message)


def _plain(text: str) -> str:
    """Without capitals, curly apostrophes or full-width letters and digits."""
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'")
