import assert from "node:assert/strict";
import { test } from "node:test";

import { Match, Turn } from "./plumbing.js";
import { Strategy } from "./strategy.js";

test("it buys land only with money that it has", async () => {
  const match = new Match({
    seat: 0,
    edition: { london: { boroughs: [{ key: "city", cost: 6, prestige: 4, relief: 0 }] } },
    moves: [
      { verb: "draw-three", targets: [] },
      { verb: "buy", targets: ["city"] },
    ],
  });
  const verbWith = async (money) => {
    const turn = new Turn(match, { view: { london: { players: [{ money }] } }, legalMoves: [0, 1] });
    return (await new Strategy(match).choose(turn)).move.verb;
  };
  assert.equal(await verbWith(5), "draw-three");
  assert.equal(await verbWith(6), "buy");
});
