"""Every route of the pages, against every role."""

import pytest

from support import internals

ADMIN, MEMBER, OUTSIDER, AUDITOR = "ana", "bo", "zed", "eve"
EVERYONE = {ADMIN, MEMBER, OUTSIDER, AUDITOR}
SEE, ACT, OVERSEE = {ADMIN, MEMBER, AUDITOR}, {ADMIN, MEMBER}, {ADMIN, AUDITOR}
PUBLIC = None

# The review and the run are for the group of MEMBER.
ROUTES = {
    "GET /": EVERYONE,
    "GET /live/queue": EVERYONE,
    "GET /batch": EVERYONE,
    "POST /batch": EVERYONE - {AUDITOR},
    "POST /batch/again": EVERYONE,
    "GET /reviews/{id}": SEE,
    "GET /live/reviews/{id}": SEE,
    "GET /live/reviews/{id}/talk": SEE,
    "POST /reviews/{id}": ACT,
    "POST /reviews/{id}/assign": ACT,
    "POST /reviews/{id}/ask": ACT,
    "GET /runs": EVERYONE,
    "POST /runs": {ADMIN},
    "GET /runs/{id:path}": SEE,
    "GET /live/runs/{id:path}": SEE,
    "GET /images/runs/{id:path}": SEE,
    "POST /runs/{id:path}": ACT,
    "GET /dashboard": OVERSEE,
    "GET /dashboard/suggestions": OVERSEE,
    "GET /audit": OVERSEE,
    "POST /audit": OVERSEE,
    "GET /admin/policy": OVERSEE,
    "GET /admin/people": {ADMIN},
    "POST /admin/people": {ADMIN},
    "GET /admin/people/{name}": {ADMIN},
    "POST /admin/people/{name}": {ADMIN},
    "GET /admin/tokens": {ADMIN},
    "POST /admin/tokens": {ADMIN},
    "GET /admin/channels": {ADMIN},
    "POST /admin/channels/{name}/retry": {ADMIN},
    "POST /admin/channels/{name}/test": {ADMIN},
    "GET /account": EVERYONE,
    "POST /account/preferences": EVERYONE,
    "POST /account/password": EVERYONE,
    "POST /account/tokens": EVERYONE,
    "GET /account/away": EVERYONE - {AUDITOR},
    "POST /account/away": EVERYONE - {AUDITOR},
    "GET /signin": PUBLIC,
    "POST /signin": PUBLIC,
    "POST /signout": PUBLIC,
    "GET /setup": PUBLIC,
    "POST /setup": PUBLIC,
    "POST /language": PUBLIC,
    "GET /decide/{token}": PUBLIC,
    "HEAD /decide/{token}": PUBLIC,
    "POST /decide/{token}": PUBLIC,
}
GUARDED = {route: allowed for route, allowed in ROUTES.items() if allowed is not PUBLIC}


@pytest.fixture
def send(office):
    review = office.shop.approval()

    def sent(client, route, **form):
        method, path = route.split()
        path = path.replace("{id:path}", review.run_id).format(id=review.id, name="di", token="0")
        return client.request(method, path, data=form)

    return sent


def test_the_table_has_every_route():
    assert internals.page_routes() == {*ROUTES}


def test_each_route_lets_in_its_roles_and_no_other(office, send):
    for name in EVERYONE:
        client, csrf = office.client(name), office.csrf(name)
        for route, allowed in GUARDED.items():
            status = send(client, route, csrf=csrf).status_code
            assert status < 500, (route, name)
            assert (status != 403) == (name in allowed), (route, name)


def test_no_session_and_no_token_opens_a_page(office, send):
    tokens = None, office.token(agent="support"), office.token(user=ADMIN)
    for client in map(office.http, tokens):
        for route in GUARDED:
            assert send(client, route).headers["location"].startswith("/team/signin"), route


def test_every_post_needs_the_csrf_token_of_its_own_session(office, send):
    client, own, other = office.client(ADMIN), office.csrf(ADMIN), office.csrf(MEMBER)
    for route in [route for route in ROUTES if route.startswith("POST")]:
        assert send(client, route).status_code == 403, route
        assert send(client, route, csrf=other).status_code == 403, route
    client.headers["Sec-Fetch-Site"] = "cross-site"
    assert send(client, "POST /reviews/{id}", csrf=own).status_code == 403


def test_lists_and_batches_give_an_outsider_nothing_of_another_groups_review(office):
    review, client = office.shop.approval(), office.client(OUTSIDER)
    item = {"item": f"{review.id}:{review.digest}", "action": "approve"}
    for response in [
        client.get("/", params={"scope": "all", "q": "refund", "decided": review.id}),
        client.get("/batch", params={"id": review.id}),
        client.get("/batch", params={"like": review.id}),
        client.get("/runs"),
        client.post("/batch", data=item | {"csrf": office.csrf(OUTSIDER)}),
        client.post("/batch/again", data={"id": review.id, "csrf": office.csrf(OUTSIDER)}),
    ]:
        assert "A-1042" not in response.text
    assert client.get("/live/queue", params={"shown": review.id}).json()["rows"] == {}
    assert office.now(review) == review
