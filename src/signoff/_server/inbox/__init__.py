"""The inbox: the web pages where people review calls, steer runs and manage Signoff."""

from fastapi import FastAPI


def install(app: FastAPI) -> None:
    from signoff._server.inbox import assets, pages
    from signoff._server.inbox.pages import errors

    for router in (assets.router, *pages.routers()):
        app.include_router(router, include_in_schema=False)
    app.state.site.error_page = errors.error_page
