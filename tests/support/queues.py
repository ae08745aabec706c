"""Celery with its messages and results in files, so that it needs no server."""

from celery import Celery


def celery_in(folder):
    for name in ("messages", "results"):
        (folder / name).mkdir(exist_ok=True)
    made = Celery(
        broker=f"sqla+sqlite:///{folder}/messages/queue.db",
        backend=f"db+sqlite:///{folder}/results/results.db",
        set_as_current=False,
    )
    made.conf.database_create_tables_at_setup = True
    return made
