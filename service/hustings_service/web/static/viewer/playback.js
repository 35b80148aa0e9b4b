// Which frame is shown, and the clock that moves it on.

const MILLISECONDS_A_MOVE = 700;

export class Playback {
  index = 0;
  speed = 1;
  playing = false;
  #timer = null;
  /** A frame that was sought before it had come. */
  #awaited = null;

  /** `dwell(frame)` is how many moves' time a frame deserves. While `live`, play waits at the end for more frames. */
  constructor(reel, { live, dwell, onChange }) {
    Object.assign(this, { reel, live, dwell, onChange });
  }

  /** Stop at a frame. */
  seek(index) {
    this.playing = false;
    const wanted = Math.min(index, this.reel.end);
    const isToCome = wanted > this.reel.last;
    this.#show(isToCome ? this.index : wanted);
    if (isToCome) this.#awaited = wanted;
  }

  /** Play from a frame: by default this one, or the first if the match is over. */
  play(index = this.#isOver() ? 0 : this.index) {
    this.playing = true;
    this.#show(index);
  }

  toggle() {
    if (this.playing) this.seek(this.index);
    else this.play();
  }

  setSpeed(speed) {
    this.speed = speed;
    this.#show(this.index);
  }

  /** More frames have come. */
  resume() {
    if (this.#awaited !== null) this.seek(this.#awaited);
    else if (this.playing && this.#timer === null) this.#advance();
  }

  /** Show the next frame as soon as there is one. */
  hurry() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #isOver() {
    return this.index === this.reel.end && (!this.live || this.reel.result !== null);
  }

  #advance() {
    this.#timer = null;
    if (this.index < this.reel.last) this.#show(this.index + 1);
    else if (this.#isOver()) this.seek(this.index);
  }

  #show(index) {
    this.hurry();
    this.#awaited = null;
    this.index = Math.max(0, Math.min(index, this.reel.last));
    this.playing &&= !this.#isOver();
    if (this.playing) {
      const wait = (MILLISECONDS_A_MOVE * this.dwell(this.reel.frames[this.index])) / this.speed;
      this.#timer = setTimeout(() => this.#advance(), wait);
    }
    this.onChange();
  }
}
