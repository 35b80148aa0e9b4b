"""An event's pages: served by a process of their own, or written as a static site. `docs/pages.md` is the guide.

    store → Follower → Board → pages → routes, or export
    runner → Newsroom → Presence, and live Channels

A `Board` has only the results that are public, and every page is made from one, so `hold` is kept in one place.
"""
