import pytest

from hustings_bots.starters import find_language
from tests.starters.workshop import Workshop


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("starters"))


@pytest.fixture
def starter(workshop, tool):
    """Gives the folder of a language's starter, built."""

    def find(language):
        for program in find_language(language).programs:
            tool(program)
        return workshop.built(language)

    return find


@pytest.fixture
def probe(workshop, starter):
    """Gives the folder of a language's probe, built."""
    return lambda language: starter(language) and workshop.probe(language)
