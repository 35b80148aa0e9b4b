// Pieces that glide from where they were.
//
// A piece has `data-piece`, its key, and `data-place`, which tells it from others of that key. One that is new to its
// place comes from a place that a piece of its key has left, or else from the place that its `data-from` names.

const still = matchMedia("(prefers-reduced-motion: reduce)");

/** Call `redraw`, and animate the difference that it makes. */
export function glide(stage, milliseconds, redraw) {
  if (still.matches || milliseconds < 80) return redraw();
  const before = survey(stage);
  redraw();
  const after = survey(stage);
  const left = [...before].filter(([place]) => !after.has(place)).map(([, piece]) => piece);
  for (const [place, { element, key, box }] of after) {
    if (before.has(place)) continue;
    const found = left.findIndex((piece) => piece.key === key);
    const origin = found < 0 ? before.get(element.dataset.from) : left.splice(found, 1)[0];
    if (!origin) continue;
    const zoom = element.currentCSSZoom ?? 1;
    const translate = `${(origin.box.x - box.x) / zoom}px ${(origin.box.y - box.y) / zoom}px`;
    const flight = [
      { translate, zIndex: 3 },
      { translate: "0 0", zIndex: 3 },
    ];
    element.animate(flight, { duration: milliseconds, easing: "cubic-bezier(.3, 0, .2, 1)" });
  }
}

function survey(stage) {
  const entry = (element) => [
    element.dataset.place,
    { element, key: element.dataset.piece, box: element.getBoundingClientRect() },
  ];
  return new Map([...stage.querySelectorAll("[data-place]")].map(entry));
}
