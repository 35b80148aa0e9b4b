"""Reading a file of results as people and spreadsheets really save it. `docs/ratings.md` says what is accepted."""

from hustings_tournament.results.mistakes import ResultsFileError
from hustings_tournament.results.reader import ResultsFile, read_results

__all__ = ["ResultsFile", "ResultsFileError", "read_results"]
