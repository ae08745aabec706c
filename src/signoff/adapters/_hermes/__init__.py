"""The parts of `signoff.adapters.hermes`."""
