"""Running a tournament: which match next, where it is played, and keeping its result."""
