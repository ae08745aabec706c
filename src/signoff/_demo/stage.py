"""Putting the demo together in a folder, and keeping it going."""

import itertools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from signoff import Invalid, Signoff
from signoff._accounts import users
from signoff._core.reviewing import Actor
from signoff._demo.model import scripted
from signoff._demo.shop import Shop
from signoff._demo.story import FINANCE, SUPPORT, Story
from signoff._store.urls import url_of

YOU = "you"
_INSTRUCTIONS = "You answer a shop's customers. Look an order up before you act on it."
_ENOUGH_PENDING, _SECONDS_BETWEEN_TICKETS = 5, 20

log = logging.getLogger("signoff")


class Demo:
    def __init__(self, folder: Path, model: str | None) -> None:
        """A folder that has been used before goes on from where it was."""
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Invalid(
                f"Cannot make {folder}: {error.strerror}. Name another --folder."
            ) from None
        # Not signoff.db, so that a wrong --folder cannot put sample data in a real store.
        self.so = so = Signoff(url_of(folder / "demo.db"))
        self.shop = Shop(folder / "shop.db")
        tools = self.shop.tools(so)

        def story(model: str | None) -> Story:
            agent = so.agent(
                "shop-support",
                model=model or scripted,
                tools=tools,
                instructions=_INSTRUCTIONS,
                reviewers="support",
            )
            return Story(so, self.shop, agent)

        self._story = story(model)  # First, so that a mistake in the model's name costs no wait.
        if not so.runs.list(limit=1):
            self._hire()
            story(None).live_a_month()
            self._story = story(model)
            with suppress(Invalid):  # The `insight` extra may not be there.
                so.policy.learn(by="demo")
        if not so.reviews.list(limit=1):
            self._story.open_todays_tickets()

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """While this lasts, customers write in and finance does its part."""
        over = threading.Event()
        thread = threading.Thread(target=self._go_on, args=[over], daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def _go_on(self, over: threading.Event) -> None:
        for second in itertools.count(1):
            if over.wait(1):
                return
            try:
                self._story.let_finance_decide()
                quiet = len(self.so.reviews.list()) < _ENOUGH_PENDING
                if quiet and second % _SECONDS_BETWEEN_TICKETS == 0:
                    self._story.any_ticket()
            except Exception as error:  # A real model may fail in any way.
                log.warning("A sample ticket failed: %s", error)

    def _hire(self) -> None:
        service, by = self.so._service, Actor("demo")
        known = {each.name for each in service.peek(users.everyone)}
        for name in sorted({YOU, SUPPORT, FINANCE} - known):
            service.write(users.add, name, by, role="admin" if name == YOU else "reviewer")
        self.so.policy.apply(Path(__file__).with_name("policy.yaml"), by=by.name)
