"""Statements for PostgreSQL, gathered until one needs its answer and then sent in one round trip.

This is libpq's pipeline. psycopg's own wrapper of it costs as much as it saves, and ends with a
message that switches off the server's timer for a silent client.
"""

import hashlib
import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from psycopg import OperationalError, errors, generators
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from signoff._core import clock
from signoff._store.line import LOST_STATEMENT, Line, Rows
from signoff._store.postgres_sessions import TIMERS, timers
from signoff._store.schema.runs import from_micros

_Receiver = Callable[[Rows], object] | None
_Statement = tuple[str, Sequence[Any], _Receiver]

_TIME = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint"
_LARGE = 32_000
"""Bytes from which a statement may not fit the socket's buffer, so its sender can stall in it."""


class Pipeline(Line):
    def __init__(self, driver: Any, pooled: threading.Event | None = None) -> None:
        """`pooled` is shared by a store's connections. Once it is set, none prepares statements."""
        super().__init__(driver)
        self._pooled = pooled or threading.Event()
        # If psycopg prepared any statement itself, it would drop ours with it at a rollback.
        driver.prepare_threshold = None
        self._adapter = Transformer(driver)
        self._prepared: dict[str, bytes] = {}
        self._unsent: list[_Statement] = []
        self._foreseen: list[_Statement] = []
        self._answers: dict[tuple[Any, ...], Rows] = {}
        self._reached = False
        self._time: int | None = None

    def begin(self, write: bool, patience: float, silence: float) -> None:
        self._unsent, self._foreseen, self._reached, self._time = [], [], False, None
        self.tell(f"BEGIN ISOLATION LEVEL {'READ COMMITTED' if write else 'REPEATABLE READ'}", ())
        if write:
            self.tell(TIMERS, timers(patience, silence))

    def now(self) -> datetime:
        """The server's time, as of the last lock. Machines that share it differ in their clocks."""
        if self._time is None:
            self._unsent.append((_TIME, (), self._set_time))
            self._send()
        assert self._time
        return from_micros(self._time) + clock.offset

    def foresee(self, text: str, parameters: Sequence[Any]) -> None:
        """Have a read follow the next statement that is asked, and keep its answer.

        A write or a lock after that makes the answer out of date, so it is then asked anew.
        """
        keep = partial(self._answers.__setitem__, (text, *parameters))
        self._foreseen.append((text, parameters, keep))

    def ask(self, text: str, parameters: Sequence[Any], only_reads: bool) -> Rows:
        if not only_reads:
            self._answers.clear()
        elif (known := self._answers.pop((text, *parameters), None)) is not None:
            return known
        rows: list[Sequence[Any]] = []
        self._unsent += [(text, parameters, rows.extend), *self._foreseen]
        self._foreseen = []
        if self._time is None or not only_reads:
            self._unsent.append((_TIME, (), self._set_time))
        self._send()
        return rows

    def tell(self, text: str, parameters: Sequence[Any]) -> None:
        self._answers.clear()
        self._unsent.append((text, parameters, None))

    def make_way(self) -> None:
        self._answers.clear()
        if self._unsent:
            self._send()

    def reach(self) -> None:
        if not self._reached:
            self._send()
        for _ in ("the server's last words", "the end of the stream"):
            self._driver.pgconn.consume_input()  # It does not wait.

    def commit(self) -> None:
        self.tell("COMMIT", ())
        self._send()

    def _set_time(self, rows: Rows) -> None:
        self._time = rows[0][0]

    def _send(self) -> None:
        statements, self._unsent, self._reached = self._unsent, [], True
        batch: list[_Statement] = []
        for text, parameters, receiver in statements:
            values = self._adapter.dump_sequence(parameters, [PyFormat.TEXT] * len(parameters))
            if sum(len(value) for value in values if value) > _LARGE:
                # The server's timer for silence runs only up to the first message of a round trip.
                self._round_trip(batch, prepare=text)
                batch = []
            batch.append((text, values, receiver))
        self._round_trip(batch)

    def _round_trip(self, statements: list[_Statement], prepare: str | None = None) -> None:
        try:
            results = self._exchange(statements, prepare)
        except BaseException:
            self._driver.close()  # Cut off halfway, it is out of step with the server.
            raise
        for result, receiver in results:
            if result.status == ExecStatus.FATAL_ERROR:
                error = errors.error_from_result(result, self._driver.info.encoding)
                if error.sqlstate in LOST_STATEMENT:
                    self._pooled.set()
                raise error
            if receiver:
                self._adapter.set_pgresult(result)
                receiver(self._adapter.load_rows(0, result.ntuples, tuple))

    def _exchange(
        self, statements: Sequence[_Statement], prepare: str | None
    ) -> list[tuple[PGresult, _Receiver]]:
        wire = self._driver.pgconn
        new: dict[str, bytes] = {}
        expected: list[tuple[str | None, _Receiver]] = []

        def name_of(text: str) -> bytes:
            if text not in self._prepared and text not in new:
                new[text] = hashlib.sha256(text.encode()).hexdigest()[:32].encode()
                wire.send_prepare(new[text], text.encode())
                expected.append((text, None))
            return self._prepared.get(text) or new[text]

        pooled = self._pooled.is_set()
        wire.enter_pipeline_mode()
        for text, values, receiver in statements:
            if pooled:
                wire.send_query_params(text.encode(), values)
            else:
                wire.send_query_prepared(name_of(text), values)
            expected.append((None, receiver))
        if prepare and not pooled:
            name_of(prepare)
        wire.pipeline_sync()
        self._driver.wait(generators.send(wire))
        results = []
        for prepares, receiver in expected:
            results.append((result := self._next(), receiver))
            if prepares and result.status == ExecStatus.COMMAND_OK:
                self._prepared[prepares] = new[prepares]
        self._next()  # The server's word that it has come to the end.
        wire.exit_pipeline_mode()
        return results

    def _next(self) -> PGresult:
        results: list[PGresult] = self._driver.wait(generators.fetch_many(self._driver.pgconn))
        if not results or self._driver.closed:
            raise OperationalError(f"the connection is lost: {self._driver.info.error_message}")
        return results[0]
