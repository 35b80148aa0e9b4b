// Keeping the whole table in sight on a screen that no one scrolls, such as a projector.

const SMALLEST_REM_PIXELS = 13.5;
const STEP = 0.03;

export class Fit {
  #zoom = 1;

  constructor(stage) {
    this.stage = stage;
    addEventListener("resize", () => this.shrink({ afresh: true }));
  }

  /** From one move to the next it only ever shrinks, so that the table does not pulse. */
  shrink({ afresh }) {
    const { stage } = this;
    const least = SMALLEST_REM_PIXELS / Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    if (afresh) this.#zoom = 1;
    stage.style.setProperty("--zoom", this.#zoom);
    while (stage.scrollHeight > stage.clientHeight && this.#zoom - STEP >= least) {
      const needed = (this.#zoom * stage.clientHeight) / stage.scrollHeight;
      this.#zoom = Math.max(least, Math.min(needed, this.#zoom - STEP));
      stage.style.setProperty("--zoom", this.#zoom);
    }
  }
}
