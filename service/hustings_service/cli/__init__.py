"""The `hustings` command. Each subcommand imports what it needs when it runs, so that `--help` appears at once."""

from hustings_service.cli.app import main

__all__ = ["main"]
