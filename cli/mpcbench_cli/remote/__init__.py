"""Dealings with the service that several subcommands share, or that take many requests."""
