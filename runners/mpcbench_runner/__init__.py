"""Builds, checks and measures engines, on this machine or on a board."""
