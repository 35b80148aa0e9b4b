// The keyboard.

import { SPEEDS } from "./transport.js";

export const KEY_HELP = [
  [["Space"], "play or pause"],
  [["←", "→"], "back or on a move"],
  [["Shift ←", "Shift →"], "back or on to when another seat is to move"],
  [["Home", "End"], "the start or the latest move"],
  [["−", "+"], "slower or faster"],
  [["V"], "the next viewpoint"],
  [["?"], "the rules, and these keys"],
];

export function listenForKeys(viewer) {
  const { playback, reel } = viewer;
  const step = (way, event) =>
    playback.seek(event.shiftKey ? turnBeside(reel, playback.index, way) : playback.index + way);
  const shiftSpeed = (way) => playback.setSpeed(SPEEDS[SPEEDS.indexOf(playback.speed) + way] ?? playback.speed);
  const actions = new Map([
    [" ", () => playback.toggle()],
    ["ArrowLeft", (event) => step(-1, event)],
    ["ArrowRight", (event) => step(1, event)],
    ["Home", () => playback.seek(0)],
    ["End", () => playback.seek(reel.end)],
    ["-", () => shiftSpeed(-1)],
    ["+", () => shiftSpeed(1)],
    ["=", () => shiftSpeed(1)],
    [
      "v",
      () => viewer.seeAs(reel.viewpoints[(reel.viewpoints.indexOf(viewer.viewpoint) + 1) % reel.viewpoints.length]),
    ],
    ["?", () => viewer.showRules()],
  ]);
  addEventListener("keydown", (event) => {
    const action = actions.get(event.key);
    if (!action || reel.last < 0 || !viewer.element.isConnected || belongsElsewhere(event)) return;
    event.preventDefault();
    action(event);
  });
}

function belongsElsewhere({ key, target, altKey, ctrlKey, metaKey }) {
  const owners = `dialog, select, textarea, input:not([type=range])${key === " " ? ", button, [role=button]" : ""}`;
  return altKey || ctrlKey || metaKey || target.closest(owners) !== null;
}

/** The nearest frame, one way or the other, at which the move passes to another seat. */
function turnBeside(reel, index, way) {
  let found = index + way;
  while (found > 0 && found < reel.last && reel.frames[found].next === reel.frames[found].mover) found += way;
  return found;
}
