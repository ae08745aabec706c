"""One module for each agent framework. Each imports its framework only when it is imported."""

from signoff.adapters._results import Result, StreamEvent

__all__ = ["Result", "StreamEvent"]
