"""Sets the demo up in a folder, and simulates activity while it runs."""

import itertools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from signoff import Invalid, Signoff
from signoff._backends.sqlite_urls import url_of
from signoff._core.reviewing import Actor
from signoff._demo.model import scripted
from signoff._demo.sample_data import FINANCE, SUPPORT, SampleData
from signoff._demo.shop import Shop

YOU = "you"
_INSTRUCTIONS = "You answer a shop's customers. Look an order up before you act on it."
_ENOUGH_PENDING, _SECONDS_BETWEEN_TICKETS = 5, 20

log = logging.getLogger("signoff")


class Demo:
    def __init__(self, folder: Path, model: str | None) -> None:
        """A folder that has been used before continues where it left off."""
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

        def sample_data(model: str | None) -> SampleData:
            agent = so.agent(
                "shop-support",
                model=model or scripted,
                tools=tools,
                instructions=_INSTRUCTIONS,
                reviewers="support",
            )
            return SampleData(so, self.shop, agent)

        self._sample_data = sample_data(
            model
        )  # First, so that a mistake in the model's name costs no wait.
        if not so.runs.list(limit=1):
            self._add_people_and_policy()
            sample_data(None).create_history()
            self._sample_data = sample_data(model)
            with suppress(Invalid):  # The `insight` extra may not be there.
                so.policy.learn(by="demo")
        if not so.reviews.list(limit=1):
            self._sample_data.open_todays_tickets()

    @contextmanager
    def simulating(self) -> Iterator[None]:
        """Within this block, sample customers open tickets and finance approves its stage."""
        stopped = threading.Event()
        thread = threading.Thread(target=self._simulate, args=[stopped], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()

    def _simulate(self, stopped: threading.Event) -> None:
        for second in itertools.count(1):
            if stopped.wait(1):
                return
            try:
                self._sample_data.let_finance_decide()
                quiet = len(self.so.reviews.list()) < _ENOUGH_PENDING
                if quiet and second % _SECONDS_BETWEEN_TICKETS == 0:
                    self._sample_data.open_random_ticket()
            except Exception as error:  # A real model may fail in any way.
                log.warning("A sample ticket failed: %s", error)

    def _add_people_and_policy(self) -> None:
        backend, by = self.so._backend, Actor("demo")
        known = {each.name for each in backend.list_users()}
        for name in sorted({YOU, SUPPORT, FINANCE} - known):
            backend.add_user(name, by, role="admin" if name == YOU else "reviewer")
        self.so.policy.apply(Path(__file__).with_name("policy.yaml"), by=by.name)
