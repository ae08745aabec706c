"""What was asked and decided, and what that suggests."""

from datetime import date, timedelta
from typing import Literal

from fastapi import APIRouter, Response

from signoff._core.queues import Name, Search
from signoff._insight import stats, suggestions
from signoff._server.inbox import times
from signoff._server.inbox.page_context import OverseerPage

router = APIRouter()


class Selection(Search):
    span: Literal["week", "month", "last", "year"] = "month"
    by: Name = "tool"
    sort: Literal["reviews", "edited", "rejected", "expired", "median_seconds", "backlog"] = (
        "rejected"
    )

    def days(self, today: date) -> tuple[date, date]:
        if self.span == "last":
            first = today.replace(day=1)
            return (first - timedelta(days=1)).replace(day=1), first
        end = today + timedelta(days=1)
        return end - timedelta(days={"week": 7, "month": 30, "year": 365}[self.span]), end


@router.get("/dashboard")
def dashboard(page: OverseerPage) -> Response:
    view = page.query(Selection)
    since, until = map(times.start_of, view.days(times.today()))
    found = page.service.read(stats.of, since, until, view.by, str(times.zone.get() or "UTC"))
    groups = sorted(found.groups, key=lambda each: -(getattr(each, view.sort) or 0))
    return page.render("dashboard/page.html", view=view, stats=found, groups=groups)


@router.get("/dashboard/suggestions")
def suggested(page: OverseerPage) -> Response:
    return page.render("dashboard/suggestions.html", found=page.service.peek(suggestions.of))
