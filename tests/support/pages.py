"""The inbox as a browser without JavaScript uses it: follow links, fill in forms, press buttons."""

from html.parser import HTMLParser
from urllib.parse import urljoin

from signoff._store import workers

from support import eventually
from support.scene import Shop
from support.server import Served

PEOPLE = {"ana": "admin", "eve": "auditor"} | dict.fromkeys(["bo", "cy", "di", "zed"], "reviewer")
_APART = {"p", "div", "dd", "li", "ul", "del", "ins", "blockquote"}
_VOID = {"input", "meta", "link", "img", "path"}


class Element(dict):
    """Its attributes."""

    def __init__(self, tag, attributes, within):
        super().__init__(attributes)
        self.tag, self.within, self.raw = tag, within, ""

    @property
    def text(self):
        return " ".join(self.raw.split())

    def inside(self, other):
        return any(each is other for each in self.within)


class Page(HTMLParser):
    def __init__(self, client, response):
        super().__init__()
        while response.next_request:
            response = client.send(response.next_request)
        self.client, self.response, self.status = client, response, response.status_code
        self.html, self.elements, self._open = response.text, [], []
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.handle_data(" " * (tag in _APART))
        self.elements.append(Element(tag, attributes, list(self._open)))
        if tag not in _VOID:
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert tag in _VOID or self._open.pop().tag == tag

    def handle_data(self, data):
        for element in self._open:
            element.raw += data

    def all(self, tag=None, **attributes):
        """A class is `kind`."""
        kind = attributes.pop("kind", None)
        return [
            each
            for each in self.elements
            if tag in (None, each.tag)
            and attributes.items() <= each.items()
            and (kind is None or kind in each.get("class", "").split())
        ]

    def __contains__(self, words):
        return words in self.all("main")[0].text

    @property
    def rows(self):
        return [each["data-id"] for each in self.all("li") if "data-id" in each]

    def follow(self, words):
        href = self._labelled("a", words)["href"]
        return Page(self.client, self.client.get(urljoin(str(self.response.url), href)))

    def press(self, words, by_label=None, /, **typed):
        """Fields go by their names in `typed`, and the argument form's by label in `by_label`."""
        button = self._labelled("button", words)
        form = next(each for each in button.within if each.tag == "form")
        for label, text in (by_label or {}).items():
            typed[self.all(id=self._labelled("label", label)["for"])[0]["name"]] = text
        sent = self._values(form) | typed
        if "name" in button:
            sent[button["name"]] = button["value"]
        address = urljoin(str(self.response.url), form["action"])
        if form.get("method") == "post":
            return Page(self.client, self.client.post(address, data=sent))
        return Page(self.client, self.client.get(address, params=sent))

    def _labelled(self, tag, words):
        found = [e for e in self.all(tag) if (e.get("aria-label") or e.text).startswith(words)]
        assert found, f"No {tag} says {words!r} in: {self.all('main')[0].text}"
        return min(found, key=lambda each: len(each.text))

    def _values(self, form):
        values = {}
        for each in self.elements:
            if each.inside(form) and "name" in each and "disabled" not in each:
                if each.tag == "select":
                    options = [option for option in self.all("option") if option.inside(each)]
                    value = max(options, key=lambda option: "selected" in option)["value"]
                elif each.tag == "textarea":
                    value = each.raw.removeprefix("\n").replace("\n", "\r\n")
                elif each.get("type") in ("checkbox", "radio"):
                    value = each.get("value", "on") if "checked" in each else None
                else:
                    value = each.get("value", "") if each.tag == "input" else None
                if value is not None:
                    values.setdefault(each["name"], []).append(value)
        return values


class Office(Served):
    """A server with the shop's policy and `PEOPLE`."""

    def __init__(self, so, server, closing):
        super().__init__(so, server, closing)
        server.site.service = so._backend
        self.shop, self._clients = Shop(so), {}

    def client(self, name):
        if name not in self._clients:
            self._clients[name] = self.browser(name)
        return self._clients[name]

    def open(self, name, what="/", **query):
        """`what` is a path or a review."""
        path = what if isinstance(what, str) else f"/reviews/{what.id}"
        return Page(self.client(name), self.client(name).get(path, params=query or None))

    def now(self, review):
        return self.so.reviews.get(review.id)

    def csrf(self, name):
        return self.open(name, "/batch").all("input", name="csrf")[0]["value"]

    def wait_for_worker(self, agent):
        eventually(lambda: self._backend.peek(workers.is_served, agent))
