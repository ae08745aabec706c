"""The routes. They find out who is asking, and join a translator to the core."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.util import find_spec
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import JSONResponse

from signoff._chat import ai_sdk, http, naming
from signoff._chat.askers import Asker
from signoff._chat.chats import Chats, Visit
from signoff._chat.posts import Misconfigured, Refusal, UnfitAnswer
from signoff._chat.replies import Failure
from signoff._chat.tokens import Tokens
from signoff._chat.view import Chat
from signoff._core import extras
from signoff._core.errors import SignoffError, Unavailable

log = logging.getLogger("signoff")

_LONG_POLL = 25
"""Seconds for which a GET is held. It can send no keep-alive, and proxies often allow 30."""
_LONG_WAIT = 300
"""The same for an AG-UI run. It ends now and then, so that the sign-in is checked again."""
_UNAVAILABLE = "The conversation cannot be reached just now. Try again."


class ChatRouter(APIRouter):
    """A FastAPI router that serves one agent to its users. `chat_router` makes one."""

    def __init__(
        self,
        chats: Chats,
        tokens: Tokens,
        asker: Callable[..., Awaitable[Asker]],
        conversation: naming.Namer | None,
        max_body: int,
    ) -> None:
        super().__init__(lifespan=self._lifespan)
        self._tokens = tokens
        self._chats, self._name, self._max_body = chats, conversation, max_body
        self._has_ag_ui = find_spec("ag_ui") is not None
        Person = Annotated[Asker, Depends(asker)]

        @self.post("/ag-ui")
        async def chat_in_ag_ui(request: Request, person: Person) -> Response:
            """Run the agent, in AG-UI 1.0."""
            async with self._serving(request, person) as visit_to:
                return await self._run_ag_ui(request, visit_to)

        @self.post("/ai-sdk")
        async def chat_in_ai_sdk(request: Request, person: Person) -> Response:
            """Send a message or confirm a call, and get the AI SDK's UI message stream."""
            async with self._serving(request, person) as visit_to:
                body = await http.body(request, ai_sdk.Body, max_body)
                post = body.post()
                reply = await chats.post(visit_to(post.chat), post)
                return http.events(ai_sdk.stream(body, post, reply), ai_sdk.HEADERS)

        @self.get("/ai-sdk/{id}")
        async def read_chat(
            request: Request, person: Person, id: str, after: str | None = None
        ) -> Response:
            """Read the messages. With the cursor `after`, first wait for them to change."""
            async with self._serving(request, person) as visit_to:
                seconds = 0 if after is None else _LONG_POLL
                chat = await chats.follow(visit_to(id), lambda now: now.cursor != after, seconds)
                return JSONResponse(ai_sdk.history(chat), headers=http.NOT_CACHED)

        @self.get("/ai-sdk/{id}/stream")
        async def follow_chat(request: Request, person: Person, id: str) -> Response:
            """Wait for what staff decide, and get the messages that it changes."""
            async with self._serving(request, person) as visit_to:
                # The headers wait too, since with them the client's status would stop the typing.
                chat = await chats.follow(visit_to(id), _since_first_look(), _LONG_POLL)
                if not chat.turns:
                    return Response(status_code=204, headers=http.NOT_CACHED)
                return http.events(ai_sdk.replay(chat), ai_sdk.HEADERS)

    def end_waits(self) -> None:
        """Answer every request that waits for news, so that a server can stop. Thread-safe."""
        self._chats.background.end_waits()

    @asynccontextmanager
    async def _lifespan(self, app: object) -> AsyncIterator[None]:
        try:
            await self._tokens.check()
        except Unavailable as error:
            log.warning("The chat will check its tokens at its first request. %s", error)
        async with self._chats.background.lifespan(app):
            yield

    @asynccontextmanager
    async def _serving(
        self, request: Request, asker: Asker
    ) -> AsyncIterator[Callable[[str], Visit]]:
        # FastAPI keeps dependencies open until the response ends. A sign-in's database session
        # would then hold a connection for every open chat, and soon empty its pool.
        if dependencies := request.scope.get("fastapi_inner_astack"):
            await dependencies.aclose()
        self._chats.background.start()
        try:
            await self._tokens.check()
            yield partial(self._visit, asker)
        except Misconfigured as error:
            log.error("The chat is set up wrongly. %s", error)
            raise Refusal(500, "This chat is set up wrongly. Its server's log says how.") from None
        except SignoffError as error:
            log.warning("A chat's request failed. %s", error)
            raise Refusal(503, _UNAVAILABLE) from None

    def _visit(self, asker: Asker, id: str) -> Visit:
        return Visit(asker, naming.conversation(asker, id, self._name))

    async def _run_ag_ui(self, request: Request, visit_to: Callable[[str], Visit]) -> Response:
        if not self._has_ag_ui:
            raise Refusal(501, extras.missing("AG-UI", "chat"))
        from signoff._chat import ag_ui

        run = ag_ui.Run(await http.body(request, ag_ui.Body, self._max_body))
        visit = visit_to(run.post.chat)
        if not run.waits or await self._chats.is_unsent(visit, run.post.message):
            while True:
                try:
                    return http.events(run.stream(await self._chats.post(visit, run.post)), {})
                except UnfitAnswer as unfit:
                    run.ask_again(unfit)

        async def follow() -> Chat | Failure:
            try:
                return await self._chats.follow(visit, run.is_news, _LONG_WAIT)
            except (SignoffError, Refusal) as error:
                log.warning("A chat's request failed. %s", error)
                return Failure(_UNAVAILABLE)

        return http.events(run.wait(follow), {})


def _since_first_look() -> Callable[[Chat], bool]:
    """For a client that cannot say what it has. Unless the chat waits, all of it may be news."""
    first: list[str] = []

    def is_news(chat: Chat) -> bool:
        # Whatever a turn at work comes to is news, even if it looks the same as now.
        first[:] = first or ["" if chat.is_working else chat.cursor]
        return not chat.is_waiting or chat.cursor != first[0]

    return is_news
