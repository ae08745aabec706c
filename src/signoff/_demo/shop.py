"""The shop: orders in a SQLite file of its own, and the tools that act on them."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from signoff import Signoff

_TABLES = """
CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, item TEXT, price REAL, email TEXT);
CREATE TABLE IF NOT EXISTS refunds (order_id TEXT, amount REAL, reason TEXT, method TEXT);
CREATE TABLE IF NOT EXISTS mails (order_id TEXT, recipient TEXT);
"""
_ORDERS = """
SELECT *, (SELECT total(amount) FROM refunds WHERE order_id = id) AS refunded FROM orders
"""
OrderId = Annotated[str, Field(title="Order")]


class Shop:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._selling = threading.Lock()
        with closing(sqlite3.connect(file)) as database:
            database.executescript(_TABLES)

    def sell(self, item: str, price: float, email: str | None = None) -> str:
        """Returns the order's id. With no `email`, the customer is a new one."""
        with self._selling:
            number = 1001 + self._execute("SELECT count(*) AS sold FROM orders")[0]["sold"]
            order = f"A{number}", item, price, email or f"customer{number}@customers.example"
            self._execute("INSERT INTO orders VALUES (?, ?, ?, ?)", *order)
        return order[0]

    def orders_of(self, email: str) -> list[dict[str, Any]]:
        return self._execute(f"{_ORDERS} WHERE email = ? ORDER BY rowid", email)

    def order(self, id: str) -> dict[str, Any]:
        if not (found := self._execute(f"{_ORDERS} WHERE id = ?", id)):
            raise LookupError(f"There is no order {id}.")
        return found[0]

    def tools(self, so: Signoff) -> list[Callable[..., Any]]:
        @so.tool(idempotent=True, title="Look up an order")
        def look_up_order(order_id: OrderId) -> dict[str, Any]:
            """Find an order's item, price, customer and earlier refunds."""
            return self.order(order_id)

        @so.tool(title="Refund an order", preview=self._impact)
        def refund_order(
            order_id: OrderId,
            amount: Annotated[float, Field(gt=0, description="In US dollars.")],
            reason: Literal["damaged", "late", "unwanted"],
            method: Literal["card", "store credit"] = "card",
        ) -> str:
            """Pay a customer back, in whole or in part."""
            self.order(order_id)
            self._execute(
                "INSERT INTO refunds VALUES (?, ?, ?, ?)", order_id, amount, reason, method
            )
            return f"Refunded ${amount:,.2f} by {method}."

        @so.tool(title="Send an invoice")
        def send_invoice(order_id: OrderId, to: Annotated[str, Field(title="To")]) -> str:
            """Mail an order's invoice. The demo only notes it down."""
            self.order(order_id)
            self._execute("INSERT INTO mails VALUES (?, ?)", order_id, to)
            return f"Sent the invoice to {to}."

        return [look_up_order, refund_order, send_invoice]

    def _impact(self, args: dict[str, Any]) -> str:
        order = self.order(args["order_id"])
        return (
            f"Pays ${args['amount']:,.2f} to {order['email']}. The {order['item']} cost "
            f"${order['price']:,.2f}, and ${order['refunded']:,.2f} has been refunded so far."
        )

    def _execute(self, statement: str, *values: Any) -> list[dict[str, Any]]:
        with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(statement, values)]
