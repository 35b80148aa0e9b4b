"""An entrant's tools: the real referee and launcher, on their own machine, with no tournament or store."""
