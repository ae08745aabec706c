"""Which calls outdate an answer that the model gave in the same reply."""

from typing import Any

from signoff.adapters._calls import Outcome


def is_overruled(outcome: Outcome[Any]) -> bool:
    """The gate or a person stopped, changed or answered it. A tool's own failure does not count."""
    call = outcome.call
    return not call or bool(call.edited or call.by) or call.status not in ("done", "failed")
