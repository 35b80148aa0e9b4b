"""A stored tournament's table, and the process in which a server has its ratings fitted."""
