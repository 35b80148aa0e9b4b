"""Playing launched bots' matches on a Ray cluster. Only `driver`, which is a process of its own, imports Ray.

On the runner:  tournament_workers → pool (a server's workers) → link → driver
On a node:      worker (one core) → a session for each tournament → the usual `MatchHost`
"""
