"""The documents of the HTTP interface, shared by the server, its agents and its clients."""

API_PREFIX = "/api/v1"
