"""Where bots connect: tokens, streams, the seats that they play, and the lobby that brings a table together."""
