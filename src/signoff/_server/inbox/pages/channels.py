"""How the channels are doing. They are changed where they are written: in the settings file."""

from fastapi import APIRouter, Response

from signoff._channels import checking
from signoff._channels.delivery import health, recipients
from signoff._core.errors import NotFound
from signoff._core.translatable import say
from signoff._server.channels import channel_context
from signoff._server.inbox.error_text import translated
from signoff._server.inbox.page_context import AdminPage, PageContext

router = APIRouter()


@router.get("/admin/channels")
def channels(page: AdminPage) -> Response:
    return _show(page)


@router.post("/admin/channels/{name}/retry")
def retry(page: AdminPage, name: str) -> Response:
    page.service.write(health.retry, channel_context(page.request).specs[_known(page, name)])
    return page.redirect(page.url("/admin/channels", said="retried"))


@router.post("/admin/channels/{name}/test")
def send_test(page: AdminPage, name: str) -> Response:
    """A channel that writes to each person writes to the admin who asks."""
    server, me = channel_context(page.request), page.person.name
    channel, to = server.channels[_known(page, name)], None
    if server.specs[name].personal:
        email = page.service.peek(recipients.email_of, me) if server.specs[name].mails else None
        if not (to := me if server.settings.id_of(me, channel) else email):
            return _show(page, 422, tried=name, unreachable=True)
    # The server's own connection is watched already, and some vendors allow no second one.
    result = checking.send_test(server.settings, channel, server.url, to, connect=False)
    page.service.write(health.note_test, name, result.error, False)
    if result.error:
        return _show(page, 502, tried=name, failed=True)
    return page.redirect(page.url("/admin/channels", said="tested"))


def _known(page: PageContext, name: str) -> str:
    if name not in page.site.settings.channels:
        raise NotFound(say("There is no such channel."))
    return name


def _show(page: PageContext, status: int = 200, **result: object) -> Response:
    server = channel_context(page.request)
    found = page.service.peek(health.of_channels, server.channels)
    return page.render(
        "admin/channels.html", status, found=found, server=server, why=translated, **result
    )
