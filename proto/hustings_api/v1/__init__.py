"""Version 1 of the protocol. The build generates a module from each `.proto` file here."""
