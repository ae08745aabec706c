"""From the settings to a webhook that the reference library accepts, whatever goes wrong."""

import json
import subprocess
import threading

import pytest

from signoff import Signoff

from support import eventually, internals
from support.cli import COMMAND, signoff
from support.office import Office
from support.server import serving
from support.vendors.endpoint import Endpoint, key


@pytest.fixture
def app(fake):
    return fake(Endpoint)


def test_an_application_hears_of_a_review_from_its_opening_to_the_end_of_its_run(office, app, url):
    shop = office({"app": app.settings()}, url)
    review = shop.refund(pin="hunter2")
    shop.so.reviews.approve(review.id, by="ana")
    with shop.so.run(review.run_id):
        shop.tools["refund"](order="A1", amount=250, pin="hunter2")
    shop.wait_until_sent()

    assert app.types() == ["review.opened", "review.decided", "review.closed", "run.finished"]
    opened, _, closed, finished = (event["data"] for event in app.events)
    assert (opened["args"]["amount"], opened["reviewers"]) == (250, "managers")
    assert opened["url"] == f"{shop.url}/reviews/{review.id}"
    assert (closed["review_id"], closed["status"], closed["by"]) == (review.id, "approved", "ana")
    assert (closed["tool"], closed["kind"]) == ("refund", "approval")
    assert (finished["run_id"], finished["agent"]) == (review.run_id, "support")
    assert "hunter2" not in json.dumps(app.events)


def test_a_channel_takes_the_groups_that_fit_a_template(office, app, tmp_path):
    shop = office({"app": app.settings(groups=["desk-{context.tenant}"], events=["review.opened"])})
    shop.refund()
    (file := tmp_path / "desks.yaml").write_text(
        "groups: {desk-acme: [ana]}\nrules: [{action: review, reviewers: 'desk-{context.tenant}'}]"
    )
    shop.so.policy.apply(file, by="root")
    shop.refund(about={"context": {"tenant": "acme"}})
    shop.wait_until_sent()

    assert [event["data"]["reviewers"] for event in app.events] == ["desk-acme"]


def test_a_channel_takes_only_its_events_and_groups(office, app, fake):
    finance = fake(Endpoint)
    shop = office(
        {
            "app": app.settings(events="run.*"),
            "finance": finance.settings(groups=["finance"], events=["Review.Opened"]),
        }
    )
    shop.refund()
    huge = shop.refund(20_000)
    shop.wait_until_sent()

    assert app.types() == ["run.started", "run.paused"] * 2
    assert [event["data"]["review_id"] for event in finance.events] == [huge.id]


def test_an_old_and_a_new_secret_both_sign_while_one_replaces_the_other(office, app):
    shop = office({"app": app.settings(secret=[key("the next"), app.SECRET])})
    shop.refund()
    shop.wait_until_sent()

    assert app.types() == ["review.opened"]
    assert len(app.calls[0].headers["webhook-signature"].split()) == 2


def test_time_alone_brings_the_reminder_the_escalation_and_the_expiry(office, app, clock):
    office({"app": app.settings()}).refund()
    clock.advance("13h")

    eventually(lambda: len(app.events) == 4)
    assert app.types()[1:] == ["review.reminded", "review.escalated", "review.closed"]
    assert app.events[-1]["data"]["status"] == "expired"


def test_a_failed_delivery_is_tried_again_soon_then_less_often_under_one_id(office, app, clock):
    app.troubles = [(500, "")] * 3
    shop = office({"app": app.settings()})
    review, waits = shop.refund(), []
    for attempt in (1, 2, 3):
        eventually(lambda n=attempt: len(app.calls) == n)
        shop.wait_until_sent()
        waits.append((shop.deliveries(review)[0].due_at - clock.now()).total_seconds())
        assert "HTTP 500" in shop.health("app").error
        clock.advance(waits[-1] + 1)
    eventually(lambda: not shop.health("app").failing)

    assert app.types() == ["review.opened"]
    assert waits[0] < 30 < waits[2]
    assert len({(call.headers["webhook-id"], call.body) for call in app.calls}) == 1


def test_an_endpoint_that_asks_for_a_rest_gets_no_call_until_it_is_over(office, app, clock):
    app.troubles = [(429, "", {"Retry-After": 600})]
    shop = office({"app": app.settings()})
    shop.refund()
    shop.wait_until_sent()
    later = shop.refund()
    clock.advance(500)
    eventually(lambda: shop.deliveries(later))
    threading.Event().wait(5 * internals.value_of("seconds between a channel's polls"))
    assert len(app.calls) == 1

    clock.advance(101)
    eventually(lambda: len(app.events) == 2)


@pytest.mark.parametrize("status", [410, 503])
def test_what_is_given_up_is_kept_and_goes_out_on_a_retry(
    office, app, clock, sqlite_url, tmp_path, status
):
    app.troubles = [(status, "")] * (1 if status == 410 else 2)
    channels = {"app": app.settings(events="review.opened")}
    shop = office(channels)
    shop.refund()
    shop.wait_until_sent()
    if status == 503:
        assert shop.health("app").failed == 0
        clock.advance("3d")
    eventually(lambda: shop.health("app").failed)
    (config := tmp_path / "signoff.yaml").write_text(json.dumps({"channels": channels}))

    (listed,) = signoff("channels", "list", "--json", "--config", config, url=sqlite_url).json
    assert (listed["failing"], listed["failed"]) == (True, 1)
    assert f"HTTP {status}" in listed["error"]
    assert ": 1." in signoff("channels", "retry", "app", "--config", config, url=sqlite_url).out
    eventually(lambda: app.types() == ["review.opened"])


def test_a_redirect_is_not_followed(office, app, fake):
    elsewhere = fake(Endpoint)
    app.troubles = [(307, "", {"Location": elsewhere.url})]
    shop = office({"app": app.settings()})
    shop.refund()
    shop.wait_until_sent()

    assert "Redirects are not followed" in shop.health("app").error
    assert not elsewhere.calls


def test_a_channel_that_hangs_delays_no_decision_and_no_other_channel(office, app, fake):
    slow, freed = fake(Endpoint), threading.Event()
    slow.troubles = [lambda call: freed.wait(60) and slow.answer(call)]
    shop = office({"slow": slow.settings(), "app": app.settings()})
    review = shop.refund()
    eventually(lambda: slow.calls)

    assert shop.so.reviews.approve(review.id, by="ana").status == "approved"
    eventually(lambda: "review.closed" in app.types())
    assert not slow.events
    freed.set()
    eventually(lambda: slow.types() == app.types())


def test_two_servers_send_each_event_once_and_one_goes_on_alone(office, app, url, clock):
    channels = {"app": app.settings()}
    with serving(url, channels=channels):
        shop = office(channels, url)
        ids = [shop.refund().id for _ in range(10)]
        shop.wait_until_sent()
    ids.append(shop.refund().id)

    eventually(lambda: len(app.events) == 11)
    assert [event["data"]["review_id"] for event in app.events] == ids


def test_a_server_with_no_channels_leaves_a_days_events_for_one_that_has(office, app, clock):
    bare = office({})
    bare.refund()
    clock.advance("2d")
    recent = bare.refund()
    office.stop()
    office({})
    office.stop()
    office({"app": app.settings(events="review.opened")}).wait_until_sent()

    assert [event["data"]["review_id"] for event in app.events] == [recent.id]


def test_a_server_that_is_killed_during_a_delivery_loses_nothing(
    office, app, url, policy, tmp_path, monkeypatch, clock
):
    config, killed = tmp_path / "signoff.yaml", threading.Event()
    config.write_text(
        f'channels:\n  app: {{type: webhook, url: "{app.url}/hook", secret: "${{APP_SECRET}}"}}\n'
    )
    monkeypatch.setenv("APP_SECRET", app.SECRET)
    app.troubles = [app.answer, lambda call: killed.wait(60) and (500, "")]
    with Signoff(url, policy=policy) as so:
        agent = Office(so, {})
        ids = [agent.refund().id for _ in range(3)]
    command = [COMMAND, "serve", "--port", "0", "--url", url, "--config", config]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: len(app.calls) == 2)
        finally:
            server.kill()
    killed.set()
    clock.advance(internals.value_of("the lease on a channel"))
    office({"app": app.settings()}, url).wait_until_sent()

    assert [event["data"]["review_id"] for event in app.events] == ids
    assert app.events[1]["id"] == app.calls[1].headers["webhook-id"]
