"""The refund as a web application and as a Celery task. It uses the store before any fork."""

import os
import threading
from pathlib import Path

from signoff import Signoff

from support.bank import ending
from support.queues import celery_in

so = Signoff(os.environ["BANK_URL"])
folder = Path(os.environ["BANK_FOLDER"])


@so.tool(review="args.amount > 100")
def refund(amount: int) -> str:
    with (folder / "ledger").open("a") as ledger:
        print(amount, file=ledger)
    return f"refunded {amount}"


def ticket(amount):
    with so.run(f"job-{amount}"):
        return refund(amount)


def web(request, respond):
    answer = ending(lambda: ticket(int(request["PATH_INFO"][1:])))
    respond("200 OK", [])
    return [answer.encode()]


celery = celery_in(folder)
celery.task(ticket, name="ticket")


def keep_busy():
    while True:
        with so.run():
            threading.Event().wait(0.01)


threading.Thread(target=keep_busy, daemon=True).start()
