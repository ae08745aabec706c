"""Runs and their calls: the gate, leases, holds, steering and rewinds."""
