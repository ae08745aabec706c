"""A small agent, and ways to read its streams."""

import asyncio


class Shop:
    """A refund of more than 100 needs an approval."""

    def __init__(self, so, model, during=lambda: None, **options):
        self.paid = []

        @so.tool(review="args.amount > 100")
        def refund(order_id: str, amount: int) -> str:
            """Refund an order."""
            during()
            self.paid.append(amount)
            return f"refunded {amount}"

        self.agent = so.agent("shop", model=model, tools=[refund], **options)


def read(agent, how, *args, **options):
    """All the events of `stream` or `astream`."""
    if how == "stream":
        return list(agent.stream(*args, **options))

    async def collect():
        return [event async for event in agent.astream(*args, **options)]

    return asyncio.run(collect())


def text_of(events):
    return "".join(event.text for event in events if event.type == "text")
