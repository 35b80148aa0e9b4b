"""An event's pages: served by a process of their own, or written as a static site. `docs/pages.md` is the guide.

    store and ratings → ScoreboardReader → Scoreboard ┐
    runner            → SnapshotTracker  → Presence   ┴ Snapshot → pages → routes, or export
    runner            → SnapshotTracker  → Channels, for live matches

A `Scoreboard` has only the results that are public, and every page is made from one, so `hold` is kept in one place.
"""
