"""Starting bots on this machine, confining them, keeping their output, and making sure that they end."""
