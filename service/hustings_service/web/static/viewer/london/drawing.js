// London's table.

import { counted, html } from "../../dom.js";
import { icon } from "../icons.js";
import { SUITS } from "./cards.js";
import { city } from "./city.js";
import { commons } from "./commons.js";

const BUTTONS = {
  draw: "Draw from the deck",
  repay: "Repay a loan",
  run: "Run the city",
  "draw-three": "Draw three",
  "use-borough": "Use the borough",
  "new-stack": "New stack",
  done: "Done",
};

export function createDrawing({ pieces }) {
  const draw = (scene) => {
    // A player's own city is next to the board, and the others follow in the order of play.
    const seats = scene.view.players.map((_, place, all) => (place + (scene.you ?? 0)) % all.length);
    return html(
      ".london",
      commons(pieces, scene),
      seats.map((seat) => city(pieces, scene, seat)),
      key(),
    );
  };
  return { draw, prompt: ({ view }) => prompt(pieces, view), buttons: BUTTONS };
}

function key() {
  const entry = (mark, meaning) => html("li", mark, meaning);
  return html(
    "ul.key.small.soft",
    { "aria-label": "Key" },
    Object.entries(SUITS).map(([colour, shape]) => entry(html(`span.${colour}`, icon(shape)), colour)),
    entry(icon("star"), "prestige at the end"),
    entry(icon("flip"), "flips when activated"),
    entry(html("b", "N, S"), "bank"),
    entry(icon("waves"), "on the river"),
  );
}

function prompt({ cards }, view) {
  const building = cards[view.building]?.name;
  const using = cards[view.players[view.to_move].stacks[view.using]?.card]?.name;
  return {
    opening: "Draw a card, from the deck or the board.",
    choosing: "Play a card, buy a borough, run your city or draw three.",
    drawing: `Draw ${counted(view.draws, "more card")}, from the deck or the board.`,
    developing: "Play another card, or be done.",
    "paying-to-build": `Discard a card to build ${building}.`,
    placing: `Place ${building} on a new stack or an old one.`,
    running: "Activate your buildings, in any order, and then be done.",
    "paying-to-activate": `Discard a card to activate ${using}.`,
    flipping: `Flip ${using}, or a stand-in.`,
    "over-hand-limit": "You are over the hand limit: discard a card.",
  }[view.phase];
}
