"""The customer whom the visitor plays. Each chat begins with new orders, so refunds can repeat."""

from typing import Any

from signoff._demo.chat.wording import GOODS
from signoff._demo.shop import Shop

NAME = "sample-customer"
_EMAIL = f"{NAME}@customers.example"


class Customer:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop

    def buy(self) -> None:
        for item, price in GOODS.items():
            self._shop.sell(item, price, _EMAIL)

    def orders(self) -> list[dict[str, Any]]:
        """The customer's latest orders, with their items, prices and earlier refunds."""
        return self._shop.orders_of(_EMAIL)[-len(GOODS) :]

    def chat(self) -> str:
        """The id of the conversation about those orders."""
        return f"chat-{self.orders()[0]['id']}"
