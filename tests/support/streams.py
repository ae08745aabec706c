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


def take_turn(agent, how, prompt=None, **options):
    """The run as `start`, `astart`, `stream` or `astream` leaves it. With no prompt, resume it."""
    if how.endswith("stream"):
        return read(agent, how, prompt, **options)[-1].result
    if prompt is None:
        return agent.resume(**options) if how == "start" else asyncio.run(agent.aresume(**options))
    start = getattr(agent, how)
    return start(prompt, **options) if how == "start" else asyncio.run(start(prompt, **options))
