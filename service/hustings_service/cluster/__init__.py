"""Playing launched bots' matches on a Ray cluster. Only `driver`, which is a process of its own, imports Ray.

On the runner:  outpost (a tournament) → pool (a server's workers) → link → driver
On a node:      worker (one core) → annex (a tournament) → the usual launcher and referee
"""
