"""Sets the demo up in a folder, and simulates activity while it runs."""

import itertools
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from signoff import Invalid, Signoff
from signoff._backends.protocol import require_local
from signoff._backends.sqlite_urls import url_of
from signoff._core.reviewing import Actor
from signoff._demo.chat import model as chat_model
from signoff._demo.chat.customer import Customer
from signoff._demo.chat.routes import routes
from signoff._demo.model import scripted
from signoff._demo.sample_data import FINANCE, SUPPORT, SampleData
from signoff._demo.shop import Shop
from signoff._server.serving import Server
from signoff._worker import Worker

YOU = "you"
_INSTRUCTIONS = "You answer a shop's customers. Look an order up before you act on it."
_CHAT_INSTRUCTIONS = (
    "You chat with a shop's customer, briefly and in their language. List their orders before you "
    "refund one. Do not ask them to confirm: the page does that."
)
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
        _, refund_order, _ = tools = self.shop.tools(so)

        def sample_data(model: str | None) -> SampleData:
            agent = so.agent(
                "shop-support",
                model=model or scripted,
                tools=tools,
                instructions=_INSTRUCTIONS,
                reviewers="support",
            )
            return SampleData(so, self.shop, agent)

        # First, so that a mistake in the model's name costs no wait.
        self._sample_data = sample_data(model)
        self._model, self.customer = model, Customer(self.shop)
        self.chat_agent = so.agent(
            "shop-chat",
            model=model or chat_model.scripted,
            tools=[
                so.tool(self.customer.orders, name="list_orders", idempotent=True),
                refund_order,
            ],
            instructions=_CHAT_INSTRUCTIONS,
        )
        is_new = not so.runs.list(limit=1)
        if is_new or not self.customer.orders():  # A folder may be older than the chat.
            self._add_people_and_policy()
            self.customer.buy()
        if is_new:
            sample_data(None).create_history()
            self._sample_data = sample_data(model)
            with suppress(Invalid):  # The `insight` extra may not be there.
                so.policy.learn(by="demo")
        if not so.reviews.list(limit=1):
            self._sample_data.open_todays_tickets()

    def server(self, port: int = 0) -> Server:
        """The inbox and the customer's chat, with a worker and the simulation behind them."""
        server = Server(require_local(self.so._backend), port=port)
        server.site.sample = True
        server.site.background += [Worker(self.so).in_background(), self.simulating()]
        server.app.include_router(routes(self.so, self.chat_agent, self.customer, self._model))
        return server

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
