"""Backups of the whole database, as archives of pg_dump."""
