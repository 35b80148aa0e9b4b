"""Names in files that a spreadsheet may open, where some first characters would begin a formula."""

# The apostrophe is among them so that every name reads back as it was.
_ESCAPED = ("=", "+", "-", "@", "'")


def as_text(name: str) -> str:
    """The cell to write for a name, which a spreadsheet takes for text."""
    return f"'{name}" if name.startswith(_ESCAPED) else name


def from_text(cell: str) -> str:
    """The name that `as_text` wrote. An apostrophe that it would not have added is part of the name."""
    return cell[1:] if cell.startswith("'") and cell.startswith(_ESCAPED, 1) else cell
