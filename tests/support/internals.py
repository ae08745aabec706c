"""What tests need of Signoff that its public API does not offer.

Tests call these rather than import private names, so a change inside Signoff is followed here once.
Each function imports what it needs, which keeps child processes quick to start.
"""

import functools
import pkgutil
from contextlib import contextmanager

from support import recording_instances

_SETTINGS = {
    "audit lines in a page": "signoff._audit.trail._LINES_PER_PAGE",
    "groups in the statistics": "signoff._insight.stats._MOST_GROUPS",
    "records in a page over HTTP": "signoff._backends.http.MAX_PAGE_SIZE",
    "reviews in a page": "signoff._reviews.queues.PAGE",
    "runs in a page": "signoff._history.run_detail.PAGE",
    "seconds between messages to Slack": "signoff._channels.vendors.slack.channel.Slack.gap",
    "seconds between pings of a socket": "signoff._channels.transport.websocket.PING_EVERY",
    "seconds between pings of WeCom's bot": "signoff._channels.vendors.wecom.ai_bot.HEARTBEAT",
    "seconds between a channel's polls": "signoff._channels.threads.TICK",
    "seconds between reads of all watched runs": "signoff._store.watcher._READ_ALL_EVERY",
    "seconds between a worker's polls": "signoff._worker.sweep._POLLING_INTERVAL",
    "seconds between a worker's sweeps": "signoff._worker.sweep._INTERVAL",
    "seconds of retries over HTTP": "signoff._backends.http.PATIENCE",
    "steps in a page": "signoff._history.run_detail._STEPS",
    "the address of Google": "signoff._server.settings.GOOGLE",
    "the lease on a channel": "signoff._channels.threads.LEASE",
}


def override(monkeypatch, setting, value):
    """Change a fixed value for one test, as a rule to reach a limit with little data."""
    monkeypatch.setattr(_SETTINGS[setting], value)


def value_of(setting):
    return pkgutil.resolve_name(_SETTINGS[setting])


def channel_keys():
    """The keys that each type of channel takes in the settings file."""
    from signoff._channels import vendors

    return {name: list(vendors.load(name).model_fields) for name in vendors.TYPES}


def use_cheap_password_hashes(monkeypatch):
    from argon2 import PasswordHasher

    hasher = PasswordHasher(1, 8, 1)
    monkeypatch.setattr("signoff._server.signin._hasher", hasher)
    monkeypatch.setattr("signoff._server.signin._dummy_hash", lambda: hasher.hash(""))


def store(so):
    """Has `read` and `write`, which take a function of a transaction."""
    return so._backend.store


def begin_run(tx, id, **options):
    from signoff._core.calls import RunOptions
    from signoff._runs import runs

    runs.begin(tx, RunOptions(id=id, **options))


def store_url(so):
    return so._backend.url


def worker(so, **options):
    """What `signoff worker` runs, with `run()` and `in_background()`."""
    from signoff._worker import Worker

    return Worker(so, **options)


def sweep_only_at_start(monkeypatch):
    """Have workers get their later work only from the job queue, or from SQLite's watcher."""
    override(monkeypatch, "seconds between a worker's polls", 1e6)
    override(monkeypatch, "seconds between a worker's sweeps", 1e6)


def has_worker(so, agent):
    from signoff._store import workers

    return so._backend.peek(workers.is_served, agent)


def queue_name(agent):
    """The agent's queue among procrastinate's jobs."""
    from signoff._store import jobs

    return jobs.queue_name(agent)


def enforce_retention(so):
    """Erase what is past its retention, as a worker does each hour. Returns how many runs."""
    from signoff._audit import erasure

    return erasure.enforce_retention(so._backend)


def ask_a_dead_worker(so, agent, review, question):
    """Leave a question for a worker that is registered, and will never answer."""
    so._backend.register_worker("dead", [agent], so._executor.heartbeat.length)
    so._backend.ask_agent(review.id, question, operator())


def due_tasks(so, agents):
    """What a worker for these agents would be given to do."""
    return so._backend.due_tasks(agents, 100)


def conversation(so, id, agent):
    """What a chat would show of a conversation."""
    return so._backend.read_conversation(id, agent)


def is_a_chore_of_workers(name):
    from signoff._worker.chores import CHORES

    return name in [chore.__name__ for chore, _ in CHORES]


def stored_formats():
    from signoff._store.migrate import FORMATS

    return FORMATS


def stored_events(sql, run):
    """A run's events, each with `seal` and `blanked`, for a test that forges an audit trail."""
    from signoff._core.chain import Link

    columns = ", ".join(Link.__annotations__)
    rows = sql(f"SELECT {columns} FROM signoff_events WHERE run_id = '{run}' ORDER BY number")
    return [Link(*row) for row in rows]


def server(so, settings, port):
    """What `signoff serve` runs, to be entered with `with`. `settings` are a file's keys."""
    from signoff._server.serving import Server
    from signoff._server.settings import Settings

    return Server(so._backend, Settings.model_validate(settings), port=port)


def switch_store(server, so):
    """Have a running server serve another store."""
    server.site.service = so._backend


def load_settings(path):
    from signoff._server import settings

    return settings.load(path)


def page_routes():
    """Every route of the inbox, as in "GET /runs"."""
    from signoff._server.inbox import pages

    routes = [route for router in pages.routers() for route in router.routes]
    return {f"{method} {route.path}" for route in routes for method in route.methods}


@functools.cache
def operator():
    from signoff._core.reviewing import Actor

    return Actor("operator")


def add_user(so, name, **details):
    """Quicker than `signoff users add`, which opens the store again."""
    so._backend.add_user(name, operator(), **details)


def create_token(so, **holder):
    """Quicker than `signoff tokens create`, which opens the store again."""
    return so._backend.create_token(operator(), **holder).secret


def set_password(so, name, password):
    """Set a password with no invitation, and whether or not the server allows passwords."""
    from signoff._accounts import sessions
    from signoff._server.signin import hash_password

    so._backend.write(sessions.set_password, name, hash_password(password), operator())


@contextmanager
def stopping_heartbeats():
    """At the end, stop renewing the claims that were made inside and never completed.

    Signoff renews such a claim for as long as its process lives, even after `close()`.
    """
    from signoff._executor.heartbeat import Heartbeat

    with recording_instances(Heartbeat) as heartbeats:
        yield
    for heartbeat in heartbeats:
        heartbeat._held.clear()
        heartbeat._unreleased.clear()


def reserve_run(so, id):
    """What a worker does just before it resumes a run."""
    return so._backend.reserve_run(id, so._executor.heartbeat.length)
