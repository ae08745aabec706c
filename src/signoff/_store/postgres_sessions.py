"""What PostgreSQL knows of other processes: which are there, and which have stalled with a lock.

The server ends a transaction whose client is silent between round trips. It has no timer for a
client that stalls within one, so a process that is kept waiting ends that transaction itself.
"""

from typing import Any

from sqlalchemy import Connection, text

from signoff._core.holders import this_process

# Without the probes, the server would take a machine that has vanished to be there for two hours.
_REGISTER = (
    "SELECT pg_backend_pid(), pg_advisory_lock_shared(%s), "
    "set_config('tcp_keepalives_idle', '15', false), "
    "set_config('tcp_keepalives_interval', '5', false), "
    "set_config('tcp_keepalives_count', '3', false)"
)
_CONNECTED = text(
    "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 "
    "AND (classid::bigint << 32) | objid::bigint = :mark)"
)
_END_STALLED = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid() "
    "AND wait_event_type = 'Client' AND clock_timestamp() - state_change > "
    "substring(application_name FROM ' signoff ([0-9]+ms)$')::interval"
)


def timers(patience: float, silence: float) -> str:
    """SQL that sets a transaction's time limits, and shows `silence` to `end_stalled`.

    They are set for the transaction alone, so that they hold behind a pooler and leak to nobody.
    """
    wait, quiet = f"{max(patience * 1000, 1):.0f}ms", f"{silence * 1000:.0f}ms"
    return (
        f"SELECT set_config('lock_timeout', '{wait}', true), "
        f"set_config('idle_in_transaction_session_timeout', '{quiet}', true), "
        "set_config('application_name', "
        f"left(current_setting('application_name'), 40) || ' signoff {quiet}', true)"
    )


def register(driver: Any) -> int:
    """Mark a new connection as this process's while it lasts. Returns the server's process id."""
    pid: int = driver.execute(_REGISTER, [this_process().mark]).fetchone()[0]
    driver.commit()
    return pid


def is_connected(connection: Connection, mark: int) -> bool:
    postgres = connection.dialect.name == "postgresql"
    return postgres and bool(connection.scalar(_CONNECTED, {"mark": mark}))


def end_stalled(connection: Connection) -> None:
    """End the session of any Signoff transaction that has been silent past its own limit."""
    connection.execute(_END_STALLED)
