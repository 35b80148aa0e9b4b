"""An event's pages: served by a process of their own, or written as a static site. `docs/pages.md` is the guide.

    store  → ScoreboardReader → Scoreboard ┐
    runner → Tracker          → Presence   ┴ Snapshot → pages → routes, or export
    runner → Tracker          → Channels, for live matches

A `Scoreboard` has only the results that are public, and every page is made from one, so `hold` is kept in one place.
"""
