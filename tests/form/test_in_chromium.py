"""The form in a real browser, with JavaScript off and under a strict content security policy."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from signoff import Invalid

from support import ROOT, shared_data
from support.browser import violations
from support.forms import AWKWARD, AWKWARD_SCHEMA, ORDER, SCHEMA, Form

STYLES = sorted(ROOT.glob("src/signoff/_server/inbox/static/css/*.css"))
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Form</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/css">
<main class="card padded"><form method="post" class="stack">{}
<button class="button approve">Send</button></form></main>"""


class Handler(BaseHTTPRequestHandler):
    """One page with a form for each of `server.cases`. What it reads goes to `server.values`."""

    def do_GET(self):
        if self.path == "/css":
            self.answer("".join(path.read_text() for path in STYLES), "text/css")
        else:
            self.answer(PAGE.format("".join(form.html() for form in self.forms(None))))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        forms = self.forms(dict(parse_qsl(body, keep_blank_values=True)))
        if forms[0].reshaped:
            return self.answer(PAGE.format(forms[0].html()))
        try:
            self.server.values = [form.value() for form in forms]
        except Invalid as error:
            return self.answer(PAGE.format(forms[0].html(error.fields)))
        return self.answer("<h1>Read</h1>")

    def forms(self, posted):
        cases = enumerate(self.server.cases)
        return [Form(*case, posted=posted, prefix=f"f{number}") for number, case in cases]

    def answer(self, body, kind="text/html"):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", "default-src 'none'; style-src 'self'")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *words):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def visit(site, browser):
    def opened(*cases, script=False):
        site.cases, site.values = cases, None
        page = browser.new_page(java_script_enabled=script)
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def send(page, site):
    page.locator("button.approve").click()
    page.locator("h1").wait_for()
    return json.dumps(site.values)


def test_awkward_values_come_back_unchanged(visit, site):
    assert send(visit((AWKWARD_SCHEMA, AWKWARD)), site) == json.dumps([AWKWARD])


def test_real_examples_come_back_unchanged(visit, site):
    tools = map(json.loads, shared_data("schemas.jsonl").read_text().splitlines())
    cases = [(tool["parameters"], tool["example_args"]) for tool in tools if "example_args" in tool]
    assert len(cases) == 203
    assert send(visit(*cases), site) == json.dumps([args for _, args in cases])


def test_a_person_edits_without_javascript_and_enter_presses_no_button(visit, site):
    page = visit((SCHEMA, ORDER))
    page.get_by_label("Sum to pay").fill("99.5")
    page.get_by_label("Sum to pay").press("Enter")
    page.get_by_label("Due").fill("2026-04-02T10:00")
    page.get_by_role("button", name="Add an item").click()
    page.locator("input:focus").fill("new")
    lines = [*ORDER["lines"], {"sku": "new", "count": 1}]
    edits = {"amount": 99.5, "due": "2026-04-02T10:00:00+08:00", "lines": lines}
    assert send(page, site) == json.dumps([ORDER | edits])


def test_axe_finds_no_violation_even_with_errors_shown(visit):
    page = visit((SCHEMA, ORDER | {"free": {"a": [1]}}), script=True)
    page.get_by_label("Sum to pay").fill("much")
    page.locator("button.approve").click()
    page.get_by_role("alert").wait_for()
    page.locator(".arg-unset > summary").click()
    assert not violations(page)
