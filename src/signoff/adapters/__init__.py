"""One module for each agent framework. Each imports its framework only when it is imported."""

from signoff._core.streams import StreamEvent
from signoff.adapters._results import Result

__all__ = ["Result", "StreamEvent"]
