"""Checking an export with nothing but its files and the game's rules. `docs/export.md` says what that proves."""

from hustings_tournament.audit.findings import Check
from hustings_tournament.audit.folder import NoExportError
from hustings_tournament.audit.procedure import audit

__all__ = ["Check", "NoExportError", "audit"]
