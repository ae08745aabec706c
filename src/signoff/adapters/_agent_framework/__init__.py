"""The parts of the adapter for Microsoft Agent Framework."""
