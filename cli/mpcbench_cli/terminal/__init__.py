"""Turns documents into tables and lines. All of it prints through `output`."""
