"""The queue: whose reviews it shows, in what order, and at what cost."""

import sqlalchemy

from support import internals


def test_each_queue_holds_what_its_name_says(any_office):
    office, shop = any_office, any_office.shop
    plain, large = shop.approval(), shop.approval("t-2", 1840.0)
    own, assigned = shop.approval("t-3", requested_by="bo"), shop.email()
    anyones = shop.purchase()
    office.open("bo", assigned).press("Assign", to="ana")
    office.open("bo", large).press("Approve")

    def ids(*reviews):
        return [review.id for review in reviews]

    assert office.open("bo").rows == ids(plain, anyones)
    assert office.open("bo", scope="groups").rows == ids(plain, own, assigned, anyones)
    assert office.open("bo", scope="all").rows == ids(plain, large, own, assigned, anyones)
    assert office.open("cy").rows == ids(large, anyones)
    assert office.open("zed", scope="all").rows == ids(anyones)
    assert office.open("eve").rows == ids(plain, large, own, assigned, anyones)

    office.so.reviews.reject(anyones.id, by="zed")
    office.so.reviews.reject(plain.id, by="bo")
    assert office.open("bo", scope="closed").rows == ids(plain, anyones)
    assert office.open("zed", scope="closed").rows == ids(anyones)


def test_filters_search_and_order(any_office):
    office, shop = any_office, any_office.shop
    refund, email = shop.approval(), shop.email(body='100% "sure" 包裹')
    question, purchase = shop.question(), shop.purchase()

    for query, found in [
        ({"kind": "question"}, [question]),
        ({"tool": "refund"}, [refund]),
        ({"agent": "purchasing"}, [purchase]),
        ({"group": "support", "order": "newest"}, [email, refund]),
        ({"order": "deadline"}, [email, refund, purchase, question]),
        ({"q": "a-1042 REFUND"}, [refund]),
        ({"q": '包裹 "sure" 0%'}, [email]),
        ({"q": "%"}, [email]),
        ({"q": "sk-live"}, []),
    ]:
        assert office.open("bo", **query).rows == [review.id for review in found], query


def test_pages_follow_on_and_a_decision_leads_to_the_next_review(office, monkeypatch):
    internals.override(monkeypatch, "reviews in a page", 2)
    first, second, third = (office.shop.email(f"t-{number}") for number in range(3))

    assert office.open("bo").follow("Next page").rows == [third.id]
    after = office.open("bo", second).press("Approve")
    assert after.response.url.path.endswith(third.id)
    after = after.press("Reject")
    assert after.response.url.path.endswith(first.id)
    assert "All clear" in after.press("Approve")


def test_an_address_that_makes_no_sense_is_refused_with_a_page(office):
    for address in [
        "/?scope=everything",
        "/?q=%00",
        "/?after=nothing",
        "/reviews/%00",
        "/runs?before=99999999999999999999999",
        "/runs/none",
        "/audit?until=9999-12-31",
        "/audit?since=yesterday",
        "/admin/people/nobody",
    ]:
        page = office.open("ana", address)
        assert page.status in (404, 422), address
        assert "Back to the inbox" in page


def test_no_query_of_a_queue_or_a_review_reads_a_whole_table(office, sqlite_url):
    """Finished work then costs nothing, however much of it there is."""
    review = office.shop.approval()
    office.so.reviews.reject(office.shop.email().id, by="bo")
    asked = {}

    def note(connection, cursor, statement, parameters, *_):
        asked[statement] = parameters

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", note)
    for name in ("ana", "bo"):
        for query in ({}, {"scope": "all", "order": "deadline"}, {"scope": "closed"}, {"q": "x"}):
            assert office.open(name, **query).status == 200
            assert office.open(name, review, **query).status == 200
        assert office.client(name).get("/live/queue", params={"shown": review.id}).is_success
        assert office.open(name, f"/runs/{review.run_id}").status == 200
    sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", note)

    large = ("signoff_reviews", "signoff_runs", "signoff_steps", "signoff_events")
    with sqlalchemy.create_engine(
        sqlite_url, poolclass=sqlalchemy.NullPool
    ).connect() as connection:
        plans = [
            row.detail
            for statement, parameters in asked.items()
            if statement.startswith("SELECT")
            for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        ]
    reads = [plan for plan in plans if any(table in plan for table in large)]
    assert any("signoff_reviews_closed" in plan for plan in reads)
    assert [plan for plan in reads if not plan.startswith("SEARCH") or "rowid>" in plan] == []


def news(page):
    return page.client.get(page.response.url.join(page.all("main")[0]["data-live"])).json()["news"]


def test_a_review_that_moves_up_from_the_next_page_is_not_new(any_office, monkeypatch):
    office = any_office
    internals.override(monkeypatch, "reviews in a page", 2)
    asked = [office.shop.email(f"t-{number}") for number in range(4)]
    orders = ("", "newest", "deadline", "risk")
    pages = [office.open("bo", order=order) for order in orders]

    for review in (asked[0], asked[-1]):
        office.so.reviews.approve(review.id, by="ana")
    assert [news(page) for page in pages] == [None] * 4

    office.shop.email("t-new")
    assert [news(page) for page in pages] == ["1 new review"] * 4


def test_a_review_that_reaches_my_stage_is_new_to_me(office):
    review = office.shop.approval(amount=1840.0)
    office.shop.purchase()
    page = office.open("cy")
    assert news(page) is None
    office.so.reviews.approve(review.id, by="bo")
    assert news(page) == "1 new review"


def test_search_finds_a_goal_in_any_script_and_after_it_was_replaced(any_office):
    office = any_office
    long = office.shop.approval("t-1", goal="Étude ВОЗВРАТ (a+b) " + "and so on " * 150 + "zebra")
    chinese = office.shop.approval("t-2", goal="处理王女士的退款投诉")
    office.shop.purchase()

    def found(words, **query):
        return office.open("ana", q=words, **query).rows

    assert found("étude возврат") == found("zebra") == found("(A+B)") == [long.id]
    assert found("女士的退款") == [chinese.id]
    assert found("sk-live") == found("null") == []

    office.so.runs.set_goal("t-2", "改为换货", by="ana")
    assert found("王女士", scope="closed") == found("换货", scope="closed") == [chinese.id]
    assert "t-2" in office.open("ana", "/runs", q="王女士")
    assert "t-1" in office.open("eve", "/audit", q="возврат")
