"""What a seed leads to in a batch of each built-in game. Run as a module, it prints that as JSON."""

import hashlib
import json

import hustings
from hustings.learning import BatchEnv


def traces():
    found = {}
    for name, players in (("london", 4), ("election", 6)):
        env, digest = BatchEnv(hustings.load(name, players), 1, opponents="random"), hashlib.sha256()
        step = env.reset(0)
        while not step.dones[0]:
            legal = step.masks[0].nonzero()[0]
            step = env.step([legal[digest.digest()[0] % len(legal)]])
            digest.update(b"".join(array.tobytes() for array in step))
        found[name] = [digest.hexdigest(), env.deal(0)]
    return found


if __name__ == "__main__":
    print(json.dumps({"compiled": hustings.compiled, "traces": traces()}))
