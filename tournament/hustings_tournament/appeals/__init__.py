"""Hearing an appeal: telling a match from its record, and ruling on it. `docs/appeals.md` is the guide.

`appeals.explanation` is pure. `appeals.decisions` works on a store.
"""
