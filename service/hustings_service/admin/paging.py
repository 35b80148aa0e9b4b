"""How a list is asked for a page at a time."""

from grpc import StatusCode

from hustings_service.arena.arena import RefusedError

USUAL_PAGE = 100
LARGEST_PAGE = 1000


def read_page(token: str, size: int) -> tuple[int, int]:
    """Return the number that the page comes after, and how many entries it may have."""
    if size > LARGEST_PAGE:
        raise RefusedError(StatusCode.INVALID_ARGUMENT, f"page_size must be at most {LARGEST_PAGE:,}, not {size:,}")
    if token and not (token.isascii() and token.isdigit() and len(token) < 10):
        raise RefusedError(StatusCode.INVALID_ARGUMENT, "page_token must be the next_page_token of the page before")
    return int(token or 0), size or USUAL_PAGE
