"""Who may use a server, and how they find it."""
