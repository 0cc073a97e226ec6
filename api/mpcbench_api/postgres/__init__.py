"""The database: where it runs, connections to it, its tables and the reporting role."""
