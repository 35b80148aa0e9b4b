"""Trained networks: their files, and how they play. Playing needs only numpy; `hustings.training` makes them."""

from hustings.networks.network import Network

__all__ = ["Network"]
