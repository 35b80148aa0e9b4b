// The script of play.html: it follows a seat's news, and sends its moves.

import { fetchData } from "./fetching.js";
import { Offer } from "./offer.js";
import { PlayerControls } from "./player-controls.js";
import { openViewer } from "./viewer.js";
import { showFailure } from "./widgets.js";

const RETRY_MILLISECONDS = 2000;
const element = document.getElementById("viewer");

async function play() {
  /** The number of the turn whose moves are on offer. */
  let turn = null;
  /** What the controls need to know of the match. */
  const match = { closed: false, isCutOff: false, hint };
  const controls = (viewer) => new PlayerControls(viewer, match);
  const viewer = await openViewer(element, await fetchData(element.dataset.box), { live: true, controls });

  async function choose(move) {
    const offer = viewer.offer;
    viewer.offer = new Offer();
    viewer.playback.play(viewer.reel.last);
    viewer.playback.hurry();
    try {
      await fetchData(`move?${new URLSearchParams({ turn, move })}`, { method: "POST" });
    } catch {
      // If the turn is over, as when another tab has moved, the news takes the offer away again.
      if (turn !== null && !viewer.offer.moves.length) viewer.offer = offer;
      viewer.draw();
    }
  }

  async function hint() {
    const offer = viewer.offer;
    offer.hinted = (await fetchData(`hint?turn=${turn}`).catch(() => null))?.move;
    viewer.draw();
  }

  for (let revision = 0; !match.closed; ) {
    const query = new URLSearchParams({ revision, frames: viewer.reel.frames.length });
    const news = await fetchData(`${element.dataset.reel}?${query}`).catch(() => null);
    match.isCutOff = news === null;
    if (news === null) {
      if (viewer.reel.last >= 0) viewer.draw();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      revision = 0;
      continue;
    }
    if (news.turn?.number !== turn) viewer.offer = new Offer(news.turn?.moves, choose, () => viewer.draw());
    [revision, turn, match.closed, viewer.you] = [news.revision, news.turn?.number ?? null, news.closed, news.seats[0]];
    viewer.add(news);
  }
}

await play().catch((error) => showFailure(element, error));
