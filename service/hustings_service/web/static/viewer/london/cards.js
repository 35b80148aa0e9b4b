// London's cards and boroughs. All their words are the engine's.

import { html } from "../../dom.js";
import { icon } from "../icons.js";

/** A shape for each colour, so that colour is never all that tells them apart. */
export const SUITS = { brown: "square", blue: "circle", pink: "triangle" };

const line = (text) => html("span", text);

/** `size` is "slim" for a card that shows only its name. */
export function cardFace(card, key, size) {
  const isBuilding = card.type === "building";
  const text = html(
    ".card-text",
    card.type === "paupers" && html("i", "cannot be played"),
    card.price.length > 0 && html("i", `${card.price.join(", ")} for`),
    card.effects.map(line),
    card.abilities.map((ability) => html("i", ability)),
  );
  const foot = html(
    ".card-foot",
    card.type !== "paupers" && html("span.cost", `£${card.cost}`),
    card.flips && icon("flip"),
    card.type === "action" && html("span.kind", "action"),
    isBuilding && html("span.stars", icon("star"), card.prestige),
  );
  return html(
    ".card",
    { class: [card.colour || "colourless", card.type, size], "data-piece": key, ...described(card) },
    html(".card-name", card.colour && icon(SUITS[card.colour]), html("span", card.name)),
    size !== "slim" && [text, foot],
  );
}

export function boroughFace(borough, key, size) {
  const bank = html("span.bank", borough.bank[0].toUpperCase(), borough.river && icon("waves"));
  const lasting = [...borough.effects.map((effect) => `each run: ${effect}`), ...borough.abilities];
  const isForSale = size === "for-sale";
  const text = html(
    ".card-text",
    isForSale && borough.gains.map(line),
    lasting.map((words) => html("i", words)),
  );
  return html(
    ".card.borough",
    { class: size, "data-piece": `borough ${key}`, ...described(borough) },
    html(".card-name", html("span", borough.name), !isForSale && bank),
    size !== "slim" && (isForSale || lasting.length > 0) && text,
    isForSale && html(".card-foot", html("span.cost", `£${borough.cost}`), bank),
  );
}

function described({ words }) {
  return { role: "img", "aria-label": words, "data-tip": words };
}

/** Make a face for each key in a zone. Those that were not there before the move are marked as fresh. */
export function laidOut(zone, keys, keysBefore, face) {
  return keys.map((key, at) => {
    const copy = keys.slice(0, at).filter((other) => other === key).length;
    const element = face(key, at);
    element.dataset.place = `${zone} ${key} ${copy}`;
    element.classList.toggle("fresh", copy >= keysBefore.filter((other) => other === key).length);
    return element;
  });
}
