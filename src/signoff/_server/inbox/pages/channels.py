"""How the channels are doing. They are changed where they are written: in the settings file."""

from fastapi import APIRouter, Response

from signoff._channels import trial
from signoff._channels.delivery import health
from signoff._core.errors import NotFound
from signoff._core.translatable import say
from signoff._server.channels import hub_of
from signoff._server.inbox.error_text import translated
from signoff._server.inbox.page_context import AdminPage, PageContext

router = APIRouter()


@router.get("/admin/channels")
def channels(page: AdminPage) -> Response:
    return _show(page)


@router.post("/admin/channels/{name}/retry")
def retry(page: AdminPage, name: str) -> Response:
    page.service.write(health.retry, hub_of(page.request).outlets[_known(page, name)])
    return page.redirect(page.url("/admin/channels", said="retried"))


@router.post("/admin/channels/{name}/test")
def send_test(page: AdminPage, name: str) -> Response:
    """A channel that writes to each person writes to the admin who asks."""
    hub, me = hub_of(page.request), page.person.name
    channel, to = hub.channels[_known(page, name)], None
    if hub.outlets[name].personal:
        email = page.service.peek(health.email_of, me) if hub.outlets[name].mails else None
        if not (to := me if hub.settings.id_of(me, channel) else email):
            return _show(page, 422, tried=name, unreachable=True)
    # The server's own connection is watched already, and some vendors allow no second one.
    result = trial.run(hub.settings, channel, hub.url, to, connect=False)
    page.service.write(health.note_test, name, result.error, False)
    if result.error:
        return _show(page, 502, tried=name, failed=True)
    return page.redirect(page.url("/admin/channels", said="tested"))


def _known(page: PageContext, name: str) -> str:
    if name not in page.site.settings.channels:
        raise NotFound(say("There is no such channel."))
    return name


def _show(page: PageContext, status: int = 200, **result: object) -> Response:
    hub = hub_of(page.request)
    found = page.service.peek(health.of_channels, hub.channels)
    return page.render(
        "admin/channels.html", status, found=found, hub=hub, why=translated, **result
    )
