"""Trying a bot against the protocol, point by point."""
