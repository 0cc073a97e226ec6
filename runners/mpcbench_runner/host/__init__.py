"""Checks and measures engines on the machine itself."""
