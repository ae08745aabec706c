"""The parts of `signoff.adapters.crewai`."""
