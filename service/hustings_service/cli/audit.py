"""`hustings audit`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hustings_service.cli.exits import FAILED, fail

if TYPE_CHECKING:
    from hustings_tournament.audit import Check

_HASH = re.compile(r"(?:([1-9][0-9]{0,8})=)?([0-9a-f]{64})")


def audit(
    folder: Annotated[Path, typer.Argument(help="What hustings export wrote.", metavar="DIR")],
    hashes: Annotated[
        list[str] | None,
        typer.Option(
            "--hash", metavar="[PERIOD=]HASH", help="The hash that was published before play; one for each period."
        ),
    ] = None,
) -> None:
    """Check an export, with no server or store.

    That is its secrets, deals, replays, results, rulings and table. It exits with 1 if a check fails.

    Example: hustings audit results
    """
    published = _published(hashes or [])
    from hustings_tournament import audit as auditing

    try:
        checks = auditing.audit(folder, published)
    except auditing.NoExportError as error:
        fail(error)
    for check in checks:
        print(*_lines(check), sep="\n")
    if any(check.failures for check in checks):
        raise typer.Exit(FAILED)


def _published(texts: list[str]) -> dict[int, str]:
    from hustings.errors import quote

    found: dict[int, str] = {}
    for text in texts:
        parts = _HASH.fullmatch(text.strip().lower())
        if parts is None:
            fail(f"--hash must be 64 hexadecimal digits, after 2= for a ladder's second period, not {quote(text)}")
        period = int(parts[1] or 1)
        if found.setdefault(period, parts[2]) != parts[2]:
            fail(f"--hash is given twice for period {period}; write a later period's like {period + 1}=HASH")
    return found


def _lines(check: "Check") -> Iterator[str]:
    from hustings_tournament.names import shown

    if not check.failures:
        yield f"ok      {check.name:<9} {check.passed}" + (check.unchecked and f"; not checked: {check.unchecked}")
    else:
        more = f", of which the first {len(check.examples)} are" if check.failures > len(check.examples) else ""
        yield f"FAILED  {check.name:<9} {check.failures:,} wrong{more}:"
    for line in check.examples + check.listed:
        # An export is a stranger's file, and must not be able to move the cursor.
        yield " " * 10 + shown(line)
