"""The starters, each made by `hustings new` and built once for the whole session."""

import functools
import shutil
import subprocess
from pathlib import Path

from hustings_bots.starters import find_language
from hustings_service.launch.environment import bot_variables, proxy_variables
from hustings_tournament.spec import read_bot_file
from tests.service.command import hustings

PROBES = Path(__file__).parent / "probes"
BUILD_SECONDS = 900


def run_in(folder, command):
    """Run a build or a linter with no more variables than Hustings gives to a build."""
    variables = bot_variables((), None) | proxy_variables()
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


class Workshop:
    def __init__(self, home):
        self.home = home
        self.built = functools.cache(self._build)

    def probe(self, language):
        """The same plumbing round a strategy from `probes/`, in a folder that was built elsewhere and moved."""
        self.built(language)
        return self.home / "probes" / language

    def new(self, language):
        folder = self.home / "it's a bot" / language
        assert hustings("new", language, folder).returncode == 0
        return folder

    def _build(self, language):
        folder = self.new(language)
        if build := read_bot_file(folder).build:
            # The probe goes first, so that all but the strategy is compiled only once.
            strategy = folder / find_language(language).strategy
            original = strategy.read_bytes()
            strategy.write_bytes((PROBES / strategy.name).read_bytes())
            run_in(folder, build)
            halfway = shutil.ignore_patterns("deps", "incremental", "build-script-*", "build_script_*", "CMakeFiles")
            shutil.copytree(folder, self.home / "probes" / language, ignore=halfway)
            strategy.write_bytes(original)
            run_in(folder, build)
        return folder
