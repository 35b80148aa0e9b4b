"""What an audit finds."""

from dataclasses import dataclass, field

MOST_SHOWN = 5


@dataclass(slots=True)
class Check:
    """One thing that must hold throughout an export."""

    name: str
    passed: str = ""
    """What has been shown, if nothing failed."""
    unchecked: str = ""
    """What could not be, and why."""
    failures: int = 0
    examples: list[str] = field(default_factory=list)
    """The first few failures."""
    listed: list[str] = field(default_factory=list)
    """What a reader should see for themselves, whether or not it passes."""

    def fail(self, what: str, match: int | None = None) -> None:
        """Counts a failure."""
        self.failures += 1
        if len(self.examples) < MOST_SHOWN:
            self.examples.append(what if match is None else f"match {match}: {what}")


@dataclass(frozen=True, slots=True)
class Checks:
    """All of an audit's checks, in the order in which they are reported."""

    secrets: Check = field(default_factory=lambda: Check("secrets"))
    deals: Check = field(default_factory=lambda: Check("deals"))
    referee: Check = field(default_factory=lambda: Check("referee"))
    replays: Check = field(default_factory=lambda: Check("replays"))
    results: Check = field(default_factory=lambda: Check("results"))
    schedule: Check = field(default_factory=lambda: Check("schedule"))
    rulings: Check = field(default_factory=lambda: Check("rulings"))
    table: Check = field(default_factory=lambda: Check("table"))
    files: Check = field(default_factory=lambda: Check("files"))
