"""Real gunicorn and Celery, whose parents have the store in use when they fork."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

from signoff import Paused

from support.gate import raised, statuses
from support.queues import celery_in


@pytest.fixture
def start(bank, tmp_path):
    started = []

    def run(*command, **options):
        paths = [str(Path(__file__).parents[1]), *sys.path]
        env = os.environ | {
            "BANK_URL": bank.url,
            "BANK_FOLDER": str(tmp_path),
            "HOME": str(tmp_path),
            "PYTHONPATH": os.pathsep.join(paths),
        }
        command = [sys.executable, "-m", *command]
        started.append(subprocess.Popen(command, env=env, cwd=tmp_path, **options))

    yield run
    for process in started:
        process.terminate()
        process.wait()


def test_gunicorn_with_preload(so, bank, start):
    with socket.create_server(("127.0.0.1", 0)) as door:
        # Workers are replaced often, so that there are many forks.
        options = f"--preload --workers 3 --max-requests 4 --bind fd://{door.fileno()}".split()
        start("gunicorn", *options, "support.served_bank:web", pass_fds=[door.fileno()])

        def ask(amount):
            with urlopen(f"http://127.0.0.1:{door.getsockname()[1]}/{amount}") as reply:
                return reply.read().decode()

        with ThreadPoolExecutor(3) as clients:
            for _ in range(2):
                assert list(clients.map(ask, range(15))) == [f"refunded {n}" for n in range(15)]
        assert ask(500) == "paused: review"
        so.reviews.approve(so.reviews.list()[0].id, by="ana")
        assert ask(500) == ask(500) == "refunded 500"

    assert sorted(bank.paid) == [*range(15), 500]
    assert statuses(so, "job-500") == ["finished", "done"]


def test_celerys_prefork_pool(so, bank, start, tmp_path):
    with celery_in(tmp_path) as celery:

        def ask(amount):
            return celery.send_task("ticket", [amount]).get(60, interval=0.05)

        first = celery.send_task("ticket", [5])
        assert first.state == "PENDING"  # Both databases are made before the worker looks.
        options = [
            "--pool",
            "prefork",
            "--concurrency",
            "2",
            "--without-mingle",
            "--without-gossip",
        ]
        start("celery", "--app", "support.served_bank:celery", "worker", *options)
        assert first.get(60, interval=0.05) == "refunded 5"

        paused = raised(Paused, ask, 500)
        [review] = so.reviews.list()
        assert (paused.reason, paused.run_id) == ("review", "job-500")
        assert f"paused for a review ({review.id})" in str(paused)

        so.reviews.approve(review.id, by="ana")
        assert ask(500) == ask(500) == "refunded 500"

    assert bank.paid == [5, 500]
