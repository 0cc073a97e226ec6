"""Leakage assessment from simulated traces. docs/leakage.md has the method."""
