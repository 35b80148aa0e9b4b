"""The time of every command and public call, on a small input and a large one, to find the slow corners."""
