// How a party is known at a glance: by a colour, a shape and a letter, any one of which will do.

import { html, svg } from "../../dom.js";
import { seriesColour } from "../widgets.js";

const COLOURS = [1, 3, 6, 5, 4, 2, 0, 7, 8, 9, 10, 11];
const SHAPES = [
  "M-13-13h26v26h-26z",
  "M-15 0a15 15 0 1 0 30 0 15 15 0 1 0-30 0",
  "M0-17 17 0 0 17-17 0z",
  "M-8-14H8L16 0 8 14H-8L-16 0z",
  "M-14-14h28V2C14 9 7 14 0 17-7 14-14 9-14 2z",
  "M-13 15V-3c0-17 26-17 26 0v18z",
];

/** Return each party's `name`, `colour`, `shape` and `letter`, by key. */
export function dressParties(parties) {
  const keys = Object.keys(parties);
  const initials = keys.map((key) => key[0].toUpperCase());
  const letters = new Set(initials).size === keys.length ? initials : keys.map((_, at) => String.fromCharCode(65 + at));
  const dress = (key, at) => ({
    ...parties[key],
    colour: seriesColour(COLOURS[at]),
    shape: SHAPES[at % SHAPES.length],
    letter: letters[at],
  });
  return new Map(keys.map((key, at) => [key, dress(key, at)]));
}

/** For the map: about 32 units across, round the origin. */
export function emblem({ colour, shape, letter }, attributes = {}) {
  return svg("g.emblem", { style: { color: colour }, ...attributes }, svg("path", { d: shape }), svg("text", letter));
}

/** For a line of text. */
export function partyMark(party) {
  return svg("svg.party-mark", { viewBox: "-18 -18 36 36", "aria-hidden": "true" }, emblem(party));
}

export function partyName(party) {
  return html("span.party", partyMark(party), html("span.name", { title: party.name }, party.name));
}
