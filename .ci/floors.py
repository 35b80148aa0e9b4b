"""Prints the lowest version of each dependency that pyproject.toml allows, as constraints for pip."""

import re
import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
build, project = settings["build-system"], settings["project"]
for group in (build["requires"], project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        floor = re.match(r"([\w-]+)(?:\[\w+\])?[>=]=([\d.]+)", requirement)
        print(f"{floor[1]}=={floor[2]}" if floor else sys.exit(f"{requirement} has no lowest version"))
