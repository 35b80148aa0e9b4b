"""The data that the viewer draws a match from. The browser holds no rules, so all of it comes from the engine.

To show a replay, serve or write `packed(box(game))` and `packed(reel(replay, names))`, and a page that points at them:

    render("replay.html", root="../", title="Match 12", box="../boxes/NAME.json.gz", reel="12.json.gz")

`packed` is gzip, which the viewer undoes itself, so a host needs no settings; plain JSON does too. A page of your own
extends `replay.html`, or links `static/viewer/viewer.css` and gives the viewer its frames as they come:

    import { openViewer } from "./viewer/viewer.js";
    const viewer = await openViewer(element, box, { live: true });
    viewer.add({ from: 0, frames });             // each from one `Camera(game)`, which is a spectator's
    viewer.add({ from: 57, frames: more });      // frames that it already has are skipped
    viewer.add({ names, result });               // at the end

**A box** is what all matches of one game, edition and number of players share. `box_name` names it.

    game, players, rules    as in `Game`
    pieces                  `Game.pieces`, or null for a game that is shown as text
    tally                   the chart's `meaning`, and its `keys`: seats, or keys of pieces

**A reel** is a match, or some more of one. Any key may be left out.

    seats      the seats whose secrets the frames hold; with all of them, the viewer can show everything
    from       the number of the first of `frames`
    frames     frame 0 is the deal, and frame N + 1 follows move N
    length     how many frames the match has; if some are missing, `replay.html` asks for `?from=` the next
    names      by seat
    result     `scores`, `ranks`, `forfeits`, and for each seat the `parts` of its score as [label, points, detail]

**A frame** has only the keys that say something new. All but `own` and `all` are what a spectator knows.

    view       a patch (see `patches`) to the last frame's view; for a game shown as text, a view is {"lines": [...]}
    next       the seat to move, or null at the end
    events     each as [seat, verb, target, ...]
    words      the move in plain words
    tally      the chart's figures
    forced     true if everyone could tell that there was no other move
    referee    true if the referee chose the move for a seat that had failed to
    own        by seat: `view`, a patch from a spectator's view to that seat's, which holds until the next is given;
               `words`, if it saw more of the move; and its bot's `note`
    all        the words with everything shown, if several seats saw more
"""

from hustings_service.web.viewer.camera import Camera
from hustings_service.web.viewer.reels import box, box_name, packed, reel, result

__all__ = ["Camera", "box", "box_name", "packed", "reel", "result"]
