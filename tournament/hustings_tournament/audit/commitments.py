"""The check of each secret against the hash that was published before play."""

from collections.abc import Mapping

from hustings.errors import quote
from hustings.phrases import counted
from hustings_tournament.audit.findings import Check
from hustings_tournament.export.layout import Manifest
from hustings_tournament.secret import Secret


def check_secrets(manifest: Manifest, published: Mapping[int, str], check: Check) -> dict[int, Secret]:
    """Returns the secrets that the export gives, by period, true or not."""
    hashes = {period.number: period.hash for period in manifest.periods}
    if not hashes or [period.number for period in manifest.periods] != list(range(1, len(hashes) + 1)):
        check.fail("the periods are not numbered 1, 2, 3 and so on")
    for number, known in published.items():
        if number not in hashes:
            check.fail(f"period {number}: its hash was published, but the export does not have it")
        elif hashes[number] != known:
            check.fail(f"period {number}: the export's hash is not the one that was published")

    secrets = {}
    for period in manifest.periods:
        if period.secret is None:
            if manifest.has_ended:
                check.fail(f"period {period.number}: the tournament has ended, but the secret is not given")
            continue
        try:
            secrets[period.number] = Secret.from_hex(period.secret)
        except ValueError:
            check.fail(f"period {period.number}: {quote(period.secret)} is not a secret")
        else:
            if secrets[period.number].commitment != period.hash:
                check.fail(f"period {period.number}: the secret does not have the hash that is given for it")
    seed = manifest.tournament.seed
    if seed is not None and 1 in secrets and secrets[1] != Secret.from_seed(seed):
        check.fail("period 1: the secret is not that of the tournament's seed")

    check.passed = f"{counted(len(secrets), 'secret')} against the {'published' if published else 'exported'} hash"
    doubts = []
    if hidden := len(hashes) - len(secrets):
        doubts.append(f"{counted(hidden, 'secret')} not yet revealed")
    if unconfirmed := len(hashes.keys() - published.keys()):
        doubts.append(f"{counted(unconfirmed, 'hash')} known only from the export (give --hash)")
    check.unchecked = ", and ".join(doubts)
    return secrets
