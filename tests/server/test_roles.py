"""Every route against every kind of caller. An agent's token never decides, steers or grants."""

import re

import pytest

from support.api import APPLICATIONS, MARK, RULES, check_against, filled, send

# These need no session. Each checks a secret or a signature of its own, or tells nothing.
OPEN = r"/(signin|signout|setup|enter|language|healthz|readyz|metrics|openapi\.json|favicon\.ico)$"
OPEN += r"|/(static|oidc|channels|decide)/"


def routes_of(router):
    for route in router.routes:
        if inner := getattr(route, "original_router", None):
            yield from routes_of(inner)
        else:
            path = re.sub(r":\w+}", "}", route.path)
            yield from ((method, path) for method in sorted(route.methods - {"HEAD"}))


def test_every_route_of_the_api_has_a_rule(furnished):
    served = [f"{m} {path[7:]}" for m, path in routes_of(furnished.server.app) if "/api/" in path]

    assert sorted(served) == sorted(RULES)


@pytest.fixture(scope="module")
def document(furnished):
    return furnished.http.get("/openapi.json").json()


@pytest.mark.parametrize("line", RULES)
def test_a_route_serves_those_whom_it_is_for_and_no_others(furnished, document, line):
    allowed, given = RULES[line][0], filled(RULES[line][1], furnished.names)
    callers = furnished.tokens | {"nobody": None, "a guesser": "signoff_0_0"}
    furnished.reset()
    before = furnished.contents()

    for who in sorted(callers.keys() - allowed):
        response = send(furnished.http, line, given, callers[who])
        check_against(document, line, response)
        if (line, who) == ("POST /reviews/batch", "outsider"):
            assert [item["error"] for item in response.json()["items"]] == ["Forbidden"]
        else:
            assert response.status_code in ((403, 404) if who in furnished.tokens else (401,)), who
        assert MARK not in response.text, who
    assert furnished.contents() == before

    for who in sorted(allowed):
        furnished.reset()
        response = send(furnished.http, line, given, callers[who])
        assert response.is_success, (who, response.text)
        check_against(document, line, response)
        assert MARK not in response.text or who not in ("outsider", "other agent"), who


@pytest.mark.parametrize("path", ["/reviews", "/runs", "/audit/events"])
def test_a_list_holds_what_its_reader_may_see(furnished, path):
    furnished.reset()

    seen = {
        who: bool(send(furnished.http, f"GET {path}", {}, token).json()["items"])
        for who, token in furnished.tokens.items()
        if who not in APPLICATIONS
    }

    assert {who for who in seen if not seen[who]} == {"outsider", "other agent"}


def test_the_token_says_who_decides(furnished):
    furnished.reset()
    given = {"id": furnished.names["review"], "by": "admin"}

    done = send(furnished.http, "POST /reviews/{id}/approve", given, furnished.tokens["reviewer"])

    assert [decision["by"] for decision in done.json()["decisions"]] == ["reviewer"]


def test_an_agents_own_options_and_policy_cannot_loosen_the_servers(furnished):
    furnished.reset()
    http, tokens = furnished.http, furnished.tokens
    send(http, "POST /policy/apply", {"source": "default: review"}, tokens["admin"])
    call = {
        "tool": "pay",
        "args": {},
        "run": "new",
        "options": {"review": False, "idempotent": True},
    }

    policy = {"source": "default: allow"}
    published = send(http, "POST /client/confirm-policy", policy, tokens["agent"])
    requested = send(http, "POST /calls/request", call, tokens["agent"])
    claimed = send(http, "POST /calls/claim", {"run_id": "new", "step": 1}, tokens["agent"])

    assert (published.status_code, requested.json()["status"]) == (403, "waiting")
    assert (claimed.status_code, claimed.json()["error"]) == (409, "Paused")


def test_no_page_takes_a_token_and_the_api_takes_no_session(furnished):
    furnished.reset()
    http, names = furnished.http, furnished.names
    pages = [each for each in routes_of(furnished.server.app) if "/api/" not in each[1]]
    closed = [(method, path) for method, path in pages if not re.match(OPEN, path)]
    assert ("GET", "/reviews/{id}") in closed

    for method, path in closed:
        address = re.sub(r"{\w+}", names["review"] if "review" in path else "t-1", path)
        for token in map(furnished.tokens.get, ("agent", "application", "admin")):
            headers = {"Authorization": f"Bearer {token}", "Cookie": f"session={token}"}
            response = http.request(method, address, headers=headers)
            assert response.headers.get("location", "").startswith("/signin"), (method, path)

    assert http.get(furnished.server.entry_link("admin")).status_code == 303
    assert (http.get("/").status_code, http.get("/api/v1/me").status_code) == (200, 401)
    http.cookies.clear()
