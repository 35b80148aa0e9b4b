"""A process that makes reels, of which a static site has one for each match."""

from hustings import Replay
from hustings.errors import ReplayError
from hustings_service.launch.child import Parent, work_in_background
from hustings_service.web.viewer import packed, reel


def main() -> None:
    """Answer each replay's JSON and its bots' names with a packed reel, or with why it cannot be shown."""
    parent = Parent()
    work_in_background()
    while True:
        text, names = parent.receive()
        try:
            parent.send(packed(reel(Replay.from_json(text), names)))
        except ReplayError as error:
            parent.send(str(error))


if __name__ == "__main__":
    main()
