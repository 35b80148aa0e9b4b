"""A first bot in each language. The folders beside this file are what `hustings new` copies."""

from hustings_bots.starters.languages import LANGUAGES, Language, StarterError, find_language
from hustings_bots.starters.writing import write_starter

__all__ = ["LANGUAGES", "Language", "StarterError", "find_language", "write_starter"]
