"""The service: a referee, the arena that bots connect to, and all that runs a tournament round them."""
