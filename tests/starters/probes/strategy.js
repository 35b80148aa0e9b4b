import { simulator } from "./plumbing.js";

export const version = "probe";

export class Strategy {
  turns = 0;
  events = 0;

  constructor(match) {
    if (match.params.broken) throw new Error("broken on purpose");
  }

  async choose(turn) {
    let note = `${++this.turns} ${(this.events += turn.events.length)}`;
    if (turn.number === 101) throw new Error("broken on purpose");
    if (turn.number === 102) {
      console.log("thinking");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    }
    if (turn.number === 103) note = "a" + "🂡".repeat(9000);
    if (turn.number === 104) note = (await simulator().score({ root: turn.root, playouts: 1 })).moves.length;
    if (turn.number === 105) note = `${turn.seconds} ${turn.freeSeconds}`;
    if (turn.number === 106) note = [turn.seed, ...turn.root.events.map((event) => event.moveNumber)].join(" ");
    if (turn.number === 107) {
      const found = await simulator().search({ root: turn.root, seed: turn.seed, simulations: 200 });
      note = found.candidates.map((it) => `${it.move}:${it.visits}`).join(" ");
    }
    return { move: turn.moves[0], note };
  }

  end(end) {
    console.log(`ended with ${this.events + end.events.length}`);
  }
}
