"""Stores other people's figures, apart from everything that we measured."""
