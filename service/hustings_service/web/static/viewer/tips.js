// A piece's full words, beside it while it is pointed at, touched or focused.

import { html } from "../dom.js";

const MARGIN = 8;

export class Tips {
  /** The words are also each piece's label, so a screen reader has no need of this. */
  element = html(".tip", { hidden: true, "aria-hidden": "true" });

  constructor(stage) {
    // Not `pointerover`, which also comes when the table is drawn again under a pointer at rest.
    for (const type of ["pointermove", "pointerdown", "focusin"]) {
      stage.addEventListener(type, ({ target }) => this.#show(target.closest("[data-tip]")));
    }
    stage.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.hide());
    stage.addEventListener("focusout", () => this.hide());
    addEventListener("scroll", () => this.hide(), { capture: true, passive: true });
    addEventListener("keydown", ({ key }) => key === "Escape" && this.hide());
  }

  hide() {
    this.element.hidden = true;
  }

  #show(piece) {
    const tip = this.element;
    tip.hidden = !piece;
    if (!piece) return;
    tip.textContent = piece.dataset.tip;
    const { left, width, top, bottom } = piece.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
    const above = top - tip.offsetHeight - MARGIN;
    tip.style.left = `${Math.max(MARGIN, Math.min(left + (width - tip.offsetWidth) / 2, room))}px`;
    tip.style.top = `${above > 0 ? above : bottom + MARGIN}px`;
  }
}
