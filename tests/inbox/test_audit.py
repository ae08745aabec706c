"""What an auditor comes to find out."""

from datetime import timedelta


def lines(page):
    return [each.text for each in page.all("li") if "log" in each.within[-1].get("class", "")]


def test_an_auditor_finds_who_changed_an_amount_from_what_and_why(any_office):
    office, so = any_office, any_office.so
    review, other = office.shop.approval(), office.shop.approval("t-2", order="B-7")
    so.reviews.approve(
        review.id, by="bo", args=review.args | {"amount": 150.0}, comment="Tank only"
    )
    so.reviews.approve(other.id, by="ana")

    [edit] = lines(office.open("eve", "/audit").follow("Edits"))
    for words in ("bo edited and approved", "amount Before:389.0 After:150.0", "Tank only"):
        assert words in edit
    assert lines(office.open("eve", "/audit", q="a-1042").follow("Decisions")) == [edit]
    assert lines(office.open("eve", "/audit", by="bo", review=review.id))[-1] == edit
    assert len(lines(office.open("eve", "/audit", type="review.decided"))) == 2


def test_a_changed_secret_counts_as_an_edit_and_cannot_be_searched_for(office):
    review = office.shop.purchase()
    office.so.reviews.approve(review.id, by="bo", args=review.args | {"key": "sk-other"})
    assert "bo edited and approved" in office.open("eve", "/audit", type="edit")
    assert lines(office.open("eve", "/audit", q="sk-")) == []


def test_days_are_the_readers_own_and_include_the_last(office, clock):
    clock.advance(timedelta(hours=47 - clock.now().hour))  # 23:00 or so in UTC, tomorrow.
    office.shop.email()
    day = clock.now().date()

    def found(day):
        return bool(lines(office.open("eve", "/audit", type="review", since=day, until=day)))

    assert (found(day), found(day + timedelta(1))) == (True, False)
    office.client("eve").cookies.set("signoff_zone", "Asia/Shanghai")
    assert (found(day), found(day + timedelta(1))) == (False, True)


def test_verifying_names_an_event_that_was_changed(any_office, sql):
    any_office.shop.approval()
    assert "The trail is whole" in any_office.open("eve", "/audit").press("Verify")
    sql("UPDATE signoff_events SET data = replace(data, '389', '38') WHERE type = 'review.opened'")
    page = any_office.open("eve", "/audit").press("Verify")
    assert "The trail is not whole" in page
    assert "(review.opened) was changed" in page
