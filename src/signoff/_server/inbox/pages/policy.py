"""The current policy. It is changed where it is written: in a file, under version control."""

from fastapi import APIRouter, Response

from signoff._accounts import people
from signoff._policy.names import unmatched
from signoff._publishing import names, publishing
from signoff._server.inbox.page_context import OverseerPage
from signoff._store import policies

router = APIRouter()


@router.get("/admin/policy")
def policy(page: OverseerPage) -> Response:
    publication, current, known, members = page.service.peek(
        lambda tx: (
            publishing.current(tx),
            policies.current(tx),
            names.known(tx),
            {group: sorted(people.members(tx, group)) for group in policies.current(tx).groups},
        )
    )
    return page.render(
        "admin/policy.html",
        publication=publication,
        policy=current,
        members=members,
        unmatched=unmatched(current, known),
        idle_options=known.idle_options,
    )
