"""The bits of grammar that every game needs in order to tell a match."""

from collections.abc import Iterable


def counted(number: int, thing: str) -> str:
    """Return `1 loan`, `2 loans` or `1,200 matches`."""
    return f"{number:,} {thing}{'' if number == 1 else 'es' if thing.endswith(('ch', 'sh')) else 's'}"


def joined(phrases: Iterable[str]) -> str:
    """Return `a, b and c`."""
    items = list(phrases)
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
