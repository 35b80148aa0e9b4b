"""Measurements, each run from the root of a checkout."""
