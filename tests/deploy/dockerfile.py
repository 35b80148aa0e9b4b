"""What the Dockerfile says."""

import json
import re
import shlex

from tests.service.test_docs import text_of


def stages():
    """Each stage's instructions, as pairs of the keyword and the rest."""
    lines = re.sub(r"(?m)^#.*", "", text_of("deploy/Dockerfile")).replace("\\\n", "").splitlines()
    found = []
    for keyword, rest in (line.split(maxsplit=1) for line in lines if line):
        if keyword == "FROM":
            found.append([])
        found[-1].append((keyword, rest))
    return found


LAST = dict(stages()[-1])
ENTRYPOINT, COMMAND = json.loads(LAST["ENTRYPOINT"]), json.loads(LAST["CMD"])
VARIABLES = dict(word.split("=", 1) for word in shlex.split(LAST["ENV"]))
