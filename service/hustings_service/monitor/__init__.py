"""Watching the service: logs, metrics, readiness, and the matches in play."""
