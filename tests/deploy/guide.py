"""The commands in the organiser's guide, and a shell to run them in."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.service.rig import short_edition, write_toml
from tests.service.test_docs import text_of

PAGE = "docs/deploying.md"


def under(heading, language="sh"):
    """The blocks between a heading and the next."""
    section = re.search(rf"(?ms)^#+ {heading}\n(.*?)^#+ ", text_of(PAGE))[1]
    return re.findall(rf"(?s)```{language}\n(.*?)```", section)


def variables(**more):
    """Those of a shell that has this `hustings`, and no settings for it."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HUSTINGS_", "PG", "COMPOSE_"))}
    return kept | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"} | more


def shell(script, folder, **more):
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=variables(**more), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def write_ladder(folder):
    """The guide's, with short matches and a clock that a busy machine can keep."""
    write_toml(folder / "short.toml", short_edition())
    (ladder,) = under("On a laptop", "toml")
    (folder / "ladder.toml").write_text(f'edition = "short.toml"\nclock = {{ move = "20s" }}\n{ladder}')
