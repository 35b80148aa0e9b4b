// The legal moves, as marks on the pieces that make them. The engine says which are legal: a drawing only asks.

export class Offer {
  /** The piece that has been picked up, for a move that takes two clicks. */
  held = null;
  /** The move that a hint has named. */
  hinted = null;

  /** Each of `moves` is a move's text. With none, nothing is marked. */
  constructor(moves = [], choose = null, redraw = null) {
    Object.assign(this, { moves, choose, redraw });
  }

  /** Make an element a button for the first of some moves that is legal, if any is. Return the element. */
  mark(element, ...candidates) {
    const move = candidates.find((text) => this.moves.includes(text));
    if (!move) return element;
    element.dataset.move = move;
    return asButton(element, move.split(" ")[0], move === this.hinted, () => this.choose(move));
  }

  /** Make an element a button that picks a piece up or puts it down, if a legal move begins with those words. */
  markHold(element, words) {
    if (!this.moves.some((move) => move.startsWith(`${words} `))) return element;
    element.dataset.hold = words;
    element.ariaPressed = this.held === words;
    return asButton(element, "choose", this.hinted?.startsWith(`${words} `), () => {
      this.held = this.held === words ? null : words;
      this.redraw();
    });
  }
}

function asButton(element, verb, isHinted, act) {
  element.classList.add("legal");
  element.classList.toggle("hinted", Boolean(isHinted));
  element.dataset.verb = verb.replaceAll("-", " ");
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", 0);
  element.ariaLabel = `${element.dataset.verb}: ${element.ariaLabel ?? element.textContent}`;
  element.addEventListener("click", act);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!event.repeat) act();
  });
  return element;
}
