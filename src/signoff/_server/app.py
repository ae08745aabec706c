"""Builds the FastAPI application for a `Site`."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI
from fastapi.concurrency import contextmanager_in_threadpool

from signoff._server import adviser, api, channels, inbox, monitoring, problems, signin
from signoff._server.middleware import RequestMiddleware
from signoff._server.site import Site


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            for job in site.background:
                await running.enter_async_context(contextmanager_in_threadpool(job))
            yield

    # FastAPI's documentation pages are off because they load scripts from another host.
    # Its telemetry is off because it would export URLs, which can contain a link's secret.
    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "logs": False, "metrics": False},
    )
    app.state.site = site
    app.add_middleware(RequestMiddleware, site=site)
    problems.install(app)
    api.install(app)
    monitoring.install(app, site)
    app.include_router(signin.router)
    if site.settings.oidc:
        from signoff._server import oidc  # Authlib takes a while to load.

        oidc.install(app, site, site.settings.oidc)
    channels.install(app)
    adviser.install(site)
    inbox.install(app)
    return app
