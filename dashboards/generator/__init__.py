"""Writes the Grafana dashboards and alert rules."""
