"""The runs pages, and steering from them."""

from urllib.parse import quote

import pytest

from support import cli, internals
from support.toy import Toy

RUN = "/runs/ticket-4821"


def titles(page):
    return [each.text for each in page.all("a", kind="open")]


def test_a_reviewer_finds_the_runs_of_their_groups_reviews(any_office, monkeypatch):
    office, shop = any_office, any_office.shop
    shop.email("mail"), shop.purchase("stock"), shop.sample("tag")
    shop.enter("quiet", lambda _: None)
    office.so.runs.hold("stock", by="ana")

    assert titles(office.open("eve", "/runs")) == ["quiet", "tag", "stock", "mail"]
    assert titles(office.open("zed", "/runs")) == ["tag", "stock"]
    assert titles(office.open("bo", "/runs").follow("Held")) == ["stock"]
    assert titles(office.open("bo", "/runs").follow("Paused")) == ["mail"]
    assert titles(office.open("bo", "/runs", q="TRIAGE")) == ["tag"]
    assert office.open("bo", "/runs/tag", do="rewind", step=1).status == 200
    internals.override(monkeypatch, "runs in a page", 3)
    assert titles(office.open("eve", "/runs").follow("Next page")) == ["mail"]


def test_the_tree_links_only_to_runs_that_the_person_may_open(office):
    path = f"/runs/{quote(office.shop.team().run_id, safe='')}"
    assert "My parcel never came" in office.open("ana", path).follow("desk")
    page = office.open("bo", path)
    assert page.all(kind="tree")[0].text == "desk Paused billing Paused"
    assert "My parcel" not in page.html
    assert "desk" not in [link.text for link in page.all("a")]


def test_any_id_leads_to_its_run(office):
    id = "a/b?c=%2F#<i> 工单"
    assert "The run is held" in office.open("bo", office.shop.email(id)).follow(
        "Open the run"
    ).press("Hold")
    assert office.so.runs.get(id).status == "held"


def test_hold_guide_release_and_cancel(office):
    review = office.shop.approval()
    page = office.open("bo", RUN).press("Hold")
    assert "This run is held" in office.open("bo", review)

    assert page.follow("Guide").press("Send", words=" ").status == 422
    page = page.follow("Guide").press("Send", words="Be brief", priority="high")
    [guidance] = office.so.runs.get(review.run_id).guidance
    assert (guidance.text, guidance.by, guidance.priority > 0) == ("Be brief", "bo", True)

    page = page.press("Release")
    assert (office.so.runs.get(review.run_id).status, office.now(review)) == ("paused", review)
    ended = page.follow("Cancel the run").press("Cancel the run", words="A duplicate")
    assert ("bo cancelled the run A duplicate" in ended, office.now(review).status) == (
        True,
        "cancelled",
    )
    late = page.press("Hold")
    assert (late.status, "Nothing was changed" in late) == (409, True)


def test_an_admin_holds_a_whole_agent(any_office):
    office = any_office
    office.shop.approval()
    page = office.open("ana", RUN).follow("support").press("Hold this agent")
    office.shop.email("later")
    assert "new ones begin held" in page
    assert len(office.so.runs.list(status="held")) == 2
    page.press("Release this agent")
    assert office.so.runs.list(status="held") == []


def test_a_runs_page_offers_to_lift_only_its_own_hold(office):
    office.shop.approval()
    office.so.runs.hold(agent="support", by="ana")
    page = office.open("bo", RUN)
    assert "The agent support is held as a whole" in page
    assert "Release" not in [button.text for button in page.all("button")]

    page = page.press("Keep held").press("Release")

    assert ("is held as a whole" in page, "The run is released" in page) == (True, False)
    assert office.so.runs.get("ticket-4821").status == "held"


def test_a_bulky_result_is_cut_in_the_timeline_says_so_and_opens_whole(office):
    dump = office.so.tool(lambda: "row " * 500_000 + "the last row", name="dump")
    review = office.shop.enter("r", lambda _: (dump(), office.shop.refund("A-1", 200.0)))
    page = office.open("bo", review)
    assert len(page.html) < 50_000
    assert "the last row" in page.follow("This is only its start")


def test_a_new_goal_cancels_what_waits_and_an_unchanged_one_is_refused(office):
    review = office.shop.team()
    form = office.open("ana", "/runs/case-310").follow("New goal")
    same = form.press("Set the goal")
    assert (same.status, "has this goal already" in same) == (409, True)

    same.press("Set the goal", words="Send a new tank")

    assert office.so.runs.get("case-310").goal == "Send a new tank"
    assert office.now(review).status == "cancelled"


def test_a_workflow_that_does_not_read_its_goal_is_offered_no_new_one(office):
    office.so.workflow(lambda: office.shop.refund("A1", 300), name="settle").start(id="ticket-4821")
    page = office.open("bo", RUN, do="goal")
    assert ("New goal" in page, "This run follows code" in page.follow("Guide")) == (False, True)


@pytest.mark.parametrize(
    ("link", "button"), [("Guide", "Send"), ("New goal", "Set"), ("Cancel the run", "Cancel")]
)
def test_a_form_from_before_a_colleagues_new_goal_must_be_sent_again(office, link, button):
    office.shop.team()
    form = office.open("ana", "/runs/case-310").follow(link)
    office.so.runs.set_goal("case-310", "Only apologise", by="bo")
    before = office.so.runs.get("case-310")

    late = form.press(button, words="Mine")

    assert (late.status, "Only apologise" in late) == (409, True)
    assert office.so.runs.get("case-310") == before
    assert "Mine" in late.press(button)


@pytest.mark.parametrize(
    ("path", "what"), [(RUN, {"id": "ticket-4821"}), ("/runs?agent=support", {"agent": "support"})]
)
def test_a_release_lifts_only_the_hold_that_its_page_showed(any_office, path, what):
    office, runs = any_office, any_office.so.runs
    office.shop.approval()
    page = office.open("ana", path).press("Hold", words="A <first> look")
    assert ("Held by ana" in page, "A <first> look" in office.open("bo", RUN)) == (True, True)
    runs.release(by="bo", **what)
    assert "is not held" in page.press("Release")
    runs.hold(by="bo", comment="Fraud", **what)

    late = page.press("Release")

    assert (late.status, "Fraud" in late, runs.get("ticket-4821").status) == (409, True, "held")
    late.press("Release")
    assert runs.get("ticket-4821").status == "paused"


def test_a_paused_parent_leads_to_its_sub_agents_review(office, sqlite_url):
    review = office.shop.team()

    page = office.open("ana", "/runs/case-310").follow("Refund an order")

    assert page.response.url.path.endswith(review.id)
    assert review.id in cli.signoff("runs", "show", "case-310", url=sqlite_url).out


def test_a_second_rewinds_form_names_what_stands_from_the_first(office):
    review = office.shop.approval()
    office.so.reviews.approve(review.id, by="bo")
    office.shop.approval()
    office.so.runs.rewind(review.run_id, review.step, by="bo")

    form = office.open("bo", RUN, do="rewind", step=office.shop.approval().step)

    assert "repeating one needs a new approval: refund order_id A-1042" in form
    assert "left step" in office.open("bo", RUN, do="rewind", step=review.step)


def test_a_rewind_names_what_stands_and_its_call_needs_a_new_approval(office):
    review = office.shop.approval()
    office.so.reviews.approve(review.id, by="bo")
    office.shop.approval()
    form = office.open("bo", RUN).follow(f"Rewind to step {review.step}")
    assert "repeating one needs a new approval: refund order_id A-1042" in form

    assert form.press("Rewind", {"Amount": "-1"}).all(**{"aria-invalid": "true"})
    assert form.press("Rewind", {"Amount": "20000"}).status == 403
    assert "A rewind did not undo" in form.press("Rewind", {"Amount": "20"})

    again = office.shop.approval()
    assert (again.status, again.args["amount"], len(office.shop.done)) == ("pending", 20, 1)
    assert "which a rewind did not undo" in office.open("ana", again)


def test_a_rewind_can_put_another_tool_in_a_calls_place(office):
    review = office.shop.approval()
    form = office.open("bo", RUN, do="rewind", step=review.step)
    form.press("Use this tool", tool="find_order").press("Rewind")
    last = office.so.runs.get(review.run_id).steps[-1]
    assert (last.tool, last.args) == ("find_order", {"order_id": "A-1042"})


def test_a_rewind_neither_offers_nor_takes_another_agents_tool(office):
    review = office.shop.approval()
    wire = office.so.tool(lambda order_id: None, name="wire")
    with office.so.run("other", agent="treasury"):
        wire("A-1")

    form = office.open("bo", RUN, do="rewind", step=review.step)

    offered = [each.text for each in form.all("option")]
    assert ("find_order" in offered, "wire" in offered) == (True, False)
    assert office.open("bo", RUN, do="rewind", step=review.step, tool="wire").status == 422


def test_a_long_run_is_read_in_pages_and_no_step_is_skipped(office, monkeypatch):
    internals.override(monkeypatch, "steps in a page", 3)
    office.shop.enter("long", lambda run: [run.say("user", f"line {n}") for n in range(5)])
    page = office.open("ana", "/runs/long")
    both = page.follow("Show 2 earlier steps").all(kind="said") + page.all(kind="said")
    assert [each.text for each in both] == [f"line {n}" for n in range(5)]


@pytest.mark.parametrize("abilities", [(), ("rewind", "ask")])
def test_the_inbox_offers_only_the_steering_that_a_framework_has(office, abilities):
    toy = Toy(office.so, [("wipe", {}), "Done."], [], tools={"wipe": {"review": True}})
    toy.abilities = abilities
    [review] = toy.start("Go", id="t").reviews
    can = bool(abilities)

    assert ("Ask the agent" in office.open("bo", f"/reviews/{review.id}")) == can
    assert ("rewinds the run to a step" in office.open("bo", "/runs/t")) == can
    assert ("Rewind to step 2" in office.open("bo", "/runs/t", do="rewind", step=2)) == can
