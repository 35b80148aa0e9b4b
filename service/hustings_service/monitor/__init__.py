"""Watching the service: logs, metrics and live ratings."""
