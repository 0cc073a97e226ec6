"""The service: routes, queue and storage."""
