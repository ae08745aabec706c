"""How the channels are doing. They are changed where they are written: in the settings file."""

from fastapi import APIRouter, Response

from signoff._channels import trial
from signoff._channels.delivery import health
from signoff._core.errors import NotFound
from signoff._core.translatable import say
from signoff._server.channels import hub_of
from signoff._server.inbox.refusing import translated
from signoff._server.inbox.visit import ByAdmin, Visit

router = APIRouter()


@router.get("/admin/channels")
def channels(visit: ByAdmin) -> Response:
    return _show(visit)


@router.post("/admin/channels/{name}/retry")
def retry(visit: ByAdmin, name: str) -> Response:
    visit.service.write(health.retry, hub_of(visit.request).outlets[_known(visit, name)])
    return visit.go(visit.url("/admin/channels", said="retried"))


@router.post("/admin/channels/{name}/test")
def try_out(visit: ByAdmin, name: str) -> Response:
    """A channel that writes to each person writes to the admin who asks."""
    hub, me = hub_of(visit.request), visit.person.name
    channel, to = hub.channels[_known(visit, name)], None
    if hub.outlets[name].personal:
        email = visit.service.peek(health.email_of, me) if hub.outlets[name].mails else None
        if not (to := me if hub.settings.id_of(me, channel) else email):
            return _show(visit, 422, tried=name, unreachable=True)
    # The server's own connection is watched already, and some vendors allow no second one.
    result = trial.run(hub.settings, channel, hub.url, to, connect=False)
    visit.service.write(health.note_test, name, result.error, False)
    if result.error:
        return _show(visit, 502, tried=name, failed=True)
    return visit.go(visit.url("/admin/channels", said="tested"))


def _known(visit: Visit, name: str) -> str:
    if name not in visit.site.settings.channels:
        raise NotFound(say("There is no such channel."))
    return name


def _show(visit: Visit, status: int = 200, **result: object) -> Response:
    hub = hub_of(visit.request)
    found = visit.service.peek(health.of_channels, hub.channels)
    return visit.page("admin/channels.html", status, found=found, hub=hub, why=translated, **result)
