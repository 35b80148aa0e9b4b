// The script of live.html: one match as it is played, and then the next.

import { html, setChildren } from "../dom.js";
import { fetchData } from "../viewer/fetching.js";
import { openViewer } from "../viewer/viewer.js";
import { showFailure } from "../viewer/widgets.js";

const RESULT_MILLISECONDS = 10_000;
const RETRY_MILLISECONDS = 10_000;
const FRAMES_BEHIND_FOR_EACH_SPEED = 8;
const SPEEDS = [1, 2, 4, 8];

const element = document.getElementById("viewer");
const status = document.getElementById("on-air");
const here = location.pathname + location.search;
const nextMatch = () => html("a", { href: here }, "Next match");
let isLeftAlone = true;

function watch(viewer) {
  const source = new EventSource(element.dataset.reel);
  source.onmessage = ({ data }) => {
    const parts = JSON.parse(data);
    const { over, match } = parts.at(-1);
    const isFirst = viewer.reel.last < 0;
    viewer.add({ frames: parts.flatMap((part) => part.frames ?? []) });
    viewer.add({ ...parts.at(-1), frames: [], from: 0 });
    // One that is over already, or has hardly begun, is worth seeing from the deal.
    if (isFirst && viewer.reel.last >= 0 && (over || viewer.reel.last < 60)) viewer.playback.play(0);
    keepUp(viewer);
    if (!over) setChildren(status, html("span.badge.bad", "● Live"), " Players are named at the end");
    else if (match)
      setChildren(status, html("a", { href: `matches/${match}` }, `Match ${match}`), " has ended · ", nextMatch());
    else setChildren(status, "This match cannot be shown to its end · ", nextMatch());
    if (over) {
      source.close();
      goOnAfter(viewer);
    }
  };
  source.onerror = () => {
    // By itself it would come back to whichever match was on by then.
    source.close();
    setChildren(status, "No connection · ", nextMatch());
    setTimeout(reloadWhenBack, RETRY_MILLISECONDS);
  };
}

/** Bots are quicker than anyone could follow, so play speeds up as it falls behind. */
function keepUp({ playback, reel }) {
  const behind = (reel.last - playback.index) / FRAMES_BEHIND_FOR_EACH_SPEED;
  const speed = SPEEDS.findLast((each) => each <= behind) ?? 1;
  if (isLeftAlone && playback.playing && speed !== playback.speed) playback.setSpeed(speed);
}

/** On a projector, with no one at the controls, the next match follows. */
function goOnAfter(viewer) {
  const timer = setInterval(() => {
    if (viewer.playback.index < viewer.reel.last) return;
    clearInterval(timer);
    setTimeout(() => isLeftAlone && reloadWhenBack(), RESULT_MILLISECONDS);
  }, 500);
}

async function reloadWhenBack() {
  const answer = await fetch(here).catch(() => null);
  if (answer?.ok) location.reload();
  else setTimeout(reloadWhenBack, RETRY_MILLISECONDS);
}

for (const kind of ["pointerdown", "keydown"]) {
  addEventListener(kind, () => {
    isLeftAlone &&= !element.classList.contains("viewer");
  });
}
try {
  watch(await openViewer(element, await fetchData(element.dataset.box), { live: true }));
} catch (error) {
  showFailure(element, error);
}
