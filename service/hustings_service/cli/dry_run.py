"""`hustings run --dry-run`."""

import json

from hustings_service.cli.exits import FAILED, fail
from hustings_service.errors import SetupError
from hustings_service.launch.cores import count_cores
from hustings_service.launch.preview import preview_submissions
from hustings_tournament.formats import estimate
from hustings_tournament.tournament import Tournament


def show_plan(tournament: Tournament, *, as_json: bool, has_cluster: bool) -> None:
    """Print who `folders` enters, and the size of the tournament if they all build."""
    try:
        preview = preview_submissions(tournament)
    except SetupError as error:
        fail(error, FAILED)
    cores = tournament.cores or count_cores()
    figures = estimate(tournament, cores if has_cluster else min(cores, count_cores()))
    if as_json:
        print(json.dumps(figures.to_dict() | (preview.to_dict() if tournament.folders else {})))
    else:
        print(f"{preview}{figures}")
